apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: {{ .Release.Name }}
  {{- include "labels" . | nindent 2 }}
spec:
  clusterNetwork:
    pods:
      cidrBlocks: [172.16.0.0/16]
  infrastructureRef:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: OpenStackCluster
    name: {{ .Release.Name }}
  controlPlaneRef:
    apiVersion: controlplane.cluster.x-k8s.io/v1beta1
    kind: KubeadmControlPlane
    name: {{ .Release.Name }}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata:
  name: {{ .Release.Name }}
  {{- include "labels" . | nindent 2 }}
spec:
  identityRef: {name: cloud-credentials, cloudName: openstack}
  managedSubnets:
    - cidr: {{ .Values.nodeCidr }}
---
apiVersion: addons.stackhpc.com/v1alpha1
kind: HelmRelease
metadata:
  name: {{ .Release.Name }}-cni-calico
  {{- include "labels" . | nindent 2 }}
spec:
  clusterName: {{ .Release.Name }}
  releaseName: cni-calico
  targetNamespace: tigera-operator
  chart:
    repo: https://charts.example.com
    name: tigera-operator
    version: {{ .Values.calico }}

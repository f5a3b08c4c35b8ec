apiVersion: openstack.understack.rackspace.net/v1alpha1
kind: OpenstackPlaceholder
metadata:
  name: credentials-check
spec:
  cloudCredentialsRef: {secretName: sync-credentials, cloudName: openstack}
  description: Fails early if the operator cannot log in

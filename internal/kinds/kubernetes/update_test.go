package kubernetes

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

// edit is an update to test. before and after are the insides of YAML flow mappings, and want is the
// refused paths, separated by spaces.
type edit struct{ before, after, want string }

// kindCases are edits of one valid object. The test against a real server runs them too.
type kindCases struct {
	resource, base string
	edits          []edit
}

func kubernetesKinds() []kindCases {
	const workload = `spec: {selector: {matchLabels: {app: a}},
		template: {metadata: {labels: {app: a, tier: b}}, spec: {containers: [{name: a, image: a}]}}}`
	selector := []edit{
		{"", "spec: {selector: {matchLabels: {tier: b}}}", "spec.selector.matchLabels.tier"},
		{"", "spec: {selector: {matchLabels: {app: b}}, template: {metadata: {labels: {app: b}}}}", "spec.selector.matchLabels.app"},
		{"", "spec: {selector: {matchExpressions: [{key: app, operator: Exists}]}}", "spec.selector.matchExpressions"},
		{"", "spec: {selector: {matchExpressions: []}, minReadySeconds: 1, template: {spec: {containers: [{name: a, image: b}]}}}", ""},
	}
	claims := func(top, metadata, size, spec string) string {
		return "spec: {volumeClaimTemplates: [{" + top + "metadata: {name: a, " + metadata + "}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: " + size + "}}, " + spec + "}}]}"
	}
	pod := func(spec string) string { return "spec: {template: {spec: {" + spec + "}}}" }
	container := func(fields string) string { return pod("containers: [{name: a, " + fields + "}]") }
	size := func(amount string) string { return "spec: {resources: {requests: {storage: " + amount + "}}}" }
	onNode := func(name string) string {
		return "spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [" + name + "]}]}]}}}"
	}
	const indexed = "completionMode: Indexed, "

	return []kindCases{
		{"deployments", "apiVersion: apps/v1, kind: Deployment, " + workload, selector},
		{"daemonsets", "apiVersion: apps/v1, kind: DaemonSet, " + workload, selector},
		{"replicasets", "apiVersion: apps/v1, kind: ReplicaSet, " + workload, selector},
		{"statefulsets", "apiVersion: apps/v1, kind: StatefulSet, " + workload, slices.Concat(selector, []edit{
			{"spec: {serviceName: a}", "spec: {serviceName: b}", "spec.serviceName"},
			{"", "spec: {podManagementPolicy: Parallel}", "spec.podManagementPolicy"},
			{"", `spec: {podManagementPolicy: OrderedReady, serviceName: "", volumeClaimTemplates: [], replicas: 3, revisionHistoryLimit: 1}`, ""},
			{"", claims("", "", "1Gi", ""), "spec.volumeClaimTemplates"},
			{claims("", "", "1Gi", ""), claims("", "", "2Gi", ""), "spec.volumeClaimTemplates[0].spec.resources.requests.storage"},
			{claims("", "", "1Gi", ""), claims("", "", "1Gi", `storageClassName: ""`), "spec.volumeClaimTemplates[0].spec.storageClassName"},
			{claims("", "labels: {v: a}", "1Gi", ""), claims("", "labels: {v: b}", "1Gi", ""), "spec.volumeClaimTemplates[0].metadata.labels.v"},
			{claims("", "", "1Gi", ""), claims("apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Pending}, ", "labels: {}", "1073741824", "volumeMode: Filesystem"), ""},
		})},
		{"jobs", "apiVersion: batch/v1, kind: Job, " + pod("restartPolicy: Never, containers: [{name: a, image: a}]"), []edit{
			{"", container("image: 'a:1'"), "spec.template.spec.containers[0].image"},
			{"", container("image: a, imagePullPolicy: IfNotPresent"), "spec.template.spec.containers[0].imagePullPolicy"},
			{"", container("image: a, securityContext: {privileged: false}"), "spec.template.spec.containers[0].securityContext"},
			{container("image: 'registry:5000/a'"), container("image: 'registry:5000/a', imagePullPolicy: Always"), ""},
			{container("image: 'a:1'"), container("image: 'a:1', imagePullPolicy: IfNotPresent, env: [], resources: {}, tty: false, terminationMessagePolicy: File, terminationMessagePath: /dev/termination-log"), ""},
			{container("image: a, resources: {limits: {cpu: 0.5, memory: 1024Mi}}"), container("image: a, resources: {limits: {cpu: 500m, memory: 1Gi}}"), ""},
			{container("image: a, env: [{name: A, value: '1000'}]"), container("image: a, env: [{name: A, value: 1k}]"), "spec.template.spec.containers[0].env[0].value"},
			{container("image: a, ports: [{containerPort: 1}], livenessProbe: {httpGet: {port: 1}}, readinessProbe: {grpc: {port: 1}}, env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]"),
				container(`image: a, ports: [{containerPort: 1, protocol: TCP}], readinessProbe: {grpc: {port: 1, service: ""}},
				livenessProbe: {httpGet: {port: 1, path: /, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3},
				env: [{name: A, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}]`), ""},
			{pod("initContainers: [{name: b, image: b}]"), pod("initContainers: [{name: b, image: b, imagePullPolicy: Always, terminationMessagePolicy: File}]"), ""},
			{"", pod("dnsPolicy: ClusterFirst, schedulerName: default-scheduler, securityContext: {}, terminationGracePeriodSeconds: 30, hostNetwork: false"), ""},
			{pod("serviceAccount: a"), pod("serviceAccountName: a"), ""},
			{pod("volumes: [{name: a}, {name: b, secret: {secretName: a}}, {name: c, configMap: {name: a}}, {name: d, hostPath: {path: /a}}, {name: e, projected: {sources: [{serviceAccountToken: {path: a}}]}}]"),
				pod(`volumes: [{name: a, emptyDir: {}}, {name: b, secret: {secretName: a, defaultMode: 420}}, {name: c, configMap: {name: a, defaultMode: 420}}, {name: d, hostPath: {path: /a, type: ""}},
				{name: e, projected: {defaultMode: 420, sources: [{serviceAccountToken: {path: a, expirationSeconds: 3600}}]}}]`), ""},
			{"", pod("nodeSelector: {a: b}"), "spec.template.spec.nodeSelector"},
			{"", "spec: {template: {metadata: {labels: {a: b}}}}", "spec.template.metadata.labels.a"},
			{"spec: {suspend: true}", `spec: {suspend: true, template: {metadata: {labels: {a: b}}, spec: {nodeSelector: {a: b},
				affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}}}}`, ""},
			{"spec: {suspend: true}", "spec: {suspend: true, template: {spec: {restartPolicy: OnFailure}}}", "spec.template.spec.restartPolicy"},
			{"", "spec: {completions: 1, completionMode: NonIndexed, backoffLimit: 1, activeDeadlineSeconds: 9}", ""},
			{"", "spec: {parallelism: 3}", ""},
			{"", "spec: {completions: 2}", "spec.completions"},
			{"spec: {parallelism: 2}", "spec: {parallelism: 2, completions: 1}", "spec.completions"},
			{"spec: {" + indexed + "completions: 2, parallelism: 2}", "spec: {" + indexed + "completions: 3, parallelism: 3}", ""},
			{"spec: {" + indexed + "completions: 2, parallelism: 2}", "spec: {" + indexed + "completions: 3, parallelism: 2}", "spec.completions"},
			{"spec: {completions: 1}", "spec: {" + indexed + "completions: 1}", "spec.completionMode"},
			{"spec: {" + indexed + "completions: 1}", "spec: {" + indexed + "completions: 1, backoffLimitPerIndex: 1}", "spec.backoffLimitPerIndex"},
			{"spec: {" + indexed + "completions: 1}", "spec: {" + indexed + "completions: 1, successPolicy: {rules: [{succeededCount: 1}]}}", "spec.successPolicy"},
			{"", "spec: {managedBy: a.example/a}", "spec.managedBy"},
			{pod("securityContext: {}"), pod("securityContext: {runAsUser: 0}"), "spec.template.spec.securityContext.runAsUser"},
			{"", "spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}", "spec.podFailurePolicy"},
			{"spec: {manualSelector: true, selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a, b: b}}}}",
				"spec: {manualSelector: true, selector: {matchLabels: {a: a, b: b}}, template: {metadata: {labels: {a: a, b: b}}}}", "spec.selector.matchLabels.b"},
		}},
		{"services", "apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}", []edit{
			{"spec: {clusterIP: 10.0.0.10}", "spec: {clusterIP: 10.0.0.11}", "spec.clusterIP"},
			{"spec: {clusterIP: 10.0.0.12}", "", ""},
			{"spec: {clusterIP: 10.0.0.13}", "spec: {type: ExternalName, externalName: a.example}", ""},
			{"", "spec: {clusterIP: None}", "spec.clusterIP"},
			{"spec: {clusterIP: None}", "", ""},
			{"", "spec: {type: NodePort, selector: {a: b}}", ""},
			{"spec: {type: ExternalName, externalName: a.example}", "spec: {clusterIP: None}", ""},
			{"", "spec: {type: LoadBalancer, loadBalancerClass: a}", ""},
			{"spec: {type: LoadBalancer, loadBalancerClass: a}", "spec: {type: LoadBalancer, loadBalancerClass: b}", "spec.loadBalancerClass"},
			{"spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30001}", "spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30002}", "spec.healthCheckNodePort"},
		}},
		{"persistentvolumeclaims", "apiVersion: v1, kind: PersistentVolumeClaim, spec: {storageClassName: growing, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}", []edit{
			{"", size("3Gi"), ""},
			{"", size("2048Mi"), ""},
			{"", size("2G"), "spec.resources.requests.storage"},
			{"", "spec: {storageClassName: b}", "spec.storageClassName"},
			{"", "spec: {storageClassName: null}", "spec.storageClassName"},
			{"spec: {storageClassName: null}", "", ""},
			{"", "spec: {accessModes: [ReadWriteMany]}", "spec.accessModes[0]"},
			{"", "spec: {volumeMode: Block}", "spec.volumeMode"},
			{"", "spec: {volumeMode: Filesystem, volumeName: a}", ""},
			{"spec: {volumeName: a}", "spec: {volumeName: b}", "spec.volumeName"},
			{"", "spec: {selector: {matchLabels: {a: b}}}", "spec.selector"},
			{"", "spec: {dataSource: {kind: PersistentVolumeClaim, name: a}}", "spec.dataSource"},
			{"spec: {dataSource: {kind: PersistentVolumeClaim, name: a}}", "spec: {dataSourceRef: {kind: PersistentVolumeClaim, name: a}}", ""},
		}},
		{"persistentvolumes", "apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: a, volumeHandle: a}}", []edit{
			{"", "spec: {csi: {volumeHandle: b}}", "spec.csi.volumeHandle"},
			{"", "spec: {volumeMode: Block}", "spec.volumeMode"},
			{"", "spec: {capacity: {storage: 2Gi}, storageClassName: a, csi: {readOnly: false, controllerExpandSecretRef: {name: a, namespace: a}}}", ""},
		}},
		{"persistentvolumes", "apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, local: {path: /a}}", []edit{
			{onNode("a"), onNode("b"), "spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].values[0]"},
		}},
		{"pods", "apiVersion: v1, kind: Pod, spec: {containers: [{name: a, image: a}]}", []edit{
			{"", "spec: {containers: [{name: a, image: b}]}", ""},
			{"", "spec: {containers: [{name: a, image: b, args: [a]}]}", "spec.containers[0].args"},
		}},
		{"resourcequotas", "apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: 100}}", []edit{
			{"", "spec: {hard: {pods: 200}}", ""},
			{"", "spec: {scopes: [BestEffort]}", "spec.scopes"},
		}},
		{"configmaps", "apiVersion: v1, kind: ConfigMap, immutable: true, data: {a: a}", []edit{
			{"", `data: {a: b, b: ""}`, "data.a data.b"},
			{"", "binaryData: {b: YQ==}", "binaryData.b"},
			{"", "immutable: false", "immutable"},
			{"", "metadata: {labels: {a: b}}", ""},
			{"immutable: false", "data: {a: b}", ""},
		}},
		{"secrets", "apiVersion: v1, kind: Secret, data: {a: YQ==}", []edit{
			{"", "type: other", "type"},
			{"", "type: Opaque, data: {a: Yg==}", ""},
			{"", `type: ""`, ""},
			{"immutable: true", "immutable: true, data: {a: Yg==}", "data.a"},
			{"immutable: true", "immutable: true, data: {a: null, b: YQ==}", "data.a data.b"},
			{"immutable: true", "immutable: true, stringData: {a: b}", "stringData.a"},
			{"immutable: true", "immutable: true, data: null, stringData: {a: a}", ""},
			{"immutable: true", "", "immutable"},
		}},
		{"storageclasses", "apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: a", []edit{
			{"", "provisioner: b, parameters: {type: ssd}", "parameters.type provisioner"},
			{"", "reclaimPolicy: Retain", "reclaimPolicy"},
			{"", "volumeBindingMode: WaitForFirstConsumer", "volumeBindingMode"},
			{"", "reclaimPolicy: Delete, volumeBindingMode: Immediate, allowVolumeExpansion: true, mountOptions: [ro]", ""},
		}},
		{"csidrivers", "apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {}", []edit{
			{"", "spec: {attachRequired: false}", "spec.attachRequired"},
			{"", "spec: {volumeLifecycleModes: [Ephemeral]}", "spec.volumeLifecycleModes[0]"},
			{"", "spec: {attachRequired: true, volumeLifecycleModes: [Persistent], requiresRepublish: true}", ""},
		}},
		{"priorityclasses", "apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1", []edit{
			{"", "value: 2", "value"},
			{"", "preemptionPolicy: Never", "preemptionPolicy"},
			{"", "preemptionPolicy: PreemptLowerPriority, description: a", ""},
		}},
		{"ingressclasses", "apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: a.example/a}", []edit{
			{"", "spec: {controller: a.example/b}", "spec.controller"},
			{"", "spec: {parameters: {kind: A, name: a}}", ""},
		}},
		{"runtimeclasses", "apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: a", []edit{
			{"", "handler: b", "handler"},
			{"", "scheduling: {nodeSelector: {a: b}}", ""},
		}},
	}
}

// tested is the server that the edits were tried on.
func tested() kinds.Server { return kinds.Server{Release: version.MajorMinor(1, 34)} }

func named(t *testing.T, layers ...string) manifest.Object {
	t.Helper()
	return kindstest.Object(t, append([]string{"metadata: {name: a}"}, layers...)...)
}

func TestUpdates(t *testing.T) {
	for _, kind := range kubernetesKinds() {
		for _, e := range kind.edits {
			faults := update(named(t, kind.base, e.before), named(t, kind.base, e.after), tested())
			if got := kindstest.Paths(faults, ""); got != e.want {
				t.Errorf("%s, from {%s} to {%s}: got %q, want %q", kind.resource, e.before, e.after, got, e.want)
			}
		}
	}
}

func TestUpdatesThatMaySucceedAreLetThrough(t *testing.T) {
	for name, test := range map[string]struct{ base, before, after string }{
		"a Job that removes itself":        {soundJob, "spec: {ttlSecondsAfterFinished: 60}", "spec: {completions: 2}"},
		"an address the server may choose": {soundService, "", "spec: {clusterIP: 10.0.0.1}"},
		"another group's kind":             {"apiVersion: a.example/v1, kind: Service", "", "spec: {clusterIP: None}"},
		"an older API version":             {soundDeployment, "apiVersion: apps/v1beta1", "spec: {selector: {matchLabels: {b: b}}}"},
	} {
		if found := update(named(t, test.base, test.before), named(t, test.base, test.after), tested()); len(found) > 0 {
			t.Errorf("%s: %v", name, found)
		}
	}
}

func TestUpdatesThatDependOnTheServer(t *testing.T) {
	const (
		binding = "apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: a}"
		resized = "spec: {suspend: true, template: {spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 1}}}]}}}"
	)
	with := func(options ...string) kinds.Server { return kinds.Server{Policy: &apply.Policy{SyncOptions: options}} }
	serverSide := with("ServerSideApply=true")
	for _, test := range []struct {
		server kinds.Server
		base   string
		edit
	}{
		{with(), binding, edit{"", "roleRef: {name: b}", ""}},
		{serverSide, binding, edit{"", "roleRef: {name: b}", "roleRef.name"}},
		{with(), soundDeployment, edit{"", "spec: {strategy: {type: Recreate}}", ""}},
		{serverSide, soundDeployment, edit{"", "spec: {strategy: {type: Recreate}}", "spec.strategy.type"}},
		{with(), soundJob, edit{"", "spec: {backoffLimit: 1}", ""}},
		{tested(), soundJob, edit{"spec: {suspend: true}", resized, "spec.template.spec.containers[0].resources.limits"}},
		{kinds.Server{Release: version.MajorMinor(1, 36)}, soundJob, edit{"spec: {suspend: true}", resized, ""}},
	} {
		faults := update(named(t, test.base, test.before), named(t, test.base, test.after), test.server)
		if got := kindstest.Paths(faults, ""); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestWordingOfUpdates(t *testing.T) {
	const (
		claim  = "apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce]}"
		secret = "apiVersion: v1, kind: Secret, immutable: true"
	)
	for _, test := range []struct{ base, before, after, want string }{
		{claim, "spec: {resources: {requests: {storage: 2Gi}}}", "spec: {resources: {requests: {storage: 1Gi}}}",
			"spec.resources.requests.storage: cannot shrink from 2Gi to 1Gi; " +
				"undo the change, or add another under a new name and copy the data over"},
		{secret, "stringData: {password: one}", "stringData: {password: two}",
			"stringData.password: cannot change once the object exists; " +
				"give the changed object a new name, and point its users at that name"},
	} {
		if got := words(update(named(t, test.base, test.before), named(t, test.base, test.after), tested())); got != test.want {
			t.Errorf("got  %q\nwant %q", got, test.want)
		}
	}
}

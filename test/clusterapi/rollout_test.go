package clusterapi

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	kubeadm "sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg"
	planestate "sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg/desiredstate"
	"sigs.k8s.io/cluster-api/core/reconcilers/machinedeployment/mdutil"
)

// outcome is what happens to the machines of one group.
type outcome string

const (
	kept     outcome = "kept"
	replaced outcome = "replaced"
	// partly is for a control plane whose first machine fares otherwise than those that joined it.
	partly outcome = "partly replaced"
)

// rolloutTrial is a trial with the outcome that Cluster API's code gives for each group.
// The control plane's name is "".
type rolloutTrial struct {
	trial
	want map[string]outcome
}

func TestMachinesAreReplacedWhenClusterAPIFindsThemOutdated(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	current := load("machines.yaml")[1:5]
	var trials []rolloutTrial
	add := func(name string, before, after objects) {
		if tr, admitted := newRolloutTrial(trial{name, before, after}); admitted {
			trials = append(trials, tr)
		}
	}
	for _, all := range []objects{current, current.asV1beta1()} {
		for _, sample := range all {
			base := all.around(sample)
			for i, c := range changesTo(sample, random) {
				changed := base.with(c.object)
				isTemplate := strings.HasSuffix(sample.GetKind(), "Template")
				if isTemplate && i%2 == 0 {
					add("renamed, with "+c.name, base, renameTemplate(changed, sample))
					continue
				}
				add("to "+c.name, base, changed)
				switch {
				case isTemplate || i%4 > 1:
				case i%4 == 0:
					add("from "+c.name, changed, base)
				case sample.GroupVersionKind().Version == "v1beta1":
					add("to v1beta2 from "+c.name, changed, current.around(sample))
				}
			}
		}
	}
	compareRollouts(t, trials)
}

// around returns the objects that a change to one of them concerns.
func (all objects) around(sample object) objects {
	users := map[string][]string{
		"KubeadmConfigTemplate":    {"MachineDeployment"},
		"OpenStackMachineTemplate": {"MachineDeployment", "KubeadmControlPlane"},
	}[sample.GetKind()]
	return slices.DeleteFunc(slices.Clone(all), func(o object) bool {
		return o.GetKind() != sample.GetKind() && !slices.Contains(users, o.GetKind())
	})
}

// newRolloutTrial asks Cluster API for the outcomes. It returns false if the webhooks refuse either revision.
func newRolloutTrial(tr trial) (rolloutTrial, bool) {
	want := map[string]outcome{}
	for i, o := range tr.after {
		kind, known := upstreamKinds()[o.GetKind()]
		if !known {
			continue
		}
		old, err := kind.admit(nil, tr.before[i])
		if err != nil {
			return rolloutTrial{}, false
		}
		changed, err := kind.admit(tr.before[i], o)
		if err != nil {
			return rolloutTrial{}, false
		}
		switch changed := changed.(type) {
		case *controlplanev1.KubeadmControlPlane:
			want[""] = controlPlaneOutcome(old.(*controlplanev1.KubeadmControlPlane), changed)
		case *clusterv1.MachineDeployment:
			want["workers"] = deploymentOutcome(old.(*clusterv1.MachineDeployment), changed)
		}
	}
	return rolloutTrial{tr, want}, true
}

// renameTemplate gives a template a new name, and points its users at that name.
func renameTemplate(all objects, sample object) objects {
	var renamed objects
	for _, o := range all {
		name := `"name":"` + sample.GetName()
		text := strings.ReplaceAll(string(must(o.MarshalJSON())), name+`"`, name+`-2"`)
		o = &unstructured.Unstructured{}
		if err := o.UnmarshalJSON([]byte(text)); err != nil {
			panic(err)
		}
		renamed = append(renamed, o)
	}
	return renamed
}

func compareRollouts(t *testing.T, trials []rolloutTrial) {
	var plain []trial
	for _, tr := range trials {
		plain = append(plain, tr.trial)
	}
	ours := map[[2]string]outcome{}
	for _, app := range run(t, plain, "plan", "--validation", "off").Apps {
		for _, e := range app.Effects {
			if e.Action != "replace-machines" {
				continue
			}
			_, group, _ := strings.Cut(strings.Replace(e.Summary, " of lab-", " of ", 1), " of ")
			group, _, _ = strings.Cut(group, " in ")
			result := replaced
			if strings.Contains(e.Summary, "control plane") {
				group = ""
				if strings.Contains(e.Summary, " to ") {
					result = partly
				}
			}
			if strings.HasPrefix(e.Summary, "may ") {
				result = "unknown"
			}
			ours[[2]string{e.Object.Namespace, group}] = result
		}
	}
	counts := map[outcome]int{}
	for i, tr := range trials {
		for group, want := range tr.want {
			counts[want]++
			if got := cmp.Or(ours[[2]string{namespaceOf(i), group}], kept); got != want {
				t.Errorf("%s: the machines of %q are %s, but we say %s", tr.name, group, want, got)
			}
		}
	}
	t.Logf("%d trials, with these outcomes for their groups: %v", len(trials), counts)
	if counts[kept] < 100 || counts[replaced] < 100 {
		t.Error("too few trials on one side")
	}
}

// The machines were made before every time that a trial sets, and are looked at after it. One that was made under a
// time for a rollout is younger than that time.
func creation(rolloutAfter metav1.Time) metav1.Time {
	return metav1.NewTime(cmp.Or(rolloutAfter.Time, time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)).Add(time.Hour))
}

func reconciliation() metav1.Time { return metav1.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC) }

func deploymentOutcome(old, deployment *clusterv1.MachineDeployment) outcome {
	set := &clusterv1.MachineSet{Spec: clusterv1.MachineSetSpec{Template: old.Spec.Template}}
	set.CreationTimestamp = creation(old.Spec.Rollout.After)
	matching, _, _, _ := mdutil.FindNewAndOldMachineSets(deployment, []*clusterv1.MachineSet{set}, reconciliation())
	if matching != nil {
		return kept
	}
	return replaced
}

func controlPlaneOutcome(old, plane *controlplanev1.KubeadmControlPlane) outcome {
	const name = "machine"
	cluster, server := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: "lab"}}, apiServer{}
	machine := must(planestate.ComputeDesiredMachine(old, cluster, "", nil))
	machine.Name, machine.CreationTimestamp = name, creation(old.Spec.Rollout.After)
	machine.Spec.Bootstrap.ConfigRef.Name = name
	servers := map[string]object{
		name: must(planestate.ComputeDesiredInfraMachine(context.Background(), server, old, cluster, name, nil)),
	}
	outdated := 0
	for _, joined := range []bool{false, true} {
		configs := map[string]*bootstrapv1.KubeadmConfig{
			name: must(planestate.ComputeDesiredKubeadmConfig(old, cluster, joined, name, nil)),
		}
		upToDate, _, err := kubeadm.UpToDate(
			context.Background(), server, cluster, machine, plane, new(reconciliation()), servers, configs)
		if !must(upToDate, err) {
			outdated++
		}
	}
	return []outcome{kept, partly, replaced}[outdated]
}

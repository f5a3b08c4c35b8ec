package clusterapi

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// admissionTrial is a trial with the answer of Cluster API's webhooks.
type admissionTrial struct {
	trial
	refusal error
}

func TestWebhooksAgreeOnCreate(t *testing.T) {
	compareAdmission(t, func(_ object, c change, class objects) admissionTrial {
		return admissionTrial{trial{name: c.name, after: append(class, c.object)}, refusal(nil, c.object, class)}
	})
}

func TestWebhooksAgreeOnUpdate(t *testing.T) {
	forward := true
	compareAdmission(t, func(sample object, c change, class objects) admissionTrial {
		old, o, name := sample, c.object, "to "+c.name
		// Every other change that can be stored is undone instead, so that fields are removed as well as added.
		if forward = !forward; !forward && refusal(nil, c.object, class) == nil {
			old, o, name = o, old, "from "+c.name
		}
		// A check holds every object to the rules for a new one as well, which a template's webhook skips on update.
		return admissionTrial{
			trial{name: name, before: append(slices.Clip(class), old), after: append(slices.Clip(class), o)},
			cmp.Or(refusal(old, o, class), refusal(nil, o, class)),
		}
	})
}

func compareAdmission(t *testing.T, try func(sample object, c change, class objects) admissionTrial) {
	random := rand.New(rand.NewPCG(*seed, 0))
	topology := load("topology.yaml")
	samples := slices.Concat(load("machines.yaml"), load("rare.yaml"), topology[:3])
	var trials []trial
	var refusals []error
	for _, sample := range slices.Concat(samples, samples.asV1beta1()) {
		if crdOf(sample) == nil {
			continue
		}
		for _, c := range changesTo(sample, random) {
			var class objects
			if sample.GetKind() == "Cluster" {
				class = objects{topology.first("ClusterClass")}
			}
			if !namesAnotherClass(c.object) {
				tried := try(sample, c, class)
				trials, refusals = append(trials, tried.trial), append(refusals, tried.refusal)
			}
		}
	}
	ours := map[string][]finding{}
	for _, f := range run(t, trials, "check", "--quick").Findings {
		if f.Severity == "error" {
			ours[f.Object.Namespace] = append(ours[f.Object.Namespace], f)
		}
	}
	refused := 0
	for i, tr := range trials {
		if refusals[i] != nil {
			refused++
		}
		if found := ours[namespaceOf(i)]; (found != nil) != (refusals[i] != nil) {
			t.Errorf("%s\nCluster API: %.300v\n       ours: %v", tr.name, fmt.Sprint(refusals[i]), found)
		}
	}
	t.Logf("%d trials, of which Cluster API refuses %d", len(trials), refused)
	if refused < 100 || len(trials)-refused < 100 {
		t.Error("too few trials on one side")
	}
}

// namesAnotherClass tells whether a Cluster's class is not the sample's. The answer then depends on what else the
// cluster has.
func namesAnotherClass(o object) bool {
	text := func(keys ...string) string {
		value, _, _ := unstructured.NestedString(o.Object, append([]string{"spec", "topology"}, keys...)...)
		return value
	}
	name := text("class") + text("classRef", "name")
	return name != "" && name != "standard" || text("classNamespace")+text("classRef", "namespace") != ""
}

package clusterapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// limits is an entry of the product's table.
type limits struct {
	Like     string             `json:"like,omitempty"`
	Required []string           `json:"required,omitempty"`
	Keys     []string           `json:"keys,omitempty"`
	Enum     []any              `json:"enum,omitempty"`
	Pattern  string             `json:"pattern,omitempty"`
	Min      *int64             `json:"min,omitempty"`
	Max      *int64             `json:"max,omitempty"`
	Items    *limits            `json:"items,omitempty"`
	Fields   map[string]*limits `json:"fields,omitempty"`
}

// limitTable gives each map's limits one entry, which is named after the first field that has them.
type limitTable struct {
	entries, names map[string]string
}

func (t limitTable) add(name string, s *apiextensions.JSONSchemaProps) *limits {
	l := &limits{Keys: s.XListMapKeys, Pattern: s.Pattern, Fields: map[string]*limits{}}
	l.Min = cmp.Or(s.MinLength, s.MinItems, s.MinProperties, whole(s.Minimum))
	l.Max = cmp.Or(s.MaxLength, s.MaxItems, s.MaxProperties, whole(s.Maximum))
	for _, word := range s.Enum {
		l.Enum = append(l.Enum, word)
	}
	hasDefault := func(key string) bool { return s.Properties[key].Default != nil }
	l.Required = slices.DeleteFunc(slices.Clone(s.Required), hasDefault)
	if s.Items != nil {
		l.Items = t.add(name, s.Items.Schema)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		if inner := t.add(key, new(s.Properties[key])); inner != nil {
			l.Fields[key] = inner
		}
	}
	text := string(must(json.Marshal(l)))
	switch {
	case text == "{}":
		return nil
	case len(l.Fields) == 0:
		return l
	}
	if t.names[text] == "" || strings.Contains(name, "/") {
		free := name
		for i := 2; t.entries[free] != ""; i++ {
			free = name + strconv.Itoa(i)
		}
		t.names[text], t.entries[free] = free, text
	}
	return &limits{Like: t.names[text]}
}

func whole(number *float64) *int64 {
	if number == nil {
		return nil
	}
	return new(int64(*number))
}

// UPDATE=1 rewrites the table.
func TestTheTableOfLimitsIsFresh(t *testing.T) {
	table := limitTable{map[string]string{}, map[string]string{}}
	byName := func(a, b schema.GroupVersionKind) int { return strings.Compare(b.String(), a.String()) }
	for _, kind := range slices.SortedFunc(maps.Keys(definitions()), byName) {
		if _, isKnown := upstreamKinds()[kind.Kind]; isKnown && strings.HasPrefix(kind.Version, "v1beta") {
			root := *definitions()[kind].schema
			root.Properties = map[string]apiextensions.JSONSchemaProps{"spec": root.Properties["spec"]}
			table.add(kind.Version+"/"+kind.Kind, &root)
		}
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(table.entries)) {
		lines = append(lines, fmt.Sprintf("%q: %s", name, table.entries[name]))
	}
	const file = "../../internal/kinds/clusterapi/limits.json"
	text := "{\n" + strings.Join(lines, ",\n") + "\n}\n"
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(must(os.ReadFile(file))) != text {
		t.Error("limits.json is out of date; UPDATE=1 rewrites it")
	}
}

// The API server applies the CRD's defaults and then the webhook's, and only then validates.
func TestLimitsAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	var trials []trial
	var refusals []error
	for _, sample := range slices.Concat(load("machines.yaml"), load("rare.yaml"), load("topology.yaml")[:3]) {
		crd := crdOf(sample)
		if crd == nil {
			continue
		}
		for _, c := range explore(sample, random).refused {
			if len(crd.outsideLimits(c.object)) == 0 || c.object.GetKind() == "Cluster" && namesAnotherClass(c.object) {
				continue
			}
			var class objects
			if sample.GetKind() == "Cluster" {
				class = objects{load("topology.yaml").first("ClusterClass")}
			}
			err := refusal(nil, c.object, class)
			if err == nil {
				filled := c.object.DeepCopy()
				defaulting.Default(filled.Object, crd.structural)
				if sample.GetKind() != "Cluster" {
					hub := must(upstreamKinds()[sample.GetKind()].admit(nil, filled))
					fillIn(filled.Object["spec"], encode(&hub).Object["spec"])
				}
				err = crd.outsideLimits(filled).ToAggregate()
			}
			trials, refusals = append(trials, trial{name: c.name, after: append(class, c.object)}), append(refusals, err)
		}
	}
	ours := map[string]bool{}
	for _, f := range run(t, trials, "check", "--quick").Findings {
		ours[f.Object.Namespace] = ours[f.Object.Namespace] || f.Severity == "error"
	}
	for i, tr := range trials {
		if ours[namespaceOf(i)] != (refusals[i] != nil) {
			t.Errorf("%.200s\nCluster API: %.300v", tr.name, fmt.Sprint(refusals[i]))
		}
	}
	if t.Logf("%d trials", len(trials)); len(trials) < 100 {
		t.Error("too few trials")
	}
}

// fillIn adds the fields that a webhook has added. The webhook's patch removes nothing.
func fillIn(written, defaulted any) {
	fields, _ := written.(map[string]any)
	more, _ := defaulted.(map[string]any)
	for key, value := range more {
		if _, isMap := fields[key].(map[string]any); isMap {
			fillIn(fields[key], value)
		} else if _, isList := fields[key].([]any); !isList && fields != nil {
			fields[key] = value
		}
	}
}

package why

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// FieldAnswer says where a field of the output comes from.
type FieldAnswer struct {
	Object manifest.Ref `json:"object"`
	Path   string       `json:"path"`
	Shown
	// Place is the template's line. If a patch or an overlay added the field, it is the line of the nearest parent.
	Place
	// TouchedBy is in the order in which they apply.
	TouchedBy []Touch `json:"touchedBy"`
	// Values make the field's content. Switches decide only whether the field is there.
	Values   []Layer `json:"values"`
	Switches []Layer `json:"switches,omitempty"`
}

// Field follows a field back to what made it. name is KIND/NAME or KIND/NAMESPACE/NAME.
func (r Relatives) Field(subjects []*experiment.Subject, name string, path manifest.Path) (FieldAnswer, error) {
	subject, index, err := findObject(subjects, name)
	if err != nil {
		return FieldAnswer{}, err
	}
	object := subject.Objects[index]
	path = values.Rejoin(path, object.Data)
	data, found := path.Get(object.Data)
	if !found {
		return FieldAnswer{}, fmt.Errorf("%s has no field %s%s", object.Ref(), path, nearestField(object, path))
	}
	answer := FieldAnswer{Object: object.Ref(), Path: path.String(), Shown: shown(data), Values: []Layer{}}
	answer.Place, answer.TouchedBy = history(subject, index, path)

	field := experiment.Field{Object: object.Ref(), Path: path}
	isSecret := !redact.MayShow(object.Data, path) || sops.IsStandIn(fmt.Sprint(data))
	for _, v := range influences(subject, field) {
		layer, isSet := describeWinner(v)
		if !isSet {
			continue
		}
		outcome := subject.Vary(v)
		if isSecret && !v.IsSwitch() || goesIntoSecret(v, outcome.Changes) {
			layer.Shown = hidden()
		}
		if !outcome.Rewrites(field) {
			answer.Switches = append(answer.Switches, layer)
			continue
		}
		answer.Values = append(answer.Values, layer)
		if !v.MayShow() {
			answer.Shown = hidden()
		}
	}
	if r.trace(answer.Values, "") || isSecret {
		answer.Shown = hidden()
	}
	r.trace(answer.Switches, "")
	return answer, nil
}

// influences returns the values that a field depends on, ytt's first.
func influences(subject *experiment.Subject, field experiment.Field) []experiment.Value {
	var found []experiment.Value
	for _, reader := range slices.Backward(subject.Readers) {
		plain, switches := reader.At(nil).Parts()
		found = slices.Concat(found, subject.Influences(plain, field), subject.Influences(switches, field))
	}
	return found
}

func findObject(subjects []*experiment.Subject, name string) (*experiment.Subject, int, error) {
	kind, rest, _ := strings.Cut(name, "/")
	var kinds, names, matches []string
	var subject *experiment.Subject
	var index int
	for _, s := range subjects {
		for i, object := range s.Objects {
			ref := object.Ref()
			if kinds = append(kinds, ref.Kind); !strings.EqualFold(ref.Kind, kind) {
				continue
			}
			names = append(names, ref.Name)
			// Of two sources with one object, the later wins.
			if rest == ref.Name || rest == ref.Namespace+"/"+ref.Name {
				subject, index = s, i
				matches = append(matches, ref.Kind+"/"+ref.Namespace+"/"+ref.Name)
			}
		}
	}
	matches = slices.Compact(slices.Sorted(slices.Values(matches)))
	switch {
	case len(matches) == 1:
		return subject, index, nil
	case len(matches) > 1:
		return nil, 0, fmt.Errorf("%s is in several namespaces; name one of %s", name, strings.Join(matches, ", "))
	case len(names) == 0:
		return nil, 0, fmt.Errorf("the app has no %s%s", kind, suggest.Clause(kind, kinds))
	}
	const listed = 10
	if len(names) > listed {
		return nil, 0, fmt.Errorf("the app has no %s%s", name, suggest.Clause(rest, names))
	}
	return nil, 0, fmt.Errorf("the app has no %s; of that kind it has %s", name, strings.Join(names, ", "))
}

// nearestField suggests another name for the first step of a path that an object lacks.
func nearestField(object manifest.Object, path manifest.Path) string {
	for depth := len(path) - 1; depth >= 0; depth-- {
		if parent, found := path[:depth].Get(object.Data); found {
			return suggest.Clause(path[depth].Key, slices.Collect(maps.Keys(tree.Map(parent))))
		}
	}
	return ""
}

package experiment

import (
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values/reads"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/addons"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// This file holds the border between an app and its children: the values that it writes into their Applications.

// Handover is a key among the values of a child.
type Handover struct {
	// To is the Application, the ApplicationSet or the addon, by kind and name.
	To  manifest.Ref
	Key manifest.Path
}

// handedVersion is the apiVersion of the objects that stand for children's values.
const handedVersion = "values"

func handedRef(kind, name string) manifest.Ref {
	return manifest.Ref{APIVersion: handedVersion, Kind: kind, Name: name}
}

// Question asks a parent which of its values it hands over.
func (h Handover) Question() Question {
	return Question{Field: Field{h.To, slices.Concat(manifest.Keys("values"), h.Key)}}
}

// inline is values that an Application holds itself.
type inline struct {
	at     manifest.Path
	values map[string]any
	// hasLines is set if the values are fields of the Application, and not a text or a parameter.
	hasLines bool
}

// inlineValues returns those of an Application or an ApplicationSet. A later one wins.
func inlineValues(object manifest.Object) (all []inline) {
	addText := func(at manifest.Path, text string) {
		docs, _ := manifest.Decode("", []byte(text)) // The child's render reports a fault.
		for _, doc := range docs {
			all = append(all, inline{at: at, values: tree.Map(doc.Value)})
		}
	}
	for _, pattern := range []string{
		"spec.source", "spec.sources[]", "spec.template.spec.source", "spec.template.spec.sources[]",
	} {
		for at, source := range tree.Match(object.Data, pattern) {
			if fields := tree.Map(source, "helm", "valuesObject"); fields != nil {
				all = append(all, inline{at: at.Key("helm").Key("valuesObject"), values: fields, hasLines: true})
			} else {
				addText(at.Key("helm").Key("values"), tree.Text(source, "helm", "values"))
			}
			for inner, parameter := range tree.Match(source, "plugin.parameters[]") {
				if strings.HasSuffix(tree.Text(parameter, "name"), "-values") {
					addText(slices.Concat(at, inner).Key("string"), tree.Text(parameter, "string"))
				}
			}
			for inner, parameter := range tree.Match(source, "helm.parameters[]") {
				key, err := values.ParseKey(tree.Text(parameter, "name"))
				if err == nil && (Value{Key: key}).list() == nil {
					one := inline{at: slices.Concat(at, inner), values: map[string]any{}}
					values.Put(one.values, key, tree.Map(parameter)["value"])
					all = append(all, one)
				}
			}
		}
	}
	return all
}

// Inline returns the values that an Application or an ApplicationSet holds itself.
func Inline(application manifest.Object) map[string]any {
	merged := map[string]any{}
	for _, one := range inlineValues(application) {
		values.Merge(merged, one.values)
	}
	return merged
}

// Locator returns what finds the line at which an Application itself sets a key. That is empty if it does not.
func Locator(application manifest.Object) func(key manifest.Path) manifest.Position {
	all := inlineValues(application)
	return func(key manifest.Path) manifest.Position {
		for _, one := range slices.Backward(all) {
			if _, sets := key.Get(one.values); !sets {
				continue
			}
			if one.hasLines {
				return application.Origin.Locate(slices.Concat(one.at, key))
			}
			return application.Origin.Locate(one.at)
		}
		return manifest.Position{}
	}
}

// handed returns an object for each child that some objects deploy, with the child's values under "values".
func handed(objects []manifest.Object, namespace string) (children []manifest.Object) {
	add := func(kind, name string, application manifest.Object) {
		children = append(children, manifest.Object{Origin: manifest.Position{}, Data: map[string]any{
			"apiVersion": handedVersion, "kind": kind, "metadata": map[string]any{"name": name},
			"values": Inline(application),
		}})
	}
	for _, object := range objects {
		if argocd.IsApplication(object) || argocd.IsApplicationSet(object) {
			add(object.Ref().Kind, object.Ref().Name, object)
		}
	}
	if slices.ContainsFunc(objects, addons.IsAddon) {
		for _, child := range addons.Children(objects, namespace) {
			add(child.Addon.Kind, child.Addon.Name, child.Application)
		}
	}
	return children
}

// HasChildren tells whether some objects deploy an app or an addon.
func HasChildren(objects []manifest.Object) bool {
	return slices.ContainsFunc(objects, func(object manifest.Object) bool {
		return argocd.IsApplication(object) || argocd.IsApplicationSet(object) || addons.IsAddon(object)
	})
}

// Handing returns the subject whose output is the values of this one's children.
func (s *Subject) Handing() *Subject {
	if s.handing == nil {
		s.handing = new(*s)
		s.handing.outcomes, s.handing.isHanding = map[string]Outcome{}, true
		s.handing.Objects = s.handing.output(s.Objects)
	}
	return s.handing
}

func (s *Subject) output(objects []manifest.Object) []manifest.Object {
	if s.isHanding {
		return handed(objects, s.Source.Facts.Namespace)
	}
	return objects
}

// Handovers returns the keys of children's values that the changes of a [Subject.Handing] trial touch.
func Handovers(changes []Change) (all []Handover) {
	for _, change := range changes {
		if len(change.Path) > 1 && change.From != nil {
			all = append(all, Handover{change.Object.Ref(), change.Path[1:]})
		}
	}
	return all
}

// handoversOf finds the marks of a record among the values of the children that its output deploys.
func (s *Subject) handoversOf(record *reads.Record) map[*reads.Leaf][]Handover {
	isPrinted := func(leaf *reads.Leaf) bool { return leaf.Printed > 0 }
	if !HasChildren(s.Objects) || !slices.ContainsFunc(record.Leaves, isPrinted) {
		return nil
	}
	var objects []manifest.Object
	for _, name := range slices.Sorted(maps.Keys(record.Output)) {
		// A mark that is not found counts as output of the app itself.
		docs, _ := manifest.Decode("", []byte(record.Output[name]))
		for _, doc := range docs {
			manifest.Walk(doc.Value, func(_ manifest.Path, value any) {
				// The objects must still be understood, so each marked key also gets its plain name.
				fields, _ := value.(map[string]any)
				for _, key := range slices.Collect(maps.Keys(fields)) {
					fields[reads.Unmarked(key)] = fields[key]
				}
			})
			objects = append(objects, manifest.Object{Data: tree.Map(doc.Value), Origin: doc.Origin})
		}
	}
	found := map[*reads.Leaf][]Handover{}
	for _, child := range handed(objects, s.Source.Facts.Namespace) {
		manifest.Walk(child.Data["values"], func(at manifest.Path, _ any) {
			if len(at) == 0 {
				return
			}
			name := at[len(at)-1].Key
			for _, leaf := range record.Marked(name) {
				found[leaf] = append(found[leaf], Handover{child.Ref(), at[:len(at)-1].Key(reads.Unmarked(name))})
			}
		})
	}
	return found
}

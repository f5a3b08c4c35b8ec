package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	unusedValue = "no output depends on this value"
	// maxTraced bounds the unused values of one reader that get renders of their own, to find what overrides them.
	maxTraced = 10
)

// reporter words the findings about one reader's unused values, with one for a block where one cause fits them all.
type reporter struct {
	*Reader
	subject *Subject
	unused  map[string]bool
}

func (r reporter) within(v Value) []finding.Finding {
	if r.unused[v.Key.String()] {
		return r.finding(v, unusedValue, cmp.Or(r.misspelling(v.Key), r.overriddenLater(v)))
	}
	var inner []finding.Finding
	for _, value := range v.inner() {
		inner = append(inner, r.within(value)...)
	}
	if _, isList := v.Data.([]any); isList || len(inner) == 0 || len(v.Key) == 0 {
		return inner
	}
	off, unused, used := r.offSwitch(v.Key), 0, 0
	for _, leaf := range v.leaves() {
		if r.unused[leaf.Key.String()] {
			unused++
		} else if !slices.Equal(leaf.Key, off) {
			used++
		}
	}
	block := "no output depends on the value in this block"
	if unused > 1 {
		block = fmt.Sprintf("no output depends on the %d values in this block", unused)
	}
	_, known := v.Key.Get(r.Defaults)
	last := v.Key[len(v.Key)-1]
	hasHints := slices.ContainsFunc(inner, func(f finding.Finding) bool { return f.Hint != "" })
	switch {
	case r.mayBeOn(v.Key):
		return nil
	case off != nil && (used == 0 || unused > 1) && (unused > 1 || !hasHints):
		return r.finding(v, block, off.String()+" switches it off")
	case used > 0 || off != nil:
	case !known && !last.IsIndex && (r.misspelling(v.Key) != "" || !slices.Contains(r.Words, last.Key)):
		return r.finding(v, block, r.misspelling(v.Key))
	case len(inner) > 1 && !hasHints:
		return r.finding(v, block, "")
	}
	return inner
}

func (r reporter) finding(v Value, message, hint string) []finding.Finding {
	return []finding.Finding{unusedAt(r.Origin.Locate(v.Key), v.Key, message, hint)}
}

func unusedAt(at manifest.Position, key manifest.Path, message, hint string) finding.Finding {
	return finding.Finding{
		Severity: finding.Warning, Code: finding.UnusedValue, File: at.File, Line: at.Line,
		Path: key, Message: message, Hint: hint,
	}
}

// offSwitch returns the key that turns a block off. One that has no effect itself does not.
func (r reporter) offSwitch(block manifest.Path) manifest.Path {
	for _, key := range r.OffSwitches(block) {
		if !r.unused[key.String()] {
			return key
		}
	}
	return nil
}

// mayBeOn tells whether a block is switched off only by a stand-in. The real value may switch it on.
func (r reporter) mayBeOn(block manifest.Path) bool {
	return slices.ContainsFunc(r.OffSwitches(block), func(key manifest.Path) bool { return r.At(key).IsStandIn() })
}

func (r reporter) misspelling(key manifest.Path) string {
	meant := r.Meant(key)
	switch {
	case meant == nil:
		return ""
	case len(meant) == len(key):
		return "did you mean " + meant[len(meant)-1].Key + "?"
	}
	return "did you mean " + meant.String() + "?"
}

// overriddenLater names what a later stage puts in the place of an unused value.
func (r reporter) overriddenLater(v Value) string {
	if len(r.unused) > maxTraced {
		return ""
	}
	if r.Reader.Reader == values.Ytt {
		return r.subject.OverriddenInHelm(v)
	}
	if !r.subject.Pipeline.Kustomize {
		return ""
	}
	return r.subject.Try(Trial{v.Altered()})[0].OverriddenInKustomize()
}

// OverriddenInHelm says what overrides the Helm values that a ytt value goes into. It is empty if nothing does.
func (s *Subject) OverriddenInHelm(v Value) string {
	for _, feed := range s.Feeds(v.Altered()) {
		if later, key, found := feed.Reader.Overrider(feed.Layer, feed.Key); found {
			return fmt.Sprintf("it goes into Helm's %s, which is overridden by %s", feed.Key, later.Describe(key))
		}
	}
	return ""
}

// OverriddenInKustomize says where kustomize undid a change in a chart's output. It is empty if it did not.
func (o Outcome) OverriddenInKustomize() string {
	if len(o.Undone) == 0 {
		return ""
	}
	place := strings.TrimSpace(o.Undone[0].Object.Ref().String() + " " + o.Undone[0].Path.String())
	return "it goes into " + place + ", which is overridden by the kustomization"
}

// overridden reports the values that a later layer replaces. That is what layers are for, so it takes more than that:
// either the value is in the last file and a setting replaces it, or nothing at all is left of its layer.
func (r reporter) overridden() []finding.Finding {
	lastFile := -1
	for i, layer := range r.Layers {
		if layer.IsFile() {
			lastFile = i
		}
	}
	var findings []finding.Finding
	for i, layer := range r.Layers {
		if layer.IsDefault() {
			continue
		}
		leaves := Value{Reader: r.Reader, Data: layer.Value}.leaves()
		var lost []finding.Finding
		for _, leaf := range leaves {
			later, key, found := r.Overrider(i, leaf.Key)
			// A parameter may set one item of a list, and keep the rest.
			_, isList := leaf.Data.([]any)
			if !found || sameData(leaf.Data, r.At(leaf.Key).Data) || isList && !later.ReplacesLists() {
				continue
			}
			hint := "it is overridden by " + later.Describe(key)
			lost = append(lost, unusedAt(layer.Locate(leaf.Key), leaf.Key, unusedValue, hint))
		}
		if i >= lastFile || len(lost) == len(leaves) {
			findings = append(findings, lost...)
		}
	}
	return findings
}

// misread reports a value in the app's own values.yaml that no template names, where one reads a key that is spelt
// nearly the same and that nothing sets.
func (r reporter) misread() []finding.Finding {
	if r.Reader.Reader != values.Helm {
		return nil
	}
	var findings []finding.Finding
	for _, mention := range r.Mentions {
		parent := r.At(mention[:len(mention)-1])
		if _, isSet := mention.Get(r.Final); isSet {
			continue
		}
		var unnamed []string
		for _, sibling := range parent.inner() {
			if name := sibling.Key[len(parent.Key)].Key; !slices.Contains(r.Words, name) {
				unnamed = append(unnamed, name)
			}
		}
		near := suggest.Nearest(mention[len(parent.Key)].Key, unnamed)
		v := r.At(parent.Key.Key(near))
		layer, isSet := v.Winner()
		if near == "" || !isSet || !layer.IsDefault() || len(layer.At) > 0 || r.inSubchart(v.Key) {
			continue
		}
		f := unusedAt(layer.Locate(v.Key), v.Key, unusedValue,
			"a template reads .Values."+mention.String()+", which nothing sets")
		if _, outcome := r.subject.Vary(v); !outcome.Differs() && !slices.ContainsFunc(findings, f.Equal) {
			findings = append(findings, f)
		}
	}
	return findings
}

func (r *Reader) inSubchart(key manifest.Path) bool {
	return slices.ContainsFunc(r.Subcharts, func(sub values.Subchart) bool { return values.Within(key, sub.At) })
}

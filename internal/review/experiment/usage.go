package experiment

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Usage is what one app does with a value that someone wrote. Whether the value is unused depends on the other apps
// that read its file, and on the children that get it. It is plain data.
type Usage struct {
	// File is as messages name it, and Name as its repository does. Setting is set instead if the value stands in one.
	File, Name, Setting string
	// Key is as it is written there. ID has a step for each of its steps, which names a list's item where it can.
	Key manifest.Path
	ID  []string
	// Lines has one for each step, unless the value is used.
	Lines []int

	IsUsed bool
	Sent   []Handover
	// Cause is set if the value is neither used nor sent.
	Cause
}

// Cause says why an app does not use a value.
type Cause struct {
	// Up counts the levels to the block of which that is best said.
	Up   int
	Hint string
	// IsOff tells that the block is switched off, and IsChosen that a user's value does that.
	IsOff, IsChosen bool
	// IsKnown tells that the chart has a default for the block, so that its name is no typo.
	IsKnown bool
}

// Usages returns one for each leaf that the repository gives to the source.
func (s *Subject) Usages() (all []Usage) {
	for _, reader := range s.Readers {
		r := reporter{subject: s, Reader: reader, unused: s.unusedKeys(reader), causes: causes{}}
		r.maskedKeys = map[string]string{}
		r.explain(reader.supplied())
		r.misread()
		for i := range reader.Layers {
			all = append(all, r.usagesOf(i)...)
		}
	}
	return all
}

func (r *reporter) usagesOf(i int) (all []Usage) {
	layer, fates := r.Layers[i], r.fates()
	if layer.IsDefault() && r.Reader.Reader == values.Ytt {
		return nil
	}
	place := Usage{Setting: layer.Source}
	var anchors anchors
	if !layer.IsSetting() {
		place = Usage{File: layer.Origin.Locate(nil).File}
		if file := r.subject.Files[place.File]; file != nil {
			place.Name, anchors = file.Name, anchorsIn(file.Text)
		}
	}
	// Each entry of helmCharts has values of its own in the one file.
	var scope string
	if detect.IsKustomization(path.Base(place.File)) {
		scope, anchors = r.Reader.Reader, nil
	}
	lost, lines := r.overridden(i), map[string]int{}
	for _, leaf := range (Value{r.Reader, layer.At, layer.Value}).innermost() {
		name, u := leaf.Key.String(), place
		cause, isIdle := r.causes[name]
		if u.Key = leaf.Key[len(layer.At):]; len(u.Key) == 0 {
			continue
		}
		if sameData(leaf.Data, r.At(leaf.Key).Data) {
			u.Sent = fates[name].sent
			isIdle = isIdle || len(u.Sent) > 0 && !fates[name].isUsed
		} else if overridden, isLost := lost[name]; isLost {
			cause, isIdle = overridden, true
		} else if layer.IsDefault() {
			isIdle = false
		}
		if IsPulled(u.File) && len(u.Sent) == 0 {
			continue
		}
		u.IsUsed, u.Cause = !isIdle || len(layer.At) > 0 && len(u.Sent) == 0, cause
		if anchors != nil {
			anchors.follow(&u, layer.Origin)
		}
		if !u.IsUsed && !layer.IsSetting() && !IsPulled(u.File) {
			u.Lines = linesOf(u.Key, layer.Origin, lines)
		}
		u.ID = idOf(u.Key, layer.Value)
		u.ID[0] = scope + u.ID[0]
		all = append(all, r.masked(u))
	}
	return all
}

// masked hides the secrets in what a finding would quote.
func (r *reporter) masked(u Usage) Usage {
	if !u.IsUsed {
		u.Key, u.Hint = slices.Clone(u.Key), r.subject.Redact(u.Hint)
		for i, step := range u.Key {
			if _, isKnown := r.maskedKeys[step.Key]; !isKnown {
				r.maskedKeys[step.Key] = r.subject.Redact(step.Key)
			}
			u.Key[i].Key = r.maskedKeys[step.Key]
		}
	}
	return u
}

// linesOf finds the line of each step of a key. known holds those of the blocks so far.
func linesOf(key manifest.Path, origin manifest.Origin, known map[string]int) []int {
	lines := make([]int, len(key))
	for i := range key {
		name := key[:i+1].String()
		if _, isKnown := known[name]; !isKnown {
			known[name] = origin.Locate(key[:i+1]).Line
		}
		lines[i] = known[name]
	}
	return lines
}

// idOf names the steps of a key so that they stay the same when items are added to a list.
func idOf(key manifest.Path, document any) []string {
	id := make([]string, len(key))
	for i, step := range key {
		document, _ = key[i : i+1].Get(document)
		if id[i] = step.Key; step.IsIndex {
			id[i] = cmp.Or(tree.Text(document, "name"), fmt.Sprint(step.Index))
		}
	}
	return id
}

// anchors holds the keys of a file that YAML's aliases may repeat, by their lines and names.
type anchors map[anchored]Usage

type anchored struct {
	line int
	name string
}

func anchorsIn(text []byte) anchors {
	if !bytes.Contains(text, []byte("&")) || !bytes.Contains(text, []byte("*")) {
		return nil
	}
	all := anchors{}
	var walk func(node *yaml.Node, at manifest.Path, isShared bool) (hasAnchor bool)
	walk = func(node *yaml.Node, at manifest.Path, isShared bool) (hasAnchor bool) {
		hasAnchor = node.Anchor != ""
		isShared = isShared || hasAnchor
		for i, inner := range node.Content {
			switch {
			case node.Kind == yaml.DocumentNode:
				walk(inner, at, false)
			case node.Kind == yaml.SequenceNode:
				hasAnchor = walk(inner, at.Index(i), isShared) || hasAnchor
			case i%2 == 1:
				key := node.Content[i-1]
				// Nothing shows whether an alias to a scalar or to a list of them is read.
				if holds := walk(inner, at.Key(key.Value), isShared); holds || isShared {
					all[anchored{key.Line, key.Value}] = Usage{Key: at.Key(key.Value), IsUsed: holds}
				}
			}
		}
		return hasAnchor
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc yaml.Node
		if decoder.Decode(&doc) != nil {
			return all
		}
		walk(&doc, nil, false)
	}
}

// follow gives a value that an alias brings along the key under which it is written.
func (all anchors) follow(u *Usage, origin manifest.Origin) {
	if len(all) == 0 {
		return
	}
	if written, found := all[anchored{origin.Locate(u.Key).Line, u.Key[len(u.Key)-1].Key}]; found {
		u.Key, u.IsUsed = written.Key, u.IsUsed || written.IsUsed
	}
}

// Block identifies the block of some depth around the value, within its file or setting.
func (u Usage) Block(depth int) string { return strings.Join(u.ID[:depth], "\x00") }

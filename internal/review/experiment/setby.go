package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// setBy returns the supplied value that a field comes from. It is nil unless exactly one does.
func (s *Subject) setBy(q Question) []finding.SetBy {
	data, found := q.Path.Get(s.data(q.Object))
	if !found || len(q.Path) == 0 {
		return nil
	}
	// ytt comes last among the readers and first among the stages. What it feeds to Helm is not the user's line.
	for _, reader := range slices.Backward(s.Readers) {
		if sources := s.sources(reader, q, data); len(sources) > 0 {
			return describeOne(sources...)
		}
	}
	return nil
}

// sources returns the supplied values of one reader that give a field its data. Those that the field quotes are tried
// first, each on its own, which most often settles it in one render.
func (s *Subject) sources(reader *Reader, q Question, data any) []Value {
	field := q.Field
	rewrites := func(v Value) bool { return s.Vary(v).Rewrites(field) }
	var supplied []Value
	among := reader.Supplied
	if s.isHanding {
		// A parent's own values.yaml is where the values of its children are written.
		among = reader.Final
	}
	manifest.Walk(among, func(key manifest.Path, inner any) {
		if len(key) > 0 {
			supplied = append(supplied, Value{reader, key, inner})
		}
	})
	equal := lists.Filter(supplied, func(v Value) bool { return sameData(v.Data, data) })
	// Many values are true, and one with the field's own name is the likely one.
	named := lists.Filter(equal, func(v Value) bool { return v.Key[len(v.Key)-1] == field.Path[len(field.Path)-1] })
	if found := lists.Filter(named, rewrites); len(found) > 0 || q.About == ItsName {
		return found
	}
	if found := lists.Filter(equal, rewrites); len(found) > 0 {
		return found
	}
	// A block that no one value makes has parts from the template too, and the fault may lie in those.
	if isBlock(data) {
		return nil
	}
	_, isSwitch := data.(bool)
	isAlike := func(v Value) bool { return !isBlock(v.Data) && !v.IsEmpty() && v.IsSwitch() == isSwitch }
	scalars := lists.Filter(supplied, isAlike)
	quoted := lists.Filter(scalars, func(v Value) bool { return strings.Contains(fmt.Sprint(data), fmt.Sprint(v.Data)) })
	if found := lists.Filter(quoted, rewrites); len(found) > 0 {
		return found
	}
	return lists.Filter(s.Influences(scalars, field), rewrites)
}

// Influences returns the values whose change alters or removes a field.
func (s *Subject) Influences(among []Value, field Field) []Value {
	edits := s.touching(lists.Map(among, Value.Altered), field, len(among))
	suspects := lists.Map(edits, func(e Edit) Value { return e.Value })
	return lists.Filter(suspects, func(v Value) bool { return s.Vary(v).Touches(field) })
}

// touching returns the first few edits that, each on its own, touch a field. It halves the same groups for every
// field, so the second field of an app needs few renders. One that makes the render fail is among them, and
// not counted.
func (s *Subject) touching(edits []Edit, field Field, most int) (found []Edit) {
	lists.Bisect(edits, func(group []Edit) bool {
		if most == 0 {
			return false
		}
		outcome := s.Try(group...)
		isSuspect := outcome.Err != nil || outcome.Touches(field)
		if isSuspect && len(group) == 1 {
			if found = append(found, group[0]); outcome.Err == nil {
				most--
			}
		}
		return isSuspect
	})
	return found
}

// maxNamed bounds the values that are named for a hidden change.
const maxNamed = 5

// changedBy returns the value whose change since an earlier revision changed a field. If no changed value did, it
// answers as setBy does. The field's object may be one that only the earlier revision has.
func (s *Subject) changedBy(q Question, earlier []*Reader) (named []finding.SetBy) {
	// A second value shows that no single one is to blame.
	most := 2
	if q.About == ItsHiddenChange {
		most = maxNamed
	}
	for _, reader := range slices.Backward(s.Readers) {
		i := slices.IndexFunc(earlier, func(other *Reader) bool { return other.Reader == reader.Reader })
		if i < 0 {
			continue
		}
		var causes []Value
		for _, edit := range s.touching(reader.At(nil).restoring(earlier[i].Final), q.Field, most) {
			if s.Try(edit).Touches(q.Field) {
				causes = append(causes, edit.Value)
			}
		}
		if len(causes) == 0 {
			continue
		} else if q.About != ItsHiddenChange {
			return describeOne(causes...)
		}
		for _, v := range lists.Filter(causes, Value.MayShow) {
			named = append(named, describeOne(v)...)
		}
		return named
	}
	if q.About == ItsHiddenChange {
		return nil
	}
	return s.setBy(Question{Field: q.Field})
}

// restoring returns the edits that would each give one part of a value its earlier data again.
func (v Value) restoring(earlier any) []Edit {
	if sameData(v.Data, earlier) {
		return nil
	}
	var edits []Edit
	switch earlier := earlier.(type) {
	case map[string]any:
		fields, isMap := v.Data.(map[string]any)
		if !isMap {
			break
		}
		for _, inner := range v.inner() {
			if before, had := earlier[inner.Key[len(v.Key)].Key]; had {
				edits = append(edits, inner.restoring(before)...)
				continue
			}
			for _, leaf := range inner.leaves() {
				edits = append(edits, Edit{Value: leaf, Remove: true})
			}
		}
		for _, gone := range (Value{v.Reader, v.Key, earlier}).inner() {
			if _, has := fields[gone.Key[len(v.Key)].Key]; !has {
				edits = append(edits, Edit{Value: v.Reader.At(gone.Key), To: gone.Data})
			}
		}
		return edits
	case []any:
		if edits, matched := v.restoringItems(earlier); matched {
			return edits
		}
	}
	return []Edit{{Value: v, To: earlier}}
}

// restoringItems matches the items of two lists by their names or, if the lists are equally long, by their places.
// It fails if an item is gone, since that has no line.
func (v Value) restoringItems(earlier []any) (edits []Edit, matched bool) {
	items, isList := v.Data.([]any)
	if !isList {
		return nil, false
	}
	nameOf := func(item any) any {
		if name, named := manifest.Keys("name").Get(item); named {
			return name
		}
		return item
	}
	kept := 0
	for i, item := range v.inner() {
		j := slices.IndexFunc(earlier, func(other any) bool { return sameData(nameOf(other), nameOf(item.Data)) })
		if j < 0 && len(items) == len(earlier) {
			j = i
		}
		if j < 0 {
			edits = append(edits, Edit{Value: item, Remove: true})
			continue
		}
		edits = append(edits, item.restoring(earlier[j])...)
		kept++
	}
	return edits, kept == len(earlier) && len(edits) > 0
}

// describeOne describes the one value among some, if a user wrote it. A dependency's default is not the user's.
func describeOne(found ...Value) []finding.SetBy {
	if len(found) != 1 {
		return nil
	}
	v := found[0]
	layer, isSet := v.Winner()
	if !isSet || layer.Source == values.ChartDefault && (!isOwnDefault(layer) || v.Reader.Reader != values.Helm) {
		return nil
	}
	if layer.IsSetting() {
		return []finding.SetBy{{Key: v.Key.String(), Setting: layer.Source}}
	}
	at := layer.Locate(v.Key)
	return []finding.SetBy{{Key: v.Key.String(), File: at.File, Line: at.Line}}
}

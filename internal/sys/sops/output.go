package sops

import (
	"encoding/base64"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// FindCiphertext returns a place in an object that has an encrypted value but not the metadata to decrypt it.
// A whole encrypted file is no such place: an app may carry one for a pod that has a key.
func FindCiphertext(object map[string]any) (manifest.Path, bool) {
	if data, _ := object["data"].(map[string]any); object["kind"] == "Secret" {
		for _, key := range slices.Sorted(maps.Keys(data)) {
			encoded, _ := data[key].(string)
			if decoded, _ := base64.StdEncoding.DecodeString(encoded); isBareCiphertext(string(decoded)) {
				return manifest.Keys("data", key), true
			}
		}
	}
	if !holdsCiphertext(object) {
		return nil, false
	}
	var first manifest.Path
	manifest.Walk(object, func(at manifest.Path, value any) {
		if text, _ := value.(string); first == nil && isBareCiphertext(text) {
			first = at
		}
	})
	return first, true
}

// holdsCiphertext is the search that every render pays for, so it neither sorts nor builds paths.
func holdsCiphertext(value any) bool {
	switch value := value.(type) {
	case string:
		return isBareCiphertext(value)
	case []any:
		return slices.ContainsFunc(value, holdsCiphertext)
	case map[string]any:
		for _, inner := range value {
			if holdsCiphertext(inner) {
				return true
			}
		}
	}
	return false
}

func isBareCiphertext(text string) bool {
	return strings.Contains(text, marker) && ciphertext().MatchString(text) && !strings.Contains(text, "lastmodified")
}

// Dependent compares two renders that were made with different stand-ins. For each object of the first it lists the
// fields that differ or that show a stand-in. The empty path says that the second render lacks the object.
func Dependent(first, second []manifest.Object) map[manifest.Ref][]manifest.Path {
	dependent := map[manifest.Ref][]manifest.Path{}
	for i, partner := range partners(first, second) {
		if paths := differences(first[i].Data, partner, nil); len(paths) > 0 {
			dependent[first[i].Ref()] = append(dependent[first[i].Ref()], paths...)
		}
	}
	return dependent
}

// Flipped compares a render with one that was made with Opposite. It lists the scalars that both have, and that differ.
// What a boolean switches on is left out: that it is there cannot be hidden, and its fields hold no secret.
func Flipped(first, opposite []manifest.Object) map[manifest.Ref][]manifest.Path {
	return fields(first, opposite, func(value, other any) bool {
		_, isBool := value.(bool)
		return (isBool || scalarText(value) != "") && value != other
	})
}

// Retyped compares a render with one that was made with Digits. It lists the fields that are a stand-in in the first
// and no string in the second. Their type depends on what the encrypted value holds.
func Retyped(first, digits []manifest.Object) map[manifest.Ref][]manifest.Path {
	return fields(first, digits, func(value, other any) bool {
		_, isText := other.(string)
		return !isText && IsStandIn(value)
	})
}

// fields lists those that both renders have, and whose two values pass a test.
func fields(first, second []manifest.Object, test func(value, other any) bool) map[manifest.Ref][]manifest.Path {
	passed := map[manifest.Ref][]manifest.Path{}
	for i, partner := range partners(first, second) {
		manifest.Walk(first[i].Data, func(at manifest.Path, value any) {
			if other, found := at.Get(partner); found && test(value, other) {
				passed[first[i].Ref()] = append(passed[first[i].Ref()], slices.Clone(at))
			}
		})
	}
	return passed
}

// partners returns the data of each object's partner, or nil. A name may itself depend on a stand-in.
func partners(first, second []manifest.Object) []map[string]any {
	all := make([]map[string]any, len(first))
	for i, j := range manifest.Pair(first, second) {
		if j >= 0 {
			all[i] = second[j].Data
		}
	}
	return all
}

// differences returns the deepest paths at which two values differ. A map with other keys differs as a whole.
func differences(first, second any, at manifest.Path) []manifest.Path {
	var paths []manifest.Path
	switch first := first.(type) {
	case map[string]any:
		other, _ := second.(map[string]any)
		keys := slices.Sorted(maps.Keys(first))
		if !slices.Equal(keys, slices.Sorted(maps.Keys(other))) {
			return []manifest.Path{at}
		}
		for _, key := range keys {
			paths = append(paths, differences(first[key], other[key], at.Key(key))...)
		}
	case []any:
		other, _ := second.([]any)
		if len(other) != len(first) {
			return []manifest.Path{at}
		}
		for i := range first {
			paths = append(paths, differences(first[i], other[i], at.Index(i))...)
		}
	default:
		if !reflect.DeepEqual(first, second) || IsStandIn(first) {
			return []manifest.Path{at}
		}
	}
	return paths
}

package experiment

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// output is a render, cut into pieces so small that most depend on one value.
type output struct {
	objects []manifest.Object
	atoms   map[string]bool
}

func newOutput(objects []manifest.Object) output {
	o := output{objects: objects, atoms: map[string]bool{}}
	for _, object := range objects {
		ref := object.Ref()
		manifest.Walk(object.Data, func(at manifest.Path, value any) {
			if _, isMap := value.(map[string]any); isMap {
				return
			}
			if _, isList := value.([]any); isList {
				return
			}
			text, place := fmt.Sprint(value), ref.Kind+" "+at.String()+" "
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && ref.Kind == "Secret" {
				text = string(decoded)
			}
			// A string may be a whole file. A name may be a checksum of all that the object holds.
			for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == ',' }) {
				o.atoms[place+piece], o.atoms[ref.Name+" "+place+piece] = true, true
			}
		})
	}
	return o
}

func (o output) compare(objects []manifest.Object) effect {
	if slices.EqualFunc(o.objects, objects, func(a, b manifest.Object) bool { return reflect.DeepEqual(a.Data, b.Data) }) {
		return effect{}
	}
	result, other := effect{differs: true}, newOutput(objects)
	for _, sides := range [][2]output{{o, other}, {other, o}} {
		for atom := range sides[0].atoms {
			if !sides[1].atoms[atom] {
				result.atoms = append(result.atoms, atom)
			}
		}
	}
	return result
}

package manifest

import (
	"encoding/json"

	kjson "k8s.io/apimachinery/pkg/util/json"
)

// packed is an Object on its way to another process. gob cannot carry a null, so it travels as JSON.
type packed struct {
	Data                         map[string]any
	Repeated, Restated, Unquoted []pathSteps `json:",omitempty"`
}

// pathSteps is a Path that is written step by step, and not as text.
type pathSteps = []Step

// GobEncode leaves the object's origin behind.
func (o Object) GobEncode() ([]byte, error) {
	return json.Marshal(packed{
		o.Data, paths[pathSteps](o.Repeated), paths[pathSteps](o.Restated), paths[pathSteps](o.Unquoted),
	})
}

// GobDecode gives an object whose origin is not known.
func (o *Object) GobDecode(text []byte) error {
	var p packed
	err := kjson.Unmarshal(text, &p)
	*o = Object{p.Data, Position{}, paths[Path](p.Repeated), paths[Path](p.Restated), paths[Path](p.Unquoted)}
	return err
}

func paths[To, From ~[]Step](from []From) (to []To) {
	for _, path := range from {
		to = append(to, To(path))
	}
	return to
}

// Package manifest holds what the other packages hand to each other: a Kubernetes object, and where its
// author wrote it. It reads and writes object streams the way Argo CD does.
package manifest

import "strings"

// Object is one Kubernetes object.
type Object struct {
	// Data holds JSON types only: map[string]any, []any, string, bool, int64, float64 and nil.
	Data map[string]any
	// Origin is never nil.
	Origin Origin
	// Repeated lists the keys that the document gave more than once. Data holds the last value of each.
	Repeated []Path
	// Restated lists those of Repeated that had the same scalar each time, so that no value was lost.
	Restated []Path
	// Unquoted lists the strings that were written as a bare on, off, yes, no, y or n. Only kustomize keeps
	// those as strings; to ytt, Helm, kubectl and Argo CD they are booleans.
	Unquoted []Path
}

// Ref names an object.
type Ref struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

// Ref returns the object's name. A part that is absent, or is no string, is empty.
func (o Object) Ref() Ref {
	return Ref{
		APIVersion: o.Text("apiVersion"),
		Kind:       o.Text("kind"),
		Namespace:  o.Text("metadata", "namespace"),
		Name:       o.Text("metadata", "name"),
	}
}

// Text returns the string under the nested keys, or "" if there is none.
func (o Object) Text(keys ...string) string {
	var value any = o.Data
	for _, key := range keys {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	text, _ := value.(string)
	return text
}

// Group returns the API group, which is empty for the core group.
func (r Ref) Group() string {
	group, _, found := strings.Cut(r.APIVersion, "/")
	if !found {
		return ""
	}
	return group
}

// Version returns the API version without its group.
func (r Ref) Version() string {
	return r.APIVersion[strings.IndexByte(r.APIVersion, '/')+1:]
}

// String returns Kind/name.
func (r Ref) String() string {
	if r.Name == "" {
		return r.Kind
	}
	return r.Kind + "/" + r.Name
}

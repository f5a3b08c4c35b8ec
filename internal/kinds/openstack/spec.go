package openstack

import (
	"iter"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// spec reads the spec of a cluster, a machine or a port by the names of v1beta1, whichever version it is written in.
// It also collects what the API server would take in it, and the provider or OpenStack would not.
type spec struct {
	object manifest.Object
	root   manifest.Path
	fields []field
	faults *[]finding.Finding
}

func newSpec(object manifest.Object, root manifest.Path, fields []field) spec {
	return spec{object: object, root: root, fields: fields, faults: new([]finding.Finding)}
}

// within returns the spec of a part, whose faults go to the same list.
func (s spec) within(root manifest.Path, fields []field) spec {
	s.root, s.fields = root, fields
	return s
}

func (s spec) version() string { return s.object.Ref().Version() }

// written returns a field's name in the object's version, and whether it has the opposite meaning there.
func (s spec) written(name string) (own string, inverse bool) {
	var best field
	for _, f := range s.fields {
		covers := name == f.v1beta1 || strings.HasPrefix(name, f.v1beta1+".")
		if covers && len(f.v1beta1) > len(best.v1beta1) && f.name(s.version()) != "" {
			best = f
		}
	}
	if best.v1beta1 == "" {
		return name, false
	}
	return strings.CutPrefix(best.name(s.version())+name[len(best.v1beta1):], "!")
}

func (s spec) path(name string) manifest.Path {
	own, _ := s.written(name)
	return slices.Concat(s.root, tree.Path(own))
}

func (s spec) get(name string) any     { return tree.At(s.object.Data, s.path(name)) }
func (s spec) text(name string) string { return tree.Text(s.get(name)) }
func (s spec) has(name string) bool    { return !tree.Blank(s.get(name)) }

// isOn reads a switch that is off by default in v1beta1.
func (s spec) isOn(name string) bool {
	_, inverse := s.written(name)
	return s.get(name) == !inverse
}

// enables reads the switch of the bastion or the load balancer.
func (s spec) enables(name string) bool { return enabled(s.version(), tree.Map(s.get(name))) }

// items yields the items of a list.
func (s spec) items(name string) iter.Seq2[manifest.Path, any] {
	return func(yield func(manifest.Path, any) bool) {
		for i, item := range tree.List(s.get(name)) {
			if !yield(s.path(name).Index(i), item) {
				return
			}
		}
	}
}

func (s spec) warn(code finding.Code, path manifest.Path, message, hint string) {
	// What an encrypted value holds is not known.
	if !sops.IsStandIn(tree.At(s.object.Data, path)) {
		fault := finding.Finding{Code: code, Path: path, Message: message, Hint: hint, Refusal: finding.Never}
		*s.faults = append(*s.faults, fault)
	}
}

// never notes a field for which the provider or OpenStack fails.
func (s spec) never(path manifest.Path, message, hint string) {
	s.warn(finding.NeverWorks, path, message, hint)
}

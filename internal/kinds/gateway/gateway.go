// Package gateway finds the routes of the Gateway API that their Gateway does not accept.
package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const group = "gateway.networking.k8s.io"

// Between returns a finding for each reference from a route to a Gateway of the set that has no listener for it.
func Between(set *kinds.Set) []finding.Finding {
	var findings []finding.Finding
	for _, kind := range []string{"HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"} {
		for _, route := range set.OfKind(group, kind) {
			for path, ref := range tree.Match(route.Data, "spec.parentRefs[]") {
				gateway := set.Get(manifest.ID{
					Group:     cmp.Or(tree.Text(ref, "group"), group),
					Kind:      cmp.Or(tree.Text(ref, "kind"), "Gateway"),
					Namespace: cmp.Or(tree.Text(ref, "namespace"), route.ID.Namespace),
					Name:      tree.Text(ref, "name"),
				})
				if gateway == nil || !gateway.Is(group, "Gateway") || sops.IsStandIn(fmt.Sprint(gateway.Data["spec"])) {
					continue
				}
				if fault, found := (attachment{route, gateway, ref}).fault(path); found {
					findings = append(findings, route.Attach(fault))
				}
			}
		}
	}
	return findings
}

// attachment is one of a route's parentRefs.
type attachment struct {
	route, gateway *kinds.Member
	ref            any
}

// fault applies the API's conditions one after the other, and names the first that leaves no listener.
func (a attachment) fault(path manifest.Path) (finding.Finding, bool) {
	listeners := slices.Clone(tree.List(a.gateway.Data, "spec", "listeners"))
	for _, condition := range []struct {
		holds       func(listener any) bool
		which, hint string
	}{
		{a.isNamed, "has that sectionName and port", "name a listener that the Gateway has"},
		{a.takesKind, "that it names takes this kind of route", "name a listener of another protocol"},
		{a.takesNamespace, "that it names takes routes from this namespace", "set the listener's allowedRoutes.namespaces"},
		{a.sharesHost, "that it names serves any of the route's hostnames", "change either's host name"},
	} {
		listeners = slices.DeleteFunc(listeners, func(listener any) bool { return !condition.holds(listener) })
		if len(listeners) == 0 {
			return finding.Finding{
				Code: finding.UnattachedRoute, Path: path, Hint: condition.hint, Refusal: finding.Never,
				Message: "is not accepted: no listener of " + a.gateway.ID.String() + " " + condition.which,
			}, true
		}
	}
	return finding.Finding{}, false
}

func (a attachment) isNamed(listener any) bool {
	section := tree.Text(a.ref, "sectionName")
	port, hasPort := tree.Int(a.ref, "port")
	own, _ := tree.Int(listener, "port")
	hasName := section == "" || section == tree.Text(listener, "name") || sops.IsStandIn(section)
	return hasName && (!hasPort || port == own)
}

func (a attachment) takesKind(listener any) bool {
	if allowed := tree.List(listener, "allowedRoutes", "kinds"); len(allowed) > 0 {
		return slices.ContainsFunc(allowed, func(entry any) bool { return tree.Text(entry, "kind") == a.route.ID.Kind })
	}
	taken, isStandard := map[string][]string{
		"HTTP": {"HTTPRoute", "GRPCRoute"}, "HTTPS": {"HTTPRoute", "GRPCRoute"},
		"TLS": {"TLSRoute", "TCPRoute"}, "TCP": {"TCPRoute"}, "UDP": {"UDPRoute"},
	}[tree.Text(listener, "protocol")]
	return !isStandard || slices.Contains(taken, a.route.ID.Kind)
}

// takesNamespace holds for any selector, since a namespace may get its labels outside Git.
func (a attachment) takesNamespace(listener any) bool {
	from := cmp.Or(tree.Text(listener, "allowedRoutes", "namespaces", "from"), "Same")
	return from != "Same" || a.route.ID.Namespace == a.gateway.ID.Namespace || a.route.ID.Namespace == ""
}

func (a attachment) sharesHost(listener any) bool {
	own, hosts := tree.Text(listener, "hostname"), tree.List(a.route.Data, "spec", "hostnames")
	return len(hosts) == 0 || !isHost(own) || slices.ContainsFunc(hosts, func(value any) bool {
		host := tree.Text(value)
		return !isHost(host) || covers(own, host) || covers(host, own)
	})
}

// isHost is false for an absent name, and for one that is encrypted or that another tool fills in.
func isHost(name string) bool {
	return len(validation.IsDNS1123Subdomain(strings.TrimPrefix(name, "*."))) == 0 && !sops.IsStandIn(name)
}

// covers compares a name with a pattern, whose star stands for one label or more.
func covers(pattern, name string) bool {
	suffix, isWildcard := strings.CutPrefix(pattern, "*")
	return pattern == name || isWildcard && strings.HasSuffix(name, suffix)
}

// Package controller tells what Argo CD's application controller would refuse, or never sync.
//
// It judges only on evidence: a project, a cluster or a kind that Git does not have may exist all the same.
// The tests in test/e2e compare it with Argo CD's own code.
package controller

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Instance is one Argo CD.
type Instance struct {
	argocd.Config
	Clusters []appset.Cluster
	// IsPartial tells that an app which is not rendered may have more objects for its namespace.
	IsPartial bool

	projects               []project
	exclusions, inclusions []filter
}

// NewInstance returns an Argo CD, given the objects of the cluster that it runs in.
func NewInstance(config argocd.Config, clusters []appset.Cluster, objects *kinds.Set) *Instance {
	in := &Instance{Config: config, Clusters: clusters}
	in.exclusions = readFilters(config.Settings[argocd.Exclusions])
	in.inclusions = readFilters(config.Settings[argocd.Inclusions])
	in.readProjects(objects)
	return in
}

// App is an Application with what it renders.
type App struct {
	argocd.Application
	// Objects are all that it renders, and Members those that Argo CD applies. Both are nil if it is not rendered.
	Objects []manifest.Object
	Members []*kinds.Member
	Levels  finding.Levels
	Target  Target
}

// Target is what is known about the cluster that an app is bound for.
type Target interface {
	// IsNamespaced tells whether objects of that kind have a namespace. For a kind that is not known they do.
	IsNamespaced(object manifest.Object) (isNamespaced, isKnown bool)
	// Has tells whether the cluster has an object already, or gets it from another app.
	Has(id manifest.ID) bool
}

// inspection is the work on one app.
type inspection struct {
	App
	instance *Instance
	policy   *apply.Policy
	// cluster is the destination. What is not known of it is empty.
	cluster  appset.Cluster
	findings []finding.Finding
}

// Check returns what keeps an app, or some of its objects, from being synced.
func (in *Instance) Check(app App) []finding.Finding {
	i := &inspection{App: app, instance: in, policy: apply.PolicyOf(app.Object), cluster: in.clusterAt(app.Destination)}
	i.Members = slices.DeleteFunc(slices.Clone(i.Members), i.isExcluded)
	if i.checkDestination() {
		i.checkClusterName()
		i.checkProject()
	}
	i.checkIdentities()
	i.checkSpelling()
	i.checkOrder()
	return i.findings
}

// add records a finding about the Application or one of its objects. Of those that say the same it keeps the first.
func (i *inspection) add(about manifest.Object, f finding.Finding) {
	if slices.ContainsFunc(i.findings, func(other finding.Finding) bool { return other.Message == f.Message }) {
		return
	}
	entry, _ := f.Code.Entry()
	f.Severity = cmp.Or(f.Severity, entry.Severity)
	f.Object, f.Origin, f.Level = new(about.Ref()), about.Origin, i.Levels.Of(about)
	i.findings = append(i.findings, f)
}

// clusterAt completes a destination from the cluster Secrets. Argo CD's own cluster may have been given any name.
func (in *Instance) clusterAt(destination argocd.Destination) appset.Cluster {
	found := appset.Cluster{Name: destination.Name, Server: strings.TrimRight(destination.Server, "/")}
	for _, known := range in.Clusters {
		known.Server = strings.TrimRight(known.Server, "/")
		isMeant := found.Name != "" && known.Name == found.Name || found.Server != "" && known.Server == found.Server
		if isMeant && !sops.IsStandIn(known.Name+known.Server) {
			return known
		}
	}
	if found.Name == appset.InClusterName {
		found.Server = appset.InClusterServer
	}
	return found
}

// checkDestination tells whether the destination is valid.
func (i *inspection) checkDestination() bool {
	f := finding.Finding{Code: finding.SyncRefused, Path: manifest.Keys("spec", "destination")}
	namespace := i.Destination.Namespace
	switch {
	case i.Destination.Name != "" && i.Destination.Server != "":
		f.Message, f.Hint = "has both a name and a server, which Argo CD refuses", "keep one"
	case i.Destination.Name == "" && i.Destination.Server == "":
		f.Message, f.Hint = "names no cluster, so Argo CD refuses it", "add name: in-cluster, or a server"
	case namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0:
		f.Path, f.Message = f.Path.Key("namespace"), `"`+namespace+`" cannot be the name of a namespace`
		f.Hint = "use at most 63 lower-case letters, digits and hyphens"
		if strings.Contains(namespace, "<no value>") {
			f.Hint = "the generator lacks a parameter that the template uses"
		}
		if !slices.ContainsFunc(i.Members, func(member *kinds.Member) bool { return member.ID.Namespace == namespace }) {
			f.Severity = finding.Warning
		}
	default:
		return true
	}
	i.add(i.Object, f)
	return false
}

// checkClusterName warns of a cluster that Git does not have, if its name is a typo for one that exists.
func (i *inspection) checkClusterName() {
	written, names := i.Destination.Name, []string{appset.InClusterName}
	for _, known := range i.instance.Clusters {
		if known.Name == written || sops.IsStandIn(known.Name) {
			return
		} else if !i.instance.IsPartial {
			names = append(names, known.Name)
		}
	}
	meant := slices.IndexFunc(names, func(name string) bool { return isTypo(written, name) })
	if meant >= 0 && written != "" && written != appset.InClusterName {
		i.add(i.Object, finding.Finding{
			Code: finding.NeverSynced, Path: manifest.Keys("spec", "destination", "name"),
			Message: "no app renders a Secret for the cluster " + written + ", and Argo CD does not sync without it",
			Hint:    "did you mean " + names[meant] + "?",
		})
	}
}

// checkIdentities finds the objects that lack a name or a namespace. Argo CD minds neither in a hook.
func (i *inspection) checkIdentities() {
	for _, member := range i.Members {
		if apply.IsHook(member.Object) {
			continue
		}
		// A replacement is a creation where nothing is there yet.
		isCreated := i.policy.Way(member.Object) == apply.Replace
		if member.Ref().Name == "" && member.Text("metadata", "generateName") != "" && !isCreated {
			i.add(member.Object, finding.Finding{
				Code: finding.SyncRefused, Path: manifest.Keys("metadata", "generateName"),
				Message: "Argo CD makes up a name only for a hook, and cannot apply an object without one",
				Hint:    "give it a name, or the annotation " + apply.HookAnnotation,
			})
		}
		isNamespaced, isKnown := i.Target.IsNamespaced(member.Object)
		if member.ID.Namespace == "" && isNamespaced && isKnown {
			i.add(member.Object, finding.Finding{
				Code: finding.SyncRefused, Path: manifest.Keys("metadata"),
				Message: "has no namespace, and neither has the destination, so Argo CD does not sync the app",
				Hint:    "set spec.destination.namespace in the Application",
			})
		}
	}
}

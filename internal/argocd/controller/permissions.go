package controller

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// checkProject reports what the app's project forbids. Of several projects with its name, the most lenient holds.
func (i *inspection) checkProject() {
	var fewest *inspection
	for _, p := range i.instance.projects {
		if p.ID.Name != i.Project || !i.mayUse(p) {
			continue
		}
		attempt := *i
		if attempt.findings = slices.Clone(i.findings); !p.isPartial {
			attempt.checkApplicationIn(p)
			attempt.checkObjectsIn(p)
		}
		if fewest == nil || len(attempt.findings) < len(fewest.findings) {
			fewest = &attempt
		}
	}
	if fewest != nil {
		i.findings = fewest.findings
	} else {
		i.checkProjectName()
	}
}

// mayUse tells whether a project belongs to the Argo CD that holds the Application. A cluster may have several.
func (i *inspection) mayUse(p project) bool {
	own, home := cmp.Or(i.Namespace, i.instance.Namespace), cmp.Or(p.ID.Namespace, i.instance.Namespace)
	watched := strings.Split(i.instance.Settings[argocd.ApplicationNamespaces], ",")
	return own == home || listsNamespace(p.SourceNamespaces, own) ||
		home == i.instance.Namespace && listsNamespace(watched, own)
}

func (p project) denial(at manifest.Path, what, field string) finding.Finding {
	f := finding.Finding{
		Code: finding.ProjectDenied, Path: at,
		Message: fmt.Sprintf("%s is not allowed by %s of the project %s", what, field, p.ID.Name),
	}
	if p.Origin != nil {
		f.Message += " at "
		f.Other = manifest.OriginFunc(func(manifest.Path) manifest.Position {
			return p.Origin.Locate(manifest.Keys("spec", field))
		})
	}
	return f
}

func (i *inspection) checkApplicationIn(p project) {
	home := cmp.Or(p.ID.Namespace, i.instance.Namespace)
	if own := cmp.Or(i.Namespace, home); own != home && !listsNamespace(p.SourceNamespaces, own) {
		i.add(i.Object, p.denial(manifest.Keys("metadata", "namespace"), "an Application in "+own, "sourceNamespaces"))
	}
	for at, repoURL := range i.RepoURLs() {
		if !p.allowsRepository(repoURL) {
			i.add(i.Object, p.denial(at, redact.URL(repoURL), "sourceRepos"))
		}
	}
	if !p.allowsDestination(i.cluster, i.Destination.Namespace) {
		i.add(i.Object, p.denial(manifest.Keys("spec", "destination"), i.place(i.Destination.Namespace), "destinations"))
	}
}

func (i *inspection) place(namespace string) string {
	cluster := cmp.Or(i.Destination.Name, redact.URL(i.Destination.Server))
	if namespace == "" {
		return "a destination without a namespace in " + cluster
	}
	return "the namespace " + namespace + " in " + cluster
}

// soundsClusterWide matches kinds such as ClusterIssuer, CiliumClusterwideNetworkPolicy and GatewayClass.
var soundsClusterWide = lazy.Regexp(`Cluster.|Class$`)

func (i *inspection) checkObjectsIn(p project) {
	heedsNames := i.instance.Release.AtLeast(3)
	for _, member := range i.Members {
		isNamespaced, isKnown := i.Target.IsNamespaced(member.Object)
		list := p.listAgainst(member.ID, isNamespaced, heedsNames)
		// Argo CD drops the namespace of a kind that has none. kustomize gives one to every kind that it does not know.
		mayPass := !isKnown && p.listAgainst(member.ID, false, heedsNames) == ""
		var f finding.Finding
		switch {
		case mayPass && (member.Ref().Namespace == "" || soundsClusterWide().MatchString(member.ID.Kind)):
			continue
		case list != "":
			f = p.denial(manifest.Keys("kind"), strings.TrimSuffix(member.ID.Kind+"."+member.ID.Group, "."), list)
		case member.ID.Namespace != "" && !p.allowsDestination(i.cluster, member.ID.Namespace):
			f = p.denial(manifest.Keys("metadata", "namespace"), i.place(member.ID.Namespace), "destinations")
		default:
			continue
		}
		if mayPass {
			f.Severity, f.Hint = finding.Warning, "the sync fails if this kind has namespaces, which only its CRD can tell"
		}
		i.add(member.Object, f)
	}
	// Argo CD needs the permission only where the namespace is missing.
	id := manifest.ID{Kind: "Namespace", Name: i.Destination.Namespace}
	isRendered := slices.ContainsFunc(i.Members, func(member *kinds.Member) bool { return member.ID == id })
	creates := slices.Index(i.policy.SyncOptions, "CreateNamespace=true")
	list := p.listAgainst(id, false, heedsNames)
	if list != "" && creates >= 0 && id.Name != "" && !isRendered && !i.Target.Has(id) {
		f := p.denial(syncOptionsPath().Index(creates), "creating the namespace "+id.Name, list)
		f.Severity, f.Hint = finding.Warning, "the sync fails unless the namespace is there already"
		i.add(i.Object, f)
	}
}

// checkProjectName warns of a project that Git does not have, if its name is a typo for one that exists.
func (i *inspection) checkProjectName() {
	names := []string{"default"}
	for _, p := range i.instance.projects {
		if p.ID.Name == i.Project {
			return
		} else if !i.instance.IsPartial {
			names = append(names, p.ID.Name)
		}
	}
	if meant := slices.IndexFunc(names, func(name string) bool { return isTypo(i.Project, name) }); meant >= 0 {
		i.add(i.Object, finding.Finding{
			Code: finding.NeverSynced, Path: manifest.Keys("spec", "project"), Hint: "did you mean " + names[meant] + "?",
			Message: "no app renders the project " + i.Project + ", and Argo CD does not sync without it",
		})
	}
}

// isTypo tells whether two names differ by case, by one letter, or by the order of their letters.
// Names such as team-a and team-b, or prod1 and prod2, are those of siblings.
func isTypo(written, known string) bool {
	stem := func(name string) string {
		words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-._0123456789", r) })
		return strings.Join(slices.DeleteFunc(words, func(word string) bool { return len(word) < 3 }), "")
	}
	letters := func(name string) string { return string(slices.Sorted(slices.Values([]rune(name)))) }
	distance := levenshtein.ComputeDistance(strings.ToLower(written), known)
	return stem(written) != stem(known) && (distance <= 1 || distance == 2 && letters(written) == letters(known))
}

package controller

import (
	"cmp"
	"encoding/base64"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// project is an AppProject, with what global projects and its own repositories and clusters add to it.
type project struct {
	*kinds.Member
	limits
	// isPartial tells that some of its limits are not known.
	isPartial bool
}

// limits is the part of an AppProject's spec that says what its apps may do.
type limits struct {
	SourceRepos, SourceNamespaces                          []string
	Destinations                                           []argocd.Destination
	PermitOnlyProjectScopedClusters                        bool
	ClusterResourceWhitelist, ClusterResourceBlacklist     []kindPattern
	NamespaceResourceWhitelist, NamespaceResourceBlacklist []kindPattern
}

type kindPattern struct{ Group, Kind, Name string }

func (in *Instance) readProjects(objects *kinds.Set) {
	var written []project
	for _, last := range objects.OfKind("argoproj.io", "AppProject") {
		for _, member := range append(slices.Clone(last.Shadows), last) {
			p := project{Member: member}
			if p.isPartial = argocd.Recode(member.Data["spec"], &p.limits) != nil; p.ID.Name == "default" {
				p.keepStockLists()
			}
			manifest.Walk(member.Data["spec"], func(_ manifest.Path, value any) {
				p.isPartial = p.isPartial || sops.IsStandIn(value)
			})
			written = append(written, p)
		}
	}
	in.projects = slices.Clone(written)
	for i := range in.projects {
		in.projects[i].inherit(in.Settings[argocd.GlobalProjects], written)
	}
	for _, member := range objects.All() {
		in.addScoped(member.Object)
	}
}

// keepStockLists is for the project that Argo CD makes itself, in which an apply leaves what it does not mention.
func (l *limits) keepStockLists() {
	if l.SourceRepos == nil {
		l.SourceRepos = []string{"*"}
	}
	if l.Destinations == nil {
		l.Destinations = []argocd.Destination{{Server: "*", Namespace: "*"}}
	}
	if l.ClusterResourceWhitelist == nil {
		l.ClusterResourceWhitelist = []kindPattern{{Group: "*", Kind: "*"}}
	}
}

// inherit adds the limits of each global project that selects this one.
func (p *project) inherit(setting string, all []project) {
	var globals []struct {
		ProjectName   string
		LabelSelector metav1.LabelSelector
	}
	var own labels.Set
	_ = yaml.Unmarshal([]byte(setting), &globals)                   // Argo CD passes over a broken setting too.
	_ = argocd.Recode(tree.Get(p.Data, "metadata", "labels"), &own) // Validation reports a broken label.
	for _, global := range globals {
		selector, err := metav1.LabelSelectorAsSelector(&global.LabelSelector)
		if err != nil || !selector.Matches(own) || global.ProjectName == p.ID.Name {
			continue
		}
		i := slices.IndexFunc(all, func(other project) bool { return other.ID.Name == global.ProjectName })
		if p.isPartial = p.isPartial || i < 0 || all[i].isPartial; p.isPartial {
			return
		}
		more := all[i]
		p.SourceRepos = slices.Concat(p.SourceRepos, more.SourceRepos)
		p.Destinations = slices.Concat(p.Destinations, more.Destinations)
		p.ClusterResourceWhitelist = slices.Concat(p.ClusterResourceWhitelist, more.ClusterResourceWhitelist)
		p.ClusterResourceBlacklist = slices.Concat(p.ClusterResourceBlacklist, more.ClusterResourceBlacklist)
		p.NamespaceResourceBlacklist = slices.Concat(p.NamespaceResourceBlacklist, more.NamespaceResourceBlacklist)
		// A list that is absent allows all, and an empty one nothing.
		p.NamespaceResourceWhitelist = append(slices.Clip(p.NamespaceResourceWhitelist), more.NamespaceResourceWhitelist...)
	}
}

// addScoped gives a project the repository whose Secret names it. The object may also be an ExternalSecret or a
// SealedSecret that makes one, for a repository or a cluster. What cannot be read in it may be anything.
func (in *Instance) addScoped(object manifest.Object) {
	if !strings.HasSuffix(object.Text("kind"), "Secret") {
		return
	}
	entries := map[string]string{}
	manifest.Walk(object.Data, func(at manifest.Path, value any) {
		text, isText := value.(string)
		if !isText || len(at) < 2 {
			return
		}
		key, within := at[len(at)-1].Key, at[len(at)-2].Key
		if within == "data" && len(at) == 2 {
			decoded, _ := base64.StdEncoding.DecodeString(text) // Validation reports a broken one.
			text = cmp.Or(string(decoded), "*")
		}
		switch {
		case key == "secretKey":
			entries[text] = cmp.Or(entries[text], "*")
		case within == "encryptedData" || strings.Contains(text, "{{") || sops.IsStandIn(text):
			entries[key] = "*"
		case within == "data" || within == "stringData" || key == "argocd.argoproj.io/secret-type":
			entries[key] = text
		}
	})
	for i := range in.projects {
		p := &in.projects[i]
		if entries["project"] != p.ID.Name && entries["project"] != "*" {
			continue
		}
		switch entries["argocd.argoproj.io/secret-type"] {
		case "repository":
			p.SourceRepos = append(slices.Clip(p.SourceRepos), cmp.Or(entries["url"], "*"))
		case "cluster":
			for namespace := range strings.SplitSeq(cmp.Or(entries["namespaces"], "*"), ",") {
				own := argocd.Destination{Server: cmp.Or(entries["server"], "*"), Namespace: strings.TrimSpace(namespace)}
				p.Destinations = append(slices.Clip(p.Destinations), own)
			}
		}
	}
}

func matches(pattern, text string, separators ...rune) bool {
	compiled, err := glob.Compile(pattern, separators...)
	return err == nil && compiled.Match(text)
}

// passes is matches for a pattern that a leading ! may turn round.
func passes(pattern, text string) bool {
	return matches(strings.TrimPrefix(pattern, "!"), text) != denies(pattern)
}

func (p project) allowsRepository(repoURL string) (allows bool) {
	for _, written := range p.SourceRepos {
		pattern := argocd.NormalURL(strings.TrimPrefix(written, "!"))
		matched := matches(pattern, argocd.NormalURL(repoURL), '/')
		if matched && denies(written) {
			return false
		}
		allows = allows || matched || pattern == "*" || denies(written)
	}
	return allows
}

// allowsDestination gives a cluster whose name or server is not known the benefit of the doubt.
func (p project) allowsDestination(cluster appset.Cluster, namespace string) bool {
	if p.PermitOnlyProjectScopedClusters && cluster.Labels == nil {
		// Its Secret is not in Git, and would add the destination.
		return true
	}
	if p.PermitOnlyProjectScopedClusters && cluster.Project != p.ID.Name && !sops.IsStandIn(cluster.Project) {
		return false
	}
	// What is not known may pass every pattern, or be so unlike all that it passes only the denials.
	for _, unknown := range []func(string) bool{func(pattern string) bool { return pattern != "" }, denies} {
		test := func(pattern, text string) bool {
			if text == "" {
				return unknown(pattern)
			}
			return passes(pattern, text)
		}
		if p.listsDestination(cluster, namespace, test) {
			return true
		}
	}
	return false
}

func denies(pattern string) bool { return strings.HasPrefix(pattern, "!") }

func (p project) listsDestination(cluster appset.Cluster, namespace string, test func(pattern, text string) bool) bool {
	isListed := false
	for _, entry := range p.Destinations {
		byName, byServer := test(entry.Name, cluster.Name), test(entry.Server, cluster.Server)
		byNamespace := passes(entry.Namespace, namespace)
		switch {
		case (byName || byServer) && byNamespace:
			isListed = true
		case !byName && denies(entry.Name), !byServer && denies(entry.Server) && byNamespace,
			!byNamespace && denies(entry.Namespace) && byServer:
			return false
		}
	}
	return isListed
}

// listAgainst names the list that forbids an object, or returns "".
func (p project) listAgainst(id manifest.ID, isNamespaced, heedsNames bool) string {
	lists := func(pattern kindPattern) bool {
		byGroup, _ := path.Match(pattern.Group, id.Group) // A malformed pattern matches nothing.
		byKind, _ := path.Match(pattern.Kind, id.Kind)
		byName, _ := path.Match(pattern.Name, id.Name)
		return byGroup && byKind && (byName || pattern.Name == "" || isNamespaced || !heedsNames)
	}
	switch {
	case isNamespaced && p.NamespaceResourceWhitelist != nil && !slices.ContainsFunc(p.NamespaceResourceWhitelist, lists):
		return "namespaceResourceWhitelist"
	case isNamespaced && slices.ContainsFunc(p.NamespaceResourceBlacklist, lists):
		return "namespaceResourceBlacklist"
	case !isNamespaced && !slices.ContainsFunc(p.ClusterResourceWhitelist, lists):
		return "clusterResourceWhitelist"
	case !isNamespaced && slices.ContainsFunc(p.ClusterResourceBlacklist, lists):
		return "clusterResourceBlacklist"
	}
	return ""
}

// listsNamespace takes a pattern between slashes for a regular expression. One that Go cannot read may match.
func listsNamespace(patterns []string, namespace string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if pattern = strings.TrimSpace(pattern); len(pattern) < 2 || pattern[0] != '/' || !strings.HasSuffix(pattern, "/") {
			return matches(pattern, namespace)
		}
		matched, err := regexp.MatchString(pattern[1:len(pattern)-1], namespace)
		return matched || err != nil
	})
}

package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/cloud"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/review/clusters"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
)

// Clouds are the cloud files of a run.
type Clouds struct {
	cloud.Bindings
	// IsPartial tells that the globs are for a whole repository, and the run for only a part of it.
	IsPartial bool

	// totals and unmatched wait for the report.
	totals    []report.Cloud
	unmatched []string
}

// checkCloud compares each cluster with its cloud file.
func (r *run) checkCloud() {
	if len(r.Clouds.Bindings) == 0 {
		return
	}
	pairs := clusters.Pairs(r.Review)
	if !r.Clouds.IsPartial {
		r.Clouds.unmatched = clusters.Unmatched(r.Clouds.Bindings, pairs)
	}
	var unbound []string
	byProject := map[*cloud.Project][]clusters.Pair{}
	for _, pair := range pairs {
		switch project := r.Clouds.For(pair.Names()); {
		case pair.After == nil || pair.After.IsElsewhere():
		case project != nil:
			byProject[project] = append(byProject[project], pair)
		case slices.Contains(r.selected, pair.App):
			unbound = append(unbound, clusters.Shown(pair.After.ID.Name))
		}
	}
	for _, binding := range r.Clouds.Bindings {
		if own := byProject[binding.Project]; own != nil {
			r.Clouds.totals = append(r.Clouds.totals, r.checkProject(binding.Project, own))
			delete(byProject, binding.Project)
		}
	}
	if unbound != nil {
		r.footnotes = append(r.footnotes, report.WithoutCloud(unbound))
	}
}

// checkProject warns of what the clusters of one project name, and of the quota that they need together.
func (r *run) checkProject(project *cloud.Project, pairs []clusters.Pair) report.Cloud {
	total := report.Cloud{
		File: project.Name, Project: project.Project.Name, Taken: project.Taken, Age: time.Since(project.Taken),
		IsCompared: r.Base != nil,
	}
	var needs []cloud.Need
	for _, pair := range pairs {
		total.Clusters = append(total.Clusters, clusters.Shown(pair.After.ID.Name))
		for _, fault := range project.Faults(pair.Change) {
			// A class's template may come from another app, and differs for each cluster that patches it.
			if pair.After.HasTopology() || !r.isSelected(fault.App) {
				fault.App = pair.App.Name
			}
			r.warnOnce(fault)
		}
		if r.Base != nil {
			needs = append(needs, project.Needs(pair.Change)...)
		}
	}
	for _, a := range r.selected {
		holdsCluster := slices.ContainsFunc(pairs, func(pair clusters.Pair) bool { return pair.App == a })
		if a.IsTouched && a.NotCompared != "" && (holdsCluster || r.Clouds.For(clusters.NamesOf(a)) == project) {
			project.Skip("the change to " + a.Name)
		}
	}
	total.Needs = sum(project, needs)
	r.warnOfQuota(total, needs)
	for _, what := range project.Unchecked {
		total.Unchecked = append(total.Unchecked, clusters.Shown(what))
	}
	return total
}

func (r *run) isSelected(name string) bool {
	return slices.ContainsFunc(r.selected, func(a *review.App) bool { return a.Name == name })
}

// warnOnce adds a finding to its app. Groups may share a template, whose fault is new if it is new for one of them.
func (r *run) warnOnce(f finding.Finding) {
	a := r.Apps[slices.IndexFunc(r.Apps, func(a *review.App) bool { return a.Name == f.App })]
	for i, other := range a.Findings {
		if fingerprintOf(other) == fingerprintOf(f) {
			a.Findings[i].Existing = other.Existing && f.Existing
			return
		}
	}
	a.Warn(f)
}

func sum(project *cloud.Project, needs []cloud.Need) (sums []report.Need) {
	for _, need := range needs {
		i := slices.IndexFunc(sums, func(sum report.Need) bool { return sum.Resource == need.Resource })
		if i < 0 {
			i, sums = len(sums), append(sums, report.Need{Resource: need.Resource})
			if free, isLimited := project.Free(need.Resource); isLimited {
				sums[i].Free = &free
			}
		}
		sums[i].Least += need.Least
		sums[i].Most += need.Most
	}
	slices.SortFunc(sums, func(a, b report.Need) int { return cloudfile.CompareResources(a.Resource, b.Resource) })
	return sums
}

// warnOfQuota gives one finding for a project, on the selected object that needs the most of what is short.
func (r *run) warnOfQuota(total report.Cloud, needs []cloud.Need) {
	slices.SortStableFunc(needs, func(a, b cloud.Need) int { return cmp.Compare(b.Most, a.Most) })
	for _, short := range lists.Filter(total.Needs, report.Need.IsShort) {
		parts := lists.Filter(needs, func(need cloud.Need) bool { return need.Resource == short.Resource })
		for _, part := range parts {
			if r.isSelected(part.Member.App) {
				r.warnOnce(part.Member.Attach(finding.Finding{
					Code: finding.CloudQuota, Refusal: finding.Never, Path: part.Count,
					Message: total.Shortfall(len(parts) - 1),
					Hint:    "the provider never retries a machine that OpenStack has refused",
				}))
				return
			}
		}
	}
}

// reportCloud adds the totals of each cloud, and the findings that belong to no app.
func (r *run) reportCloud(all *report.Report) {
	all.Clouds = r.Clouds.totals
	all.Unread = slices.DeleteFunc(all.Unread, func(name string) bool {
		return slices.ContainsFunc(r.Clouds.Bindings, func(b cloud.Binding) bool { return b.Project.Name == name })
	})
	var findings []finding.Finding
	for _, glob := range r.Clouds.unmatched {
		findings = append(findings, finding.Finding{
			Severity: finding.Warning, Code: finding.CloudReference,
			Message: fmt.Sprintf("--cloud: %q matches no cluster of the apps that were rendered", glob),
			Hint:    "`cmp clusters` lists the names of the clusters and of their apps",
		})
	}
	rules := r.rulesOf(&snapshot.App{Render: &snapshot.Render{}})
	findings, ignored := finding.Ignore(findings, rules.Ignore, rules.Levels)
	findings, failed := finding.ApplyLevels(findings, rules.Levels)
	all.Findings, all.Ignored, all.Failed = append(all.Findings, findings...), all.Ignored+ignored, all.Failed || failed
}

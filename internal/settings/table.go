// Package settings holds the one table of an app's settings, and that of the operator's. The flags, the
// parameters, the announcements, plugin.yaml and docs/settings.md all come from them.
package settings

import (
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// The settings that other code knows. The first two show an app's current values in Argo CD's UI.
const (
	helmParameters  = "helm-parameters"
	yttValues       = "ytt-values"
	helmValuesFiles = "helm-values-files"
	ignoreName      = "ignore"
)

var table = []setting{
	choice("renderer", "What follows ytt. By default the directory's own files decide.",
		[]string{"auto", "helm", "kustomize", "ytt"}, "auto",
		func(a *render.Settings, v string) { a.Renderer = detect.Renderer(v) }),
	list("ytt-files", "More files or directories for ytt, such as a shared library.", checkPath,
		func(a *render.Settings) *[]string { return &a.YttFiles }),
	list("ytt-values-files", "Plain YAML files of ytt data values. Later ones win.", checkPath,
		func(a *render.Settings) *[]string { return &a.YttValuesFiles }),
	text(yttValues, "YAML", "ytt data values. They win over the files, and lose to plugin.env.",
		func(a *render.Settings) *string { return &a.YttValues }),
	text("helm-release-name", "string", "The release's name. "+
		"By default HELM_RELEASE_NAME from plugin.env, else the app's name without its namespace.",
		func(a *render.Settings) *string { return &a.HelmReleaseName }),
	list(helmValuesFiles, "Helm values files, globs or URLs. Later ones win.", checkPath,
		func(a *render.Settings) *[]string { return &a.HelmValuesFiles }),
	text("helm-values", "YAML", "Helm values. They win over the files.",
		func(a *render.Settings) *string { return &a.HelmValues }),
	pairs(helmParameters, "Helm values as for --set. They win over helm-values.",
		func(a *render.Settings) *map[string]string { return &a.HelmParameters }),
	pairs("helm-string-parameters", "Helm values as for --set-string. They win over all others.",
		func(a *render.Settings) *map[string]string { return &a.HelmStringParameters }),
	toggle("helm-ignore-missing-values-files", "Pass over a values file that does not exist.",
		func(a *render.Settings) *bool { return &a.HelmIgnoreMissingValuesFiles }),
	toggle("helm-skip-crds", "Leave out the chart's crds/ directory.",
		func(a *render.Settings) *bool { return &a.HelmSkipCRDs }),
	toggle("helm-skip-tests", "Leave out the chart's test hooks.",
		func(a *render.Settings) *bool { return &a.HelmSkipTests }),
	choice("kustomize-load-restrictor", "Where a kustomization's files may lie: below it, or anywhere in the repository.",
		[]string{"root", "repo"}, "root", func(a *render.Settings, v string) { a.KustomizeLoadFromRepo = v == "repo" }),
	choice("validation", "What findings do. strict fails on warnings too. By default CMP_VALIDATION, else enforce.",
		[]string{"strict", "enforce", "warn", "off"}, "",
		func(a *render.Settings, v string) { a.Validation = finding.Level(v) }),
	list(ignoreName, "Warnings to silence, as CODE or CODE:GLOB. The glob matches the file or the app.", checkRule,
		func(a *render.Settings) *[]string { return &a.Ignore }),
	list("schemas", "Files, directories or URLs of CRDs and JSON Schemas.", checkPath,
		func(a *render.Settings) *[]string { return &a.Schemas }),
	toggle("allow-empty", "Let a render give no objects, which makes Argo CD prune the whole app.",
		func(a *render.Settings) *bool { return &a.AllowEmpty }),
}

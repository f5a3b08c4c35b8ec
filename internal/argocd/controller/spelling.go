package controller

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// syncOptions holds the values that each option may have, whether Argo CD reads them or they only state a default.
func syncOptions() map[string][]string {
	either := []string{"true", "false"}
	return map[string][]string{
		"ApplyOutOfSyncOnly": either, "ClientSideApplyMigration": either, "CreateNamespace": either,
		"FailOnSharedResource": either, "Force": either, "PruneLast": either, "Replace": either,
		"RespectIgnoreDifferences": either, "ServerSideApply": either, "SkipDryRunOnMissingResource": either,
		"Validate": either, "Prune": {"true", "false", "confirm"}, "Delete": {"true", "false", "confirm"},
		"PrunePropagationPolicy": {"foreground", "background", "orphan"},
	}
}

func syncOptionsPath() manifest.Path { return manifest.Keys("spec", "syncPolicy", "syncOptions") }

// checkSpelling finds the options and annotations that Argo CD passes over without a word.
func (i *inspection) checkSpelling() {
	for index, item := range tree.List(i.Object.Data, "spec", "syncPolicy", "syncOptions") {
		option, at := tree.Text(item), syncOptionsPath().Index(index)
		i.checkOption(i.Object, at, option)
		name, value, _ := strings.Cut(option, "=")
		if !i.policy.Heeds(name) && value != "true" && !i.instance.Release.AtLeast(4) {
			i.add(i.Object, finding.Finding{
				Code: finding.IgnoredOption, Path: at,
				Message: option + " has no effect in an Application before Argo CD 3.4",
				Hint:    "put it into each object's annotation " + apply.OptionsAnnotation,
			})
		}
	}
	for _, object := range i.Objects {
		for _, key := range slices.Sorted(maps.Keys(tree.Map(object.Data, "metadata", "annotations"))) {
			if strings.Contains(key, "argoproj") {
				i.checkAnnotation(object, key)
			}
		}
	}
}

// checkOption passes an option that is close to none that we know, since a later Argo CD may have it.
func (i *inspection) checkOption(object manifest.Object, at manifest.Path, option string) {
	known := syncOptions()
	name, value, _ := strings.Cut(option, "=")
	meant := name
	if known[name] == nil {
		meant = suggest.Nearest(strings.TrimSpace(name), slices.Sorted(maps.Keys(known)))
	}
	hint := "did you mean " + meant + "=" + value + "?"
	switch {
	case meant == "" || meant == name && slices.Contains(known[name], value):
		return
	case meant == "Prune" && value == "true":
		hint = "pruning is turned on by spec.syncPolicy.automated.prune"
	case !slices.Contains(known[meant], value):
		hint = "write " + meant + "=" + strings.Join(known[meant], " or ")
	}
	message := fmt.Sprintf("Argo CD ignores the sync option %q", option)
	i.add(object, finding.Finding{Code: finding.IgnoredOption, Path: at, Message: message, Hint: hint})
}

func (i *inspection) checkAnnotation(object manifest.Object, key string) {
	at, text := manifest.Keys("metadata", "annotations", key), object.Text("metadata", "annotations", key)
	ignored := func(what, hint string) {
		f := finding.Finding{Code: finding.IgnoredOption, Path: at, Message: "Argo CD ignores " + what, Hint: hint}
		if key == apply.HookAnnotation && apply.Skipped(object) {
			f.Code, f.Message = finding.NeverSynced, f.Message+", and never applies the object"
		}
		i.add(object, f)
	}
	requireWords := func(noun string, words ...string) {
		for _, word := range apply.AnnotationList(object, key) {
			if !slices.Contains(words, word) {
				hint := cmp.Or(suggest.Hint(word, words), "it has "+strings.Join(words, ", "))
				ignored(fmt.Sprintf("the %s %q", noun, word), hint)
			}
		}
	}
	switch key {
	case apply.OptionsAnnotation:
		for _, option := range apply.AnnotationList(object, key) {
			i.checkOption(object, at, option)
		}
	case apply.HookAnnotation:
		requireWords("hook", "PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PreDelete", "PostDelete")
		if slices.Contains(apply.AnnotationList(object, key), "PreDelete") && !i.instance.Release.AtLeast(3) {
			ignored("the hook PreDelete", "it came with Argo CD 3.3")
		}
	case apply.DeletePolicyAnnotation:
		requireWords("delete policy", "BeforeHookCreation", "HookSucceeded", "HookFailed")
	case apply.WaveAnnotation:
		if _, err := strconv.Atoi(text); err != nil && text != "" {
			ignored(fmt.Sprintf("the wave %q", text), "write a whole number")
		}
	default:
		known := []string{apply.OptionsAnnotation, apply.HookAnnotation, apply.DeletePolicyAnnotation, apply.WaveAnnotation}
		if meant := suggest.Nearest(key, known); meant != "" {
			ignored("the annotation "+key, "did you mean "+meant+"?")
		}
	}
}

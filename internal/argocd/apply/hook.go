package apply

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	argoHook = "argocd.argoproj.io/hook"
	helmHook = "helm.sh/hook"
)

// IsHook tells whether the object is marked as a hook, of Argo CD's or of Helm's.
func IsHook(object manifest.Object) bool {
	// Argo CD syncs a crd-install hook as an ordinary object.
	return hasAnnotation(object, argoHook) ||
		hasAnnotation(object, helmHook) && object.Text("metadata", "annotations", helmHook) != "crd-install"
}

// Skipped tells whether Argo CD never sends the object to the cluster. That is so for a Skip hook, and for a hook
// of no phase that Argo CD runs, such as a Helm test.
func Skipped(object manifest.Object) bool {
	return IsHook(object) && !runsInSync(object) && !runsOnDeletion(object)
}

// OnlyOnDeletion tells whether the object is a hook that no sync applies, but the deletion of its Application does.
func OnlyOnDeletion(object manifest.Object) bool {
	return runsOnDeletion(object) && !runsInSync(object)
}

func runsInSync(hook manifest.Object) bool {
	if listsAny(hook, argoHook, "PreSync", "Sync", "PostSync", "SyncFail") {
		return true
	}
	// Argo CD's annotation wins over Helm's.
	return !listsAny(hook, argoHook, "Skip", "PreDelete", "PostDelete") &&
		listsAny(hook, helmHook, "pre-install", "pre-upgrade", "post-install", "post-upgrade")
}

func runsOnDeletion(hook manifest.Object) bool {
	return listsAny(hook, argoHook, "PreDelete", "PostDelete") || listsAny(hook, helmHook, "pre-delete", "post-delete")
}

// deletedBetweenSyncs tells whether a hook that has succeeded is gone when the next sync applies it.
// Without a delete policy, it is deleted just before.
func deletedBetweenSyncs(hook manifest.Object) bool {
	const argoPolicy, helmPolicy = "argocd.argoproj.io/hook-delete-policy", "helm.sh/hook-delete-policy"
	if listsAny(hook, argoPolicy, "BeforeHookCreation", "HookSucceeded") ||
		listsAny(hook, helmPolicy, "before-hook-creation", "hook-succeeded") {
		return true
	}
	return !listsAny(hook, argoPolicy, "HookFailed") && !listsAny(hook, helmPolicy, "hook-failed")
}

func hasAnnotation(object manifest.Object, key string) bool {
	_, found := manifest.Keys("metadata", "annotations", key).Get(object.Data)
	return found
}

func listsAny(object manifest.Object, key string, words ...string) bool {
	return slices.ContainsFunc(annotationList(object, key), func(item string) bool { return slices.Contains(words, item) })
}

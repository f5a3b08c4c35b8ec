package apply

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// The annotations that make an object a hook of Argo CD's, and that say when it is deleted.
const (
	HookAnnotation         = "argocd.argoproj.io/hook"
	DeletePolicyAnnotation = "argocd.argoproj.io/hook-delete-policy"
)

const (
	helmHook         = "helm.sh/hook"
	helmDeletePolicy = "helm.sh/hook-delete-policy"
)

// IsHook tells whether the object is marked as a hook, of Argo CD's or of Helm's.
func IsHook(object manifest.Object) bool {
	// Argo CD syncs a crd-install hook as an ordinary object.
	return hasAnnotation(object, HookAnnotation) ||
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

func runsInSync(hook manifest.Object) bool { return len(phasesOf(hook)) > 0 }

func runsOnDeletion(hook manifest.Object) bool {
	return listsAny(hook, HookAnnotation, "PreDelete", "PostDelete") ||
		listsAny(hook, helmHook, "pre-delete", "post-delete")
}

// Stays tells whether a sync that succeeds leaves the object in the cluster.
func Stays(object manifest.Object) bool {
	return !IsHook(object) || runsInSync(object) &&
		!listsAny(object, DeletePolicyAnnotation, "HookSucceeded") && !listsAny(object, helmDeletePolicy, "hook-succeeded")
}

// deletedBetweenSyncs tells whether a hook that has succeeded is gone when the next sync applies it.
// Without a delete policy, it is deleted just before.
func deletedBetweenSyncs(hook manifest.Object) bool {
	if listsAny(hook, DeletePolicyAnnotation, "BeforeHookCreation", "HookSucceeded") ||
		listsAny(hook, helmDeletePolicy, "before-hook-creation", "hook-succeeded") {
		return true
	}
	return !DeletedOnFailure(hook)
}

// DeletedOnFailure tells whether a sync that fails deletes the hook, whichever of its objects is at fault.
func DeletedOnFailure(hook manifest.Object) bool {
	return listsAny(hook, DeletePolicyAnnotation, "HookFailed") || listsAny(hook, helmDeletePolicy, "hook-failed")
}

func hasAnnotation(object manifest.Object, key string) bool {
	_, found := manifest.Keys("metadata", "annotations", key).Get(object.Data)
	return found
}

func listsAny(object manifest.Object, key string, words ...string) bool {
	return slices.ContainsFunc(AnnotationList(object, key), func(item string) bool { return slices.Contains(words, item) })
}

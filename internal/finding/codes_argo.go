package finding

// The codes for what Argo CD itself refuses, or never syncs.
const (
	IgnoredOption Code = "ignored-option"
	NeverSynced   Code = "never-synced"
	ProjectDenied Code = "project-denied"
	SyncOrder     Code = "sync-order"
	SyncRefused   Code = "sync-refused"
)

func argoCodes() []Entry {
	return []Entry{
		{ProjectDenied, Error, "Forbidden by the project",
			"The Application's AppProject does not allow the repository, the destination, the namespace or the kind.",
			"Allow it in the project's field that the message names, or move the Application to another project."},
		{SyncRefused, Error, "Refused by Argo CD",
			"Argo CD does not sync the app: its destination is invalid, an object has no name or no namespace, " +
				"or a link leads out of the repository. It is a warning where that depends on what Git does not show.",
			"Fix what the message names."},
		{NeverSynced, Warning, "Never synced",
			"Argo CD passes over the object, since its kind is excluded or its hook is misspelt; or over the app, " +
				"since its project or cluster is misspelt.",
			"Fix the spelling, or take the kind out of `resource.exclusions` in `argocd-cm`."},
		{IgnoredOption, Warning, "Ignored option",
			"Argo CD ignores a sync option, a wave or an annotation that is misspelt or newer than its release, " +
				"or a CRD's late wave.",
			"Fix the spelling. Names and values are case-sensitive."},
		{SyncOrder, Warning, "Needed before it is applied",
			"A pod needs what the same app applies only in a later phase or wave, so a first sync never ends.",
			"Give what is needed an earlier `argocd.argoproj.io/sync-wave`, or make it a hook of the same phase."},
	}
}

package finding

import (
	"slices"
	"strings"
)

// Entry explains a code, in the manual's table and in SARIF's rules.
type Entry struct {
	Code Code
	// Severity is the usual one. That of a finding also depends on what the sync would do.
	Severity Severity
	// Title is a few words, Means is one or two sentences, and Help says what to do.
	Title, Means, Help string
}

// Table returns an entry for each code.
func Table() []Entry {
	return slices.Concat(objectCodes(), reviewCodes(), argoCodes(), ruleCodes(), cloudCodes(), webhookCodes())
}

// Entry returns the code's entry in the [Table].
func (c Code) Entry() (Entry, bool) {
	for _, entry := range Table() {
		if entry.Code == c {
			return entry, true
		}
	}
	return Entry{}, false
}

// objectCodes are those that any command can give.
func objectCodes() []Entry {
	return []Entry{
		{UnknownField, Error, "Unknown field",
			"The kind has no such field. The cluster drops it in silence, or refuses it under server-side apply.",
			"Fix its spelling or its indentation. `cmp explain KIND` lists the fields."},
		{MissingField, Error, "Missing field", "A required field is absent or null.",
			"Give the field a value. If a template writes it, check that its value arrives, with `cmp why`."},
		{WrongType, Error, "Wrong type",
			"The value has another type than its field, such as a bare `on` or `8080` where a string is wanted.",
			"Quote a number or a boolean that is meant as text, and check the indentation of a map or a list."},
		{UnsupportedValue, Error, "Unsupported value", "The value is none of those that the field allows.",
			"Use one of the values that the message lists."},
		{InvalidValue, Error, "Invalid value", "The value breaks a pattern, a format, a limit or another rule of its kind.",
			"Change it to fit the rule that the message gives. `cmp explain KIND.FIELD` shows a schema's rules."},
		{DuplicateItem, Error, "Repeated list item", "A list that is a set, or whose items have a key, has an item twice.",
			"Remove one of the two, or give it another key."},
		{RuleFailed, Error, "CRD rule failed", "A CEL rule of the kind's CRD refuses the object.",
			"Change the object as the rule's message says."},
		{UnquotedScalar, Warning, "Bare on, off, yes or no",
			"A sync plugin's spec has a bare `on`, `off`, `yes` or `no`, which only kustomize reads as a string.",
			"Put it in quotes, or write true or false."},
		{RepeatedKey, Warning, "Repeated key",
			"A map gives a key twice, and the first value is lost. It is an error if a forgotten `---` loses an object.",
			"Merge the two, or remove one."},
		{InvalidMetadata, Error, "Invalid metadata",
			"No cluster takes this name, namespace, label, annotation, finalizer or owner. " +
				"Or an annotation is null, or the object is too large for client-side apply.",
			"Change it to fit the rule that the message gives."},
		{UnknownVersion, Error, "Unknown API version",
			"The kind is known, but not at this version. It is a warning if the cluster serves that version.",
			"Use a version that the message lists, or a newer CRD."},
		{APINotServed, Error, "API not served",
			"The cluster's version lacks the API, or the document is one for kapp, kbld, vendir or imgpkg. " +
				"It is a warning if only the cluster's list of APIs lacks the kind.",
			"Use a version that the cluster serves, or install the kind's CRD first."},
		{RenderFailed, Error, "Render failed", "An app did not render, or a file could not be read. No level excuses it.",
			"Fix what the message names. `cmp generate --verbose` shows more."},
		{UnknownKind, Warning, "Unknown kind", "The kind has no schema, but its name or group is close to one that has.",
			"Fix the spelling, or supply the kind's CRD with --schemas."},
		{DuplicateObject, Warning, "Repeated object", "Two objects have the same group, kind, namespace and name.",
			"Remove or rename one. Argo CD applies only the last."},
		{InvalidAnnotation, Warning, "Invalid annotation",
			"`cmp-ytt/validation` is neither `warn` nor `off`, or `Force=true` meets server-side apply.",
			"Change the annotation as the message says, or remove it."},
		{SchemaDrift, Warning, "Mistake in a spec schema",
			"A sync plugin's spec schema lacks `cloudCredentialsRef`, or a spec schema has a misspelt keyword.",
			"Change the schema as the message says."},
		{UnusedFile, Warning, "Unused file",
			"Nothing reads a file that lies beside a kustomization, or beside an app's values files. " +
				"Or a spec schema is not named `KIND.schema.json`.",
			"List it under resources, rename it, or delete it."},
		{RendererWarning, Warning, "Warning from Helm or kustomize",
			"Helm or kustomize logged a warning, or Helm left out an object with an unknown hook.",
			"Read the message: it often tells of a value or an object that was dropped."},
	}
}

// reviewCodes are those that only check and plan give.
func reviewCodes() []Entry {
	return []Entry{
		{ImmutableField, Error, "Field cannot change", "The cluster would refuse this update, and that blocks the sync.",
			"Undo the change, or replace the object with one of another name."},
		{CheckIncomplete, Warning, "Not fully checked", "An app was skipped, or some of its checks could not run.",
			"Supply what the message says is lacking, or review the app in another way."},
		{DanglingReference, Warning, "Dangling reference",
			"A field names an object that no app renders for this cluster, or that this change removes.",
			"Fix the name, or keep the object."},
		{NetworkOverlap, Warning, "Networks overlap", "Two of a cluster's pod, service and node networks share addresses.",
			"Give each network a range of its own."},
		{VersionSkew, Warning, "Kubernetes versions too far apart",
			"Workers are ahead of their control plane or far behind it, or an image has another version. Or it is a downgrade.",
			"Upgrade the control plane first, one minor version at a time, and keep the workers close."},
		{SharedObject, Warning, "Object in two apps",
			"Two apps that are bound for one cluster render the same object, and would overwrite each other.",
			"Leave the object to one of them."},
		{PrunedObject, Warning, "Costly object would be deleted",
			"The object is no longer rendered, and deleting it destroys a cluster, machines, data or other apps.",
			"If it should stay, give it Prune=false or Delete=false in an earlier change."},
		{UnstableOutput, Warning, "Output changes by itself",
			"A field differs between two renders, so Argo CD would always find the app out of sync.",
			"Give a fixed value in place of the random one or the time."},
		{UnusedValue, Warning, "Unused value", "No output depends on a value that was supplied.",
			"Fix its key, or delete it. `cmp why KEY` tells what overrides it or switches it off."},
		{UnusedPatch, Warning, "Unused patch", "A kustomize patch, image or replica entry matches no object.",
			"Fix its target, or delete it."},
		{InertMarkup, Warning, "Markup that is never evaluated", "This looks like ytt markup, but ytt will not evaluate it.",
			"Fix the marker, or move the markup into a file that ytt reads."},
		{SuspiciousValue, Warning, "Suspicious value",
			"A field holds what a template writes by accident, such as `<no value>` or a number in exponent form.",
			"Supply the missing value, or quote the number where it is set."},
		{StrayTag, Warning, "Text taken for a YAML tag",
			"A value starts with an unquoted `!`, as in `operator: !=`. YAML takes that word for a tag, and drops it.",
			"Put the value in quotes."},
		{RendererDifference, Warning, "Differs from Argo CD's kustomize",
			"The linked kustomize gives other objects here than the releases that Argo CD ships.",
			"Rewrite the kustomization as the message says, so that both give the same."},
	}
}

func webhookCodes() []Entry {
	var entries []Entry
	for _, code := range []Code{
		WebhookClusterClass, WebhookClusterNetwork, WebhookHealthCheck, WebhookKubeadmConfig, WebhookMetadata, WebhookName,
		WebhookNodePool, WebhookProviderID, WebhookQuota, WebhookReference, WebhookReplicas, WebhookRollout,
		WebhookSecurityGroupRemote, WebhookSelector, WebhookTaint, WebhookTLS, WebhookTopology, WebhookVersion,
	} {
		subject := strings.ReplaceAll(strings.TrimPrefix(string(code), "webhook-"), "-", " ")
		entries = append(entries, Entry{code, Error, "Refused by a webhook: " + subject,
			"The object fits its schema, but the admission webhook of its kind would refuse it.",
			"Change the field as the message says. Otherwise the sync fails on this object."})
	}
	return entries
}

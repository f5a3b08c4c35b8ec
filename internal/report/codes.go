package report

import "strings"

const docsAddress = "https://github.com/argocdcmp/argocd-cmp/blob/main/docs/"

// codeInfo explains a finding's code to someone who meets it in a list of alerts.
type codeInfo struct {
	// title is a few words, means a sentence, and help says what to do.
	title, means, help string
	// page is the page of docs/ that has more.
	page string
}

// describeCode returns false for a code that has no entry. All codes that start with "webhook-" share one.
func describeCode(code string) (codeInfo, bool) {
	if subject, found := strings.CutPrefix(code, "webhook-"); found {
		return codeInfo{
			"Refused by a webhook: " + strings.ReplaceAll(subject, "-", " "),
			"The object fits its schema, but the admission webhook of its kind would refuse it.",
			"Change the field as the message says. Otherwise the sync fails on this object.",
			"admission.md",
		}, true
	}
	byPage := map[string]map[string][3]string{"validation.md": objectCodes(), "check.md": reviewCodes()}
	for page, codes := range byPage {
		if texts, found := codes[code]; found {
			return codeInfo{texts[0], texts[1], texts[2], page}, true
		}
	}
	return codeInfo{}, false
}

// objectCodes are those that any command can give.
func objectCodes() map[string][3]string {
	return map[string][3]string{
		"api-not-served": {"API not served",
			"The cluster's version or its list of APIs lacks this kind at this version.",
			"Use a version that the cluster serves, or install the kind's CRD first."},
		"duplicate-item": {"Repeated list item",
			"A list that is a set, or whose items have a key, holds an item twice.",
			"Remove one of the two, or give it another key."},
		"duplicate-object": {"Repeated object",
			"An app renders two objects with the same group, kind, namespace and name.",
			"Remove or rename one. Argo CD applies only the last."},
		"invalid-annotation": {"Invalid validation annotation",
			"The annotation cmp-ytt/validation is neither warn nor off.",
			"Give it one of those values, or remove it."},
		"invalid-metadata": {"Invalid metadata",
			"No cluster takes this name, namespace, label, annotation, finalizer or owner.",
			"Change it to fit the rule that the message gives."},
		"invalid-value": {"Invalid value",
			"The value breaks a pattern, a format, a limit or another rule of its kind.",
			"Change it to fit the rule that the message gives. `cmp explain KIND.FIELD` shows a schema's rules."},
		"missing-field": {"Missing field",
			"A required field is absent or null.",
			"Give the field a value. If a template writes it, check that its value arrives, with `cmp why`."},
		"render-failed": {"Render failed",
			"The app did not render, or a file could not be read, so none of its objects was checked.",
			"Mend what the message names. `cmp generate --verbose` shows more."},
		"renderer-warning": {"Warning from Helm or kustomize",
			"Helm or kustomize logged a warning, or Helm left out an object with an unknown hook.",
			"Read the message: it often tells of a value or an object that was dropped."},
		"repeated-key": {"Repeated key",
			"A map gives a key twice, so the first value is lost.",
			"Merge the two, or remove one."},
		"rule-failed": {"CRD rule failed",
			"A CEL rule of the kind's CRD refuses the object.",
			"Change the object as the rule's message says."},
		"schema-drift": {"Spec schema lacks the credentials",
			"A sync plugin's spec schema lacks cloudCredentialsRef, which its CRD requires.",
			"Add the field to the schema."},
		"unknown-field": {"Unknown field",
			"The kind has no such field. The cluster drops it in silence, or refuses it under server-side apply.",
			"Mend its spelling or its indentation. `cmp explain KIND` lists the fields."},
		"unknown-kind": {"Unknown kind",
			"There is no schema for the kind, but its name or group is close to one that has.",
			"Mend the spelling, or supply the kind's CRD with --schemas."},
		"unknown-version": {"Unknown API version",
			"The kind is known, but not at this version.",
			"Use a version that the message lists, or supply a newer CRD with --schemas."},
		"unquoted-scalar": {"Bare on, off, yes or no",
			"Only kustomize reads this word as a string. To other tools it is a boolean.",
			"Put it in quotes, or write true or false."},
		"unsupported-value": {"Unsupported value",
			"The value is none of those that the field allows.",
			"Use one of the values that the message lists."},
		"wrong-type": {"Wrong type",
			"The value has another type than its field, such as a number where a string is wanted.",
			"Quote a number or a boolean that is meant as text, and check the indentation of a map or a list."},
	}
}

// reviewCodes are those that only check and plan give.
func reviewCodes() map[string][3]string {
	return map[string][3]string{
		"check-incomplete": {"Not fully checked",
			"An app was skipped, or some of its checks could not run.",
			"Supply what the message says is lacking, or review the app in another way."},
		"dangling-reference": {"Dangling reference",
			"A field names an object that no app renders for this cluster, or that this change removes.",
			"Mend the name, or keep the object."},
		"immutable-field": {"Field cannot change",
			"The cluster would refuse this update, and that blocks the sync.",
			"Undo the change, or replace the object with one of another name."},
		"inert-markup": {"Markup that is never evaluated",
			"This looks like ytt markup, but ytt will not evaluate it.",
			"Mend the marker, or move the markup into a file that ytt reads."},
		"network-overlap": {"Networks overlap",
			"Two of a cluster's pod, service and node networks share addresses.",
			"Give each network a range of its own."},
		"pruned-object": {"Costly object would be deleted",
			"The object is no longer rendered, and deleting it destroys a cluster, machines, data or other apps.",
			"If it should stay, give it Prune=false or Delete=false in an earlier change. See `cmp plan`."},
		"renderer-difference": {"Differs from Argo CD's kustomize",
			"The linked kustomize gives other objects here than the releases that Argo CD ships.",
			"Rewrite the kustomization as the message says, so that both give the same."},
		"shared-object": {"Object in two apps",
			"Two apps that are bound for one cluster render the same object, and would overwrite each other.",
			"Leave the object to one of them."},
		"suspicious-value": {"Suspicious value",
			"A field holds what a template writes by accident, such as <no value> or a number in exponent form.",
			"Supply the missing value, or quote the number where it is set."},
		"unstable-output": {"Output changes by itself",
			"A field differs between two renders, so Argo CD would always find the app out of sync.",
			"Give a fixed value in place of the random one or the time."},
		"unused-file": {"Unused file",
			"Nothing reads this manifest, though it lies beside a kustomization.",
			"List it under resources, or delete it."},
		"unused-patch": {"Unused patch",
			"A kustomize patch, image or replica entry matches no object.",
			"Mend its target, or delete it."},
		"unused-value": {"Unused value",
			"No output depends on this value.",
			"Mend its key, or delete it. `cmp why KEY` tells what overrides it or switches it off."},
		"version-skew": {"Kubernetes versions too far apart",
			"Workers are newer than their control plane, or too far behind it.",
			"Upgrade the control plane first, one minor version at a time, and keep the workers close to it."},
	}
}

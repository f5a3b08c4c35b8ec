package kubernetes

import (
	"cmp"
	"reflect"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// reword turns one of the server's errors into a fault of ours, at the place where the author wrote the field.
func reword(err *field.Error, object manifest.Object) finding.Finding {
	fault := finding.Finding{Code: finding.InvalidValue, Path: pathOf(err, object), Refusal: finding.AsNew}
	detail := explanation(err, object)
	switch err.Type {
	case field.ErrorTypeRequired:
		fault.Code, fault.Message, fault.Hint = finding.MissingField, "required field is missing", detail
		if tree.At(object.Data, fault.Path) != nil {
			fault.Message, fault.Hint = cmp.Or(detail, "must not be empty"), ""
		}
	case field.ErrorTypeNotSupported:
		fault.Code = finding.UnsupportedValue
		fault.Message, fault.Hint = unsupported(err)
	case field.ErrorTypeDuplicate:
		fault.Code, fault.Message, fault.Hint = finding.DuplicateItem, "repeats that of an earlier item", detail
	case field.ErrorTypeNotFound:
		fault.Message, fault.Hint = "names something that the object does not define", detail
		if strings.Contains(err.Field, ".volumeMounts[") || strings.Contains(err.Field, ".volumeDevices[") {
			fault.Message, fault.Hint = "names no valid volume of the pod", "add it to volumes, or correct the name"
		}
	case field.ErrorTypeForbidden:
		fault.Message = cmp.Or(detail, "must not be set")
	default:
		fault.Message = cmp.Or(detail, "is not valid")
	}
	if strings.HasPrefix(err.Field, "metadata.") {
		fault.Code = finding.InvalidMetadata
	}
	return fault
}

// explanation returns an error's detail without any value of the object. Most details are constants, but some
// repeat the value, name another field's, or pass on the words of a parser.
func explanation(err *field.Error, object manifest.Object) string {
	switch {
	case err.Type == field.ErrorTypeInvalid && err.Field == "spec.schedule" && !strings.Contains(err.Detail, "TZ"):
		return "must be a cron schedule, such as 30 2 * * *"
	case err.Type == field.ErrorTypeInvalid && strings.HasPrefix(err.Field, "data[.docker"):
		return "must be JSON"
	case strings.Contains(err.Detail, "unsupported pod version"):
		return "needs the apiVersion v1"
	}
	detail := err.Detail
	// What follows these is a diff, an excerpt, examples with a regular expression, or a quantity.
	for _, end := range []string{"\n", " (e.g.", " (regex used"} {
		detail, _, _ = strings.Cut(detail, end)
	}
	detail = strings.TrimSuffix(detail, ",")
	if start, _, found := strings.Cut(detail, " limit of "); found && strings.HasPrefix(detail, "must be ") {
		detail = start + " limit"
	}
	return redact.Explanation(detail, badText(err), object)
}

func unsupported(err *field.Error) (message, hint string) {
	list, found := strings.CutPrefix(err.Detail, "supported values: ")
	if !found {
		return "has a value that is not supported", ""
	}
	var allowed []string
	for quoted := range strings.SplitSeq(list, ", ") {
		allowed = append(allowed, strings.Trim(quoted, `"`))
	}
	if nearest := suggest.Nearest(badText(err), allowed); nearest != "" {
		hint = "did you mean " + strconv.Quote(nearest) + "?"
	}
	if len(allowed) == 1 {
		return "must be " + list, hint
	}
	return "must be one of " + list, hint
}

// badText returns the value that an error is about, if that is a string of any type.
func badText(err *field.Error) string {
	if value := reflect.Indirect(reflect.ValueOf(err.BadValue)); value.Kind() == reflect.String {
		return value.String()
	}
	return ""
}

// pathOf finds the field that an error names. The server names fields as its internal types have them, which in a
// few places is not how they are written.
func pathOf(err *field.Error, object manifest.Object) manifest.Path {
	name := strings.NewReplacer(
		"template.labels", "template.metadata.labels",
		"template.annotations", "template.metadata.annotations",
		"spec.persistentvolumesource", "spec",
		"spec.validation.", "spec.versions[0].schema.",
		"spec.subresources.", "spec.versions[0].subresources.",
		"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns",
		"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig",
		"spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions",
	).Replace(err.Field)
	if strings.HasPrefix(name, "status.storedVersions") {
		name = "spec.versions"
	}
	if name == "spec.clusterIPs[0]" && tree.Get(object.Data, "spec", "clusterIPs") == nil {
		name = "spec.clusterIP"
	}
	path, rest := tree.Resolve(object.Data, name)
	if key, isData := strings.CutPrefix(name, "data"); isData && rest != "" {
		if plain, lacking := tree.Resolve(object.Data, "stringData"+key); lacking == "" {
			return plain
		}
	}
	return append(path, tree.Path(rest)...)
}

package validate

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// generatedSuffix stands for the random letters that the API server adds to generateName.
const generatedSuffix = "x7k2p"

func objectMetaType() reflect.Type { return reflect.TypeFor[metav1.ObjectMeta]() }

func badMetadata(path manifest.Path, reasons []string) []finding.Finding {
	if len(reasons) == 0 {
		return nil
	}
	// What follows is examples and a regular expression.
	reason, _, _ := strings.Cut(reasons[0], " (e.g.")
	return []finding.Finding{{Code: finding.InvalidMetadata, Path: path, Message: reason}}
}

// metadataFaults finds what no cluster would take, whatever the kind.
func (k *kind) metadataFaults(data map[string]any) []finding.Finding {
	at := manifest.Keys("metadata")
	faults := typeFaults(objectMetaType(), data["metadata"], at)
	for i := range faults {
		if faults[i].Code == finding.UnknownField && k.custom() {
			faults[i].Refusal = finding.Always
		}
	}
	if slices.ContainsFunc(faults, func(f finding.Finding) bool { return f.Code == finding.InvalidMetadata }) {
		return faults
	}
	meta, _ := data["metadata"].(map[string]any)
	name, _ := meta["name"].(string)
	prefix, _ := meta["generateName"].(string)
	switch {
	case name != "":
		faults = append(faults, badMetadata(at.Key("name"), k.nameRule(name))...)
	case prefix != "":
		// The server shortens the prefix so that the name is a DNS label at most.
		generated := prefix[:min(len(prefix), validation.DNS1123LabelMaxLength-len(generatedSuffix))] + generatedSuffix
		faults = append(faults, badMetadata(at.Key("generateName"), k.nameRule(generated))...)
	default:
		message := "name or generateName is required"
		faults = append(faults, finding.Finding{Code: finding.InvalidMetadata, Path: at.Key("name"), Message: message})
	}
	if namespace, _ := meta["namespace"].(string); namespace != "" && (k.crd() == nil || !k.crd().ClusterScoped) {
		faults = append(faults, badMetadata(at.Key("namespace"), validation.IsDNS1123Label(namespace))...)
	}
	return slices.Concat(faults, k.labelFaults(meta, at), ownershipFaults(meta, data))
}

// nameRule returns the reasons why the kind cannot have that name.
func (k *kind) nameRule(name string) []string {
	switch k.gvk.GroupKind().String() {
	case "Namespace", "Service", "StatefulSet.apps":
		return validation.IsDNS1123Label(name)
	case "CronJob.batch":
		// The controller adds eleven characters to name each Job.
		if len(name) > 52 {
			return []string{validation.MaxLenError(52)}
		}
	case "Event", "PodDisruptionBudget.policy", "IPAddress.networking.k8s.io", "CSIDriver.storage.k8s.io",
		"LeaseCandidate.coordination.k8s.io", "APIService.apiregistration.k8s.io":
		return content.IsPathSegmentName(name)
	}
	// OpenShift serves its own kinds, with rules of their own, without CRDs.
	ofOpenShift := !k.custom() && strings.HasSuffix(k.gvk.Group, ".openshift.io")
	if k.gvk.Group == "rbac.authorization.k8s.io" || k.gvk.Group == "certificates.k8s.io" || ofOpenShift {
		return content.IsPathSegmentName(name)
	}
	return validation.IsDNS1123Subdomain(name)
}

// labelFaults judges labels and annotations one by one, since the server's own message would quote a value and not its
// key.
func (k *kind) labelFaults(meta map[string]any, at manifest.Path) []finding.Finding {
	var faults []finding.Finding
	labels, _ := meta["labels"].(map[string]any)
	for key, value := range labels {
		text, _ := value.(string)
		// The server overwrites this label with the namespace's name.
		if key == "kubernetes.io/metadata.name" && k.gvk.GroupKind().String() == "Namespace" {
			continue
		}
		if _, seen := k.goodLabels.Load([2]string{key, text}); seen {
			continue
		}
		if reasons := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(text)...); len(reasons) > 0 {
			faults = append(faults, badMetadata(at.Key("labels").Key(key), reasons)...)
		} else {
			k.goodLabels.Store([2]string{key, text}, nil)
		}
	}
	annotations, _ := meta["annotations"].(map[string]any)
	size := 0
	for key, value := range annotations {
		text, _ := value.(string)
		size += len(key) + len(text)
		if reasons := validation.IsQualifiedName(strings.ToLower(key)); len(reasons) > 0 {
			faults = append(faults, badMetadata(at.Key("annotations").Key(key), reasons)...)
		}
	}
	if size > apivalidation.TotalAnnotationSizeLimitB {
		faults = append(faults, badMetadata(at.Key("annotations"), []string{"must be no more than 256 KiB in all"})...)
	}
	return faults
}

func ownershipFaults(meta, data map[string]any) []finding.Finding {
	if meta["ownerReferences"] == nil && meta["finalizers"] == nil {
		return nil
	}
	var typed metav1.ObjectMeta
	fields := map[string]any{"ownerReferences": meta["ownerReferences"], "finalizers": meta["finalizers"]}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &typed); err != nil {
		return badMetadata(manifest.Keys("metadata"), []string{err.Error()})
	}
	var faults []finding.Finding
	ofOwners := apivalidation.ValidateOwnerReferences(typed.OwnerReferences, field.NewPath("metadata", "ownerReferences"))
	ofFinalizers := apivalidation.ValidateFinalizers(typed.Finalizers, field.NewPath("metadata", "finalizers"))
	for _, err := range append(ofOwners, ofFinalizers...) {
		faults = append(faults, badMetadata(resolve(data, err.Field), []string{detail(err)})...)
	}
	return faults
}

func annotationFaults(object manifest.Object) []finding.Finding {
	keys := []string{"metadata", "annotations", finding.LevelAnnotation}
	if own := finding.Level(object.Text(keys...)); own == "" || own == finding.Warn || own == finding.Off {
		return nil
	}
	return []finding.Finding{{Code: finding.InvalidAnnotation, Path: manifest.Keys(keys...), Severity: finding.Warning,
		Message: `must be "warn" or "off", so it has no effect`}}
}

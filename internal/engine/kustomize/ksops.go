package kustomize

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// A generator's program steers kustomize with the first two annotations. The library turns the first into the third.
const (
	needsHash         = "kustomize.config.k8s.io/needs-hash"
	behavior          = "kustomize.config.k8s.io/behavior"
	internalNeedsHash = konfig.ConfigAnnoDomain + "/needsHashSuffix"
)

// ksops is the configuration of that generator. Its paths are relative to the kustomization.
type ksops struct {
	// Files hold objects.
	Files      []string     `json:"files"`
	SecretFrom []secretFrom `json:"secretFrom"`
}

// secretFrom is a Secret that is made of files of any format. A file may be given as KEY=PATH.
type secretFrom struct {
	Metadata    map[string]any `json:"metadata"`
	Type        string         `json:"type"`
	Files       []string       `json:"files"`
	BinaryFiles []string       `json:"binaryFiles"`
	Envs        []string       `json:"envs"`
}

func isFunction(config manifest.Object) bool {
	return config.Text("metadata", "annotations", runtimeutil.FunctionAnnotationKey) != ""
}

func (r *run) isKsops(config manifest.Object) bool {
	isAllowed := r.build.Plugins.Alpha && (r.build.Plugins.Exec || !isFunction(config))
	return isAllowed && config.Text("apiVersion") == "viaduct.ai/v1" && config.Text("kind") == "ksops"
}

func (r *run) generateSecrets(k *kustomization, config manifest.Object) error {
	r.build.Needed = append(r.build.Needed, "--enable-alpha-plugins")
	if isFunction(config) {
		r.build.Needed = append(r.build.Needed, "--enable-exec")
	}
	var generator ksops
	if err := decodeConfig(config, &generator); err != nil {
		return err
	}
	if generator.Files == nil && generator.SecretFrom == nil {
		return errors.New("ksops needs files or secretFrom")
	}
	for i, written := range generator.Files {
		file, err := r.encryptedFile(k, written)
		if err == nil {
			err = r.addDecrypted(k, file, nil)
		}
		if err != nil {
			return placed(err, config.Origin.Locate(manifest.Keys("files").Index(i)), "ksops")
		}
	}
	for i, secret := range generator.SecretFrom {
		at := config.Origin.Locate(manifest.Keys("secretFrom").Index(i))
		text, err := r.encryptedSecret(k, secret)
		if err == nil {
			err = r.addDecrypted(k, input.File{Name: at.File, Text: text}, at)
		}
		if err != nil {
			return placed(err, at, "ksops")
		}
	}
	return nil
}

func (r *run) encryptedFile(k *kustomization, written string) (input.File, error) {
	name, err := k.ws.Reach(k.dir, written)
	if err != nil {
		return input.File{}, err
	}
	file, err := r.build.Opener.Open(k.ws, name)
	// Whatever its format, such a file has an encrypted checksum.
	if err == nil && !strings.Contains(string(file.Text), "ENC[AES256_GCM,") {
		err = fmt.Errorf("%s is not encrypted, which ksops refuses; encrypt it with sops", file.Name)
	}
	return file, err
}

// encryptedSecret writes a Secret as if SOPS had encrypted it, so that it gets stand-ins which change with its files.
func (r *run) encryptedSecret(k *kustomization, from secretFrom) ([]byte, error) {
	if r.build.Secrets.Decrypt != nil {
		return nil, finding.Skip("cmp can check the secretFrom of ksops with stand-ins, but cannot decrypt it")
	}
	values := map[string]string{}
	set := func(key string, ciphertext []byte) {
		values[key] = fmt.Sprintf("ENC[AES256_GCM,data:%x,iv:0,tag:0,type:str]", sha256.Sum256(ciphertext))
	}
	for _, entry := range slices.Concat(from.Files, from.BinaryFiles) {
		key, written, hasKey := strings.Cut(entry, "=")
		if !hasKey {
			key, written = path.Base(entry), entry
		}
		file, err := r.encryptedFile(k, written)
		if err != nil {
			return nil, err
		}
		set(key, file.Text)
	}
	for _, written := range from.Envs {
		file, err := r.encryptedFile(k, written)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(file.Text)) {
			key, value, isPair := strings.Cut(line, "=")
			if isPair && !strings.HasPrefix(key, "#") && !strings.HasPrefix(key, "sops_") {
				set(strings.TrimSpace(strings.TrimPrefix(key, "export ")), []byte(value))
			}
		}
	}
	secret := map[string]any{
		"apiVersion": "v1", "kind": "Secret", "metadata": from.Metadata, "stringData": values,
		"sops": map[string]string{"mac": "ENC[AES256_GCM,"},
	}
	if from.Type != "" {
		secret["type"] = from.Type
	}
	return json.Marshal(secret)
}

// addDecrypted adds the objects of an encrypted file. An origin that is not nil replaces theirs.
func (r *run) addDecrypted(k *kustomization, file input.File, origin manifest.Origin) error {
	r.build.Decrypted(file.Name)
	file, err := r.build.Secrets.RevealAnyKind(file)
	if err == nil {
		file, err = file.AsYAML()
	}
	if err != nil {
		return err
	}
	objects, err := file.Objects()
	for _, object := range objects {
		if origin != nil {
			object.Origin = origin
		}
		err = cmp.Or(err, r.addGenerated(k, object))
	}
	return err
}

// addGenerated takes in an object as the library takes one from a generator's program.
func (r *run) addGenerated(k *kustomization, object manifest.Object) error {
	ref := object.Ref()
	if sops.IsStandIn(ref.Kind) {
		return finding.Skip("a file of ksops has an object whose very kind is encrypted")
	}
	hashing := cmp.Or(object.Text("metadata", "annotations", needsHash), "false")
	merging := object.Text("metadata", "annotations", behavior)
	isHashed, err := strconv.ParseBool(hashing)
	if err != nil && !sops.IsStandIn(hashing) {
		return input.Errorf(object.Origin.Locate(nil), "%s: the annotation %s must be true or false", ref, needsHash)
	}
	found, _ := manifest.Keys("metadata", "annotations").Get(object.Data)
	annotations, _ := found.(map[string]any)
	maps.DeleteFunc(annotations, func(key string, _ any) bool { return key == needsHash || key == behavior })
	if merging != "merge" && merging != "replace" {
		if isHashed {
			annotations[internalNeedsHash] = "enabled"
		}
		return r.addObject(k, &k.Resources, object)
	}
	if ref.APIVersion != "v1" || ref.Kind != "Secret" && ref.Kind != "ConfigMap" {
		return finding.Skip("cmp follows the annotation %s only on a Secret or a ConfigMap", behavior)
	}
	// Only a generator can take another object's place. So a built-in one makes an empty object, which a patch fills.
	empty := manifest.Object{Origin: object.Origin, Data: map[string]any{
		"apiVersion": konfig.BuiltinPluginApiVersion, "kind": ref.Kind + "Generator", "behavior": merging,
		"metadata": map[string]any{"name": ref.Name, "namespace": ref.Namespace},
		"options":  map[string]any{"disableNameSuffixHash": !isHashed},
	}}
	if ref.Kind == "Secret" && object.Data["type"] == nil {
		object.Data["type"] = nil
	}
	if merging == "replace" && object.Data["data"] == nil {
		object.Data["data"] = nil
	}
	return cmp.Or(r.addObject(k, &k.Generators, empty), r.prependPatch(k, object))
}

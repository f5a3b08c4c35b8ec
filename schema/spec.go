package schema

import "bytes"

// Spec is one version of a sync-plugin kind with a built-in JSON Schema for its spec.
// Its CRD describes all of the object but the inside of spec, where it allows any field.
type Spec struct {
	API
	// File is the schema's file name, which a repository reuses to replace it.
	File string
}

const (
	specDir         = "openstack-sync/"
	credentialsFile = "cloud-credentials-ref.json"
)

// Specs lists the built-in spec schemas. It reads no file.
func Specs() []Spec {
	var specs []Spec
	for _, entry := range apiTable() {
		if entry.specFile != "" {
			specs = append(specs, Spec{entry.API, entry.specFile})
		}
	}
	return specs
}

// JSON returns the draft 7 schema for spec alone, with no reference to another file.
// It is nil for a Spec that [Specs] does not list.
func (s Spec) JSON() []byte {
	text, err := files.ReadFile(specDir + s.File)
	if err != nil {
		return nil
	}
	credentials, err := files.ReadFile(specDir + credentialsFile)
	if err != nil {
		return nil
	}
	return bytes.ReplaceAll(text, []byte(`{ "$ref": "`+credentialsFile+`" }`), bytes.TrimSpace(credentials))
}

package sops

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// metadata is the part of a sops block that is handed to sops. A file's author chooses the block, and sops would
// send the sidecar's tokens to any server in it. So it is written anew, from known fields and permitted keys alone.
type metadata struct {
	Group           keyGroup   `yaml:",inline"`
	KeyGroups       []keyGroup `yaml:"key_groups,omitempty"`
	ShamirThreshold int        `yaml:"shamir_threshold,omitempty"`

	LastModified     string    `yaml:"lastmodified"`
	MAC              string    `yaml:"mac"`
	MACOnlyEncrypted bool      `yaml:"mac_only_encrypted,omitempty"`
	Version          string    `yaml:"version"`
	Selection        selection `yaml:",inline"`
}

type keyGroup struct {
	Age    []key `yaml:"age,omitempty"`
	PGP    []key `yaml:"pgp,omitempty"`
	Vault  []key `yaml:"hc_vault,omitempty"`
	AWS    []key `yaml:"kms,omitempty"`
	Google []key `yaml:"gcp_kms,omitempty"`
	Azure  []key `yaml:"azure_kv,omitempty"`
	Huawei []key `yaml:"hckms,omitempty"`
}

// key has the fields of all kinds of key.
type key struct {
	Enc          string            `yaml:"enc"`
	CreatedAt    string            `yaml:"created_at,omitempty"`
	Recipient    string            `yaml:"recipient,omitempty"`
	Fingerprint  string            `yaml:"fp,omitempty"`
	VaultAddress string            `yaml:"vault_address,omitempty"`
	EnginePath   string            `yaml:"engine_path,omitempty"`
	KeyName      string            `yaml:"key_name,omitempty"`
	ARN          string            `yaml:"arn,omitempty"`
	Role         string            `yaml:"role,omitempty"`
	Context      map[string]string `yaml:"context,omitempty"`
	AWSProfile   string            `yaml:"aws_profile,omitempty"`
	ResourceID   string            `yaml:"resource_id,omitempty"`
	VaultURL     string            `yaml:"vault_url,omitempty"`
	Name         string            `yaml:"name,omitempty"`
	Version      string            `yaml:"version,omitempty"`
	KeyID        string            `yaml:"key_id,omitempty"`
}

// usableKeys is a file's metadata, less the keys that may not be used.
type usableKeys struct {
	metadata
	// names tell the keys that are left, for messages.
	names []string
	// refusals holds the reason for each key service that was left out.
	refusals map[string]bool
}

func (f File) usableKeys(allow func(*url.URL) error) (usableKeys, error) {
	keys := usableKeys{refusals: map[string]bool{}}
	if f.metadata.Decode(&keys.metadata) != nil {
		return keys, errors.New("its sops block is damaged; restore the file from Git")
	}
	keys.filter(&keys.Group, allow)
	for i := range keys.KeyGroups {
		keys.filter(&keys.KeyGroups[i], allow)
	}
	return keys, nil
}

func (u *usableKeys) filter(group *keyGroup, allow func(*url.URL) error) {
	for _, k := range group.Age {
		u.names = append(u.names, k.Recipient)
	}
	for _, k := range group.PGP {
		u.names = append(u.names, "the PGP key "+k.Fingerprint)
	}
	keep := func(keys *[]key, address func(key) string) {
		*keys = slices.DeleteFunc(*keys, func(k key) bool {
			service, err := parseService(address(k))
			if err == nil {
				err = allow(service)
			}
			if err != nil {
				u.refusals[err.Error()] = true
			} else {
				u.names = append(u.names, "a key at "+service.Host)
			}
			return err != nil
		})
	}
	keep(&group.Vault, func(k key) string { return ifPlain(k.VaultAddress, k.EnginePath, k.KeyName) })
	keep(&group.Azure, func(k key) string { return ifPlain(k.VaultURL, k.Name, k.Version) })
	keep(&group.Google, func(key) string { return "https://cloudkms.googleapis.com" })
	keep(&group.AWS, func(k key) string {
		if strings.HasPrefix(k.ARN, "arn:aws-cn:") {
			return regional(`^arn:aws-cn:kms:(cn-[a-z0-9-]+):\d+:[\w/-]+$`, k.ARN, "amazonaws.com.cn")
		}
		return regional(`^arn:aws[a-z-]*:kms:([a-z0-9-]+):\d+:[\w/-]+$`, k.ARN, "amazonaws.com")
	})
	keep(&group.Huawei, func(k key) string { return regional(`^([a-z0-9-]+):[\w-]+$`, k.KeyID, "myhuaweicloud.com") })
}

// ifPlain returns a server's address, or "" if a part of the path could lead the token to another of its endpoints.
func ifPlain(address string, parts ...string) string {
	path := strings.Join(parts, "/")
	if strings.Contains(path, "..") || !regexp.MustCompile(`^[\w./-]*$`).MatchString(path) {
		return ""
	}
	return address
}

// regional returns the address of a cloud's key service, or "" if the key's name does not give a region.
func regional(pattern, name, domain string) string {
	groups := regexp.MustCompile(pattern).FindStringSubmatch(name)
	if groups == nil {
		return ""
	}
	return fmt.Sprintf("https://kms.%s.%s", groups[1], domain)
}

// parseService is narrow on purpose: sops must reach the very host that was judged.
func parseService(address string) (*url.URL, error) {
	if !regexp.MustCompile(`^https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d+)?(/[\w/-]*)?$`).MatchString(address) {
		return nil, errors.New("one of its keys has an address or a name that is not plain, and was not used")
	}
	return url.Parse(address)
}

func (u usableKeys) refused() string {
	return strings.Join(slices.Sorted(maps.Keys(u.refusals)), "; ")
}

// rewrite returns the file as YAML, with these keys in place of its own.
func (u usableKeys) rewrite(f File) ([]byte, error) {
	var name, block yaml.Node
	name.SetString(metadataKey)
	if err := block.Encode(u.metadata); err != nil {
		return nil, err
	}
	docs := f.content()
	for _, doc := range docs {
		if top := doc.Content[0]; top.Kind == yaml.MappingNode {
			top.Content = append(top.Content, &name, &block)
		}
	}
	return encode(docs)
}

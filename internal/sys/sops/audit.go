package sops

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// selection says which keys are encrypted. A sops block and a rule of .sops.yaml write it alike.
type selection struct {
	EncryptedSuffix         string `yaml:"encrypted_suffix,omitempty"`
	UnencryptedSuffix       string `yaml:"unencrypted_suffix,omitempty"`
	EncryptedRegex          string `yaml:"encrypted_regex,omitempty"`
	UnencryptedRegex        string `yaml:"unencrypted_regex,omitempty"`
	EncryptedCommentRegex   string `yaml:"encrypted_comment_regex,omitempty"`
	UnencryptedCommentRegex string `yaml:"unencrypted_comment_regex,omitempty"`
}

// encrypts tells whether the value at a path is sure to be encrypted. Where comments decide, none is.
func (s selection) encrypts(path manifest.Path) bool {
	anyKey := func(test func(key string) bool) bool {
		return slices.ContainsFunc(path, func(step manifest.Step) bool { return !step.IsIndex && test(step.Key) })
	}
	ends := func(suffix string) bool {
		return anyKey(func(key string) bool { return strings.HasSuffix(key, suffix) })
	}
	matches := func(pattern string) bool {
		compiled, err := regexp.Compile(pattern)
		return err == nil && anyKey(compiled.MatchString)
	}
	switch {
	case s.EncryptedCommentRegex != "" || s.UnencryptedCommentRegex != "":
		return false
	case s.EncryptedRegex != "":
		return matches(s.EncryptedRegex)
	case s.UnencryptedRegex != "":
		return !matches(s.UnencryptedRegex)
	case s.EncryptedSuffix != "":
		return ends(s.EncryptedSuffix)
	case s.UnencryptedSuffix != "":
		return !ends(s.UnencryptedSuffix)
	}
	return !ends("_unencrypted")
}

// ClearValue is the place of a value that should be encrypted, and is not.
type ClearValue struct {
	Path manifest.Path
	Line int
}

// clearValues leaves out nulls and empty strings, which sops never encrypts.
func (s selection) clearValues(node *yaml.Node, path manifest.Path) []ClearValue {
	var found []ClearValue
	switch node.Kind {
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			found = append(found, s.clearValues(pair[1], path.Key(pair[0].Value))...)
		}
	case yaml.SequenceNode:
		for i, item := range node.Content {
			found = append(found, s.clearValues(item, path.Index(i))...)
		}
	case yaml.ScalarNode:
		_, isEncrypted := parseValue(node.Value)
		if !isEncrypted && node.Value != "" && node.Tag != "!!null" && s.encrypts(path) {
			found = append(found, ClearValue{path, node.Line})
		}
	}
	return found
}

// ClearValues returns the values that the file's own sops block says are encrypted, and that are not. sops refuses
// a file that has one.
func (f File) ClearValues() []ClearValue {
	var own selection
	if f.metadata.Decode(&own) != nil {
		return nil
	}
	var found []ClearValue
	for _, doc := range f.content() {
		found = append(found, own.clearValues(doc.Content[0], nil)...)
	}
	return found
}

// Lacks returns the age recipients, PGP keys and keys of AWS and Google that a rule names, and that the file is not
// encrypted for.
func (f File) Lacks(rule Rule) []string {
	has := map[string]bool{}
	visit(f.metadata, func(node *yaml.Node) { has[normalized(node.Value)] = true })
	return slices.DeleteFunc(rule.recipients(), func(name string) bool { return has[normalized(name)] })
}

// normalized drops the spaces with which a fingerprint may be written, and the role that may follow an ARN.
func normalized(name string) string {
	name, _, _ = strings.Cut(name, "+arn:aws")
	return strings.ToLower(strings.Join(strings.Fields(name), ""))
}

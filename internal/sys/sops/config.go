package sops

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// ConfigName is the file that tells sops how to encrypt those in and below its directory.
const ConfigName = ".sops.yaml"

// Config is such a file.
type Config struct {
	Rules []Rule `yaml:"creation_rules"`
}

// Rule is one of its creation rules.
type Rule struct {
	PathRegex string    `yaml:"path_regex"`
	Selection selection `yaml:",inline"`
	Keys      ruleKeys  `yaml:",inline"`
	// KeyGroups take the place of Keys.
	KeyGroups []ruleKeys `yaml:"key_groups"`
}

// ruleKeys has each kind of key as a list, or as a text with commas.
type ruleKeys struct {
	Age    any        `yaml:"age"`
	PGP    any        `yaml:"pgp"`
	AWS    any        `yaml:"kms"`
	Google any        `yaml:"gcp_kms"`
	Merge  []ruleKeys `yaml:"merge"`
}

// ParseConfig returns no rules for a file that sops cannot read either. Only encrypting needs it.
func ParseConfig(text []byte) Config {
	var config Config
	if yaml.Unmarshal(text, &config) != nil {
		return Config{}
	}
	return config
}

// RuleFor returns the first rule that matches a file, whose name is relative to the config's directory.
func (c Config) RuleFor(name string) (Rule, bool) {
	for _, rule := range c.Rules {
		if matches, _ := regexp.MatchString(rule.PathRegex, name); matches {
			return rule, true
		}
	}
	return Rule{}, false
}

func (r Rule) recipients() []string {
	names := r.Keys.names()
	if len(r.KeyGroups) > 0 {
		names = ruleKeys{Merge: r.KeyGroups}.names()
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (k ruleKeys) names() []string {
	names := namesIn([]any{k.Age, k.PGP, k.AWS, k.Google})
	for _, merged := range k.Merge {
		names = append(names, merged.names()...)
	}
	return names
}

func namesIn(written any) (names []string) {
	switch written := written.(type) {
	case string:
		for name := range strings.SplitSeq(written, ",") {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
	case []any:
		for _, item := range written {
			names = append(names, namesIn(item)...)
		}
	case map[string]any:
		return namesIn([]any{written["arn"], written["resource_id"]})
	}
	return names
}

// Exposed returns the values of an unencrypted text that the rule would encrypt. Many rules match every file and
// leave the choice to the author, so only the data of a Secret counts, and a file of values if isSecret says so.
func (r Rule) Exposed(text []byte, isSecret bool) []ClearValue {
	// What does not parse, or is a template, holds no value yet.
	docs, _ := documents(text)
	if strings.Contains(string(text), "{{") {
		return nil
	}
	var found []ClearValue
	for _, doc := range docs {
		top := doc.Content[0]
		isValues := field(top, "apiVersion") == nil && field(top, "kind") == nil && top.Kind == yaml.MappingNode
		for _, value := range r.Selection.clearValues(top, nil) {
			isData := len(value.Path) == 2 && (value.Path[0].Key == "data" || value.Path[0].Key == "stringData")
			if isValues && isSecret || isData && fieldText(top, "kind") == "Secret" {
				found = append(found, value)
			}
		}
	}
	return found
}

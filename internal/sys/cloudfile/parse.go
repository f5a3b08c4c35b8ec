package cloudfile

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Parse reads a cloud file. An error starts with the file's name and a line.
func Parse(name string, text []byte) (*File, error) {
	file, err := parse(text)
	if err == nil {
		return file, nil
	}
	line, reason := "1", strings.TrimPrefix(err.Error(), "yaml: ")
	if parts := regexp.MustCompile(`line (\d+): (.*)`).FindStringSubmatch(reason); parts != nil {
		line, reason = parts[1], parts[2]
	}
	return nil, fmt.Errorf("%s:%s: %s", name, line, reason)
}

// faultAt words an error as the YAML library does.
func faultAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", max(1, node.Line), fmt.Sprintf(format, args...))
}

// decode leaves the target as it is for an absent key. It reports what was expected, and never quotes the file, which
// may be a clouds.yaml that was given by mistake.
func decode[Target any](node *yaml.Node, target *Target, expected string) error {
	if !node.IsZero() && (node.Tag == "!!null" || node.Decode(target) != nil) {
		return faultAt(node, "%s", expected)
	}
	return nil
}

func parse(text []byte) (*File, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	const expected = "expected a file that `cmp cloud` wrote, with the keys version and taken"
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return nil, faultAt(&document, expected)
	}
	var top map[string]yaml.Node
	if err := document.Decode(&top); err != nil {
		return nil, err
	}
	at := func(key string) *yaml.Node { return new(top[key]) }
	var version int
	if err := decode(at("version"), &version, "version: expected a whole number"); err != nil {
		return nil, err
	}
	switch {
	case version > Version:
		return nil, faultAt(at("version"), "the file has version %d, which needs a newer cmp", version)
	case version != Version || at("taken").IsZero():
		return nil, faultAt(at("version"), expected)
	}
	file := &File{Sections: map[Section][]Item{}}
	faults := []error{
		decode(at("taken"), &file.Taken, "taken: expected a time such as 2027-01-02T07:00:00Z"),
		decode(at("project"), &file.Project, "project: expected a map with id and name"),
		file.parseQuota(at("quota")),
	}
	for _, section := range sections() {
		if node := at(string(section)); !node.IsZero() {
			faults = append(faults, file.parseSection(section, node))
		}
	}
	return file, errors.Join(faults...)
}

func (f *File) parseSection(section Section, node *yaml.Node) error {
	var nodes []yaml.Node
	if err := decode(node, &nodes, string(section)+": expected a list"); err != nil {
		return err
	}
	items := make([]Item, len(nodes))
	for i := range nodes {
		item, node := &items[i], &nodes[i]
		if node.Kind != yaml.MappingNode {
			return faultAt(node, "%s: expected a map with id and name", section)
		}
		switch err := node.Decode(item); {
		case err != nil:
			return err
		case item.ID == "" && item.Name == "":
			return faultAt(node, "%s: an item needs an id or a name", section)
		case section == Flavors && (item.VCPUs <= 0 || item.RAMMiB <= 0):
			return faultAt(node, "flavors: a flavor needs vcpus and ramMiB above 0")
		}
	}
	f.Sections[section] = items
	return nil
}

func (f *File) parseQuota(node *yaml.Node) error {
	var nodes map[Resource]yaml.Node
	if err := decode(node, &nodes, "quota: expected a map from each resource to its limit and its use"); err != nil {
		return err
	}
	f.Quota = map[Resource]Usage{}
	for _, resource := range slices.Sorted(maps.Keys(nodes)) {
		usage, node := Usage{Limit: NoLimit - 1, Used: -1}, nodes[resource]
		if node.Decode(&usage) != nil || usage.Limit < NoLimit || usage.Used < 0 {
			return faultAt(&node, "quota: %s: expected limit and used as whole numbers, with -1 for no limit", resource)
		}
		f.Quota[resource] = usage
	}
	return nil
}

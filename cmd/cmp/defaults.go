package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// defaultsFile lies at a repository's root. The sidecar never reads it.
const defaultsFile = ".cmp.yaml"

// readsDefaults names the commands that have a section in that file. The command clusters has none, since that key is
// a flag's. It takes the keys at the top.
func readsDefaults() []string { return []string{"check", "plan", "why", "apps"} }

// defaults applies one repository's file to one command.
type defaults struct {
	command *cobra.Command
	root    string
	// hasOwnDir tells that a directory other than the root was named, which stands in place of the file's apps.
	hasOwnDir bool
}

// entries are the values of flags, by their names.
type entries map[string]yaml.Node

// applyDefaults sets the flags that were not given from the file of the repository that holds the first of dirs.
// It returns what the change would relax in that file, and has not been allowed to.
func applyDefaults(command *cobra.Command, request *snapshot.Request, dirs []string) (loosened []string, err error) {
	root, err := workspace.RootOf(directory(dirs), request.RepoRoot)
	if err != nil {
		return nil, err
	}
	name, _ := workspace.NameIn(root, directory(dirs)) // The command itself reports a directory outside.
	d := defaults{command: command, root: root, hasOwnDir: len(dirs) > 0 && name != "."}
	files, err := workspace.Confined(root)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	text, err := files.ReadText(defaultsFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if _, absent := files.Stat(".cmp.yml"); err != nil && absent == nil {
		return nil, errors.New(".cmp.yml is not read; rename it to " + defaultsFile)
	}
	own, err := d.read(text)
	if err != nil {
		return nil, err
	}
	// Directories are checked beside the Applications. Only the root itself takes their place.
	isOpen := func(file entries) bool {
		isRoot := func(dir string) bool { return filepath.Clean(dir) == "." }
		return len(dirs)+len(request.Applications) == 0 && file.lacks("app") &&
			!slices.ContainsFunc(slices.Concat(request.Directories, file.list("dir")), isRoot)
	}
	request.Discover = isOpen(own)
	if earlier, isKnown := d.atBase(cmp.Or(request.Base, own["base"].Value)); isKnown {
		request.Discover = request.Discover || isOpen(earlier)
		own, loosened = d.stricter(own, earlier, request)
	}
	for _, key := range slices.Sorted(maps.Keys(own)) {
		if err := d.set(key, own[key]); err != nil {
			return nil, fmt.Errorf("%s:%d: %s: %w", defaultsFile, own[key].Line, key, err)
		}
	}
	return loosened, nil
}

// read returns a file's entries for the command. Those of its own section win.
func (d defaults) read(text []byte) (entries, error) {
	all, own := entries{}, entries{}
	if err := yaml.Unmarshal(text, (*map[string]yaml.Node)(&all)); err != nil {
		return nil, fmt.Errorf("%s must be a map from the names of flags to their values: %w", defaultsFile, err)
	}
	if docs, _ := manifest.Decode(defaultsFile, text); len(docs) > 1 {
		return nil, fmt.Errorf("%s: only one document is read; remove the --- above", docs[1].Origin.Locate(nil))
	}
	name := d.command.Name()
	section, found := all[name]
	if found && slices.Contains(readsDefaults(), name) && section.Decode((*map[string]yaml.Node)(&own)) != nil {
		return nil, fmt.Errorf("%s:%d: %s: expected a map of flags", defaultsFile, section.Line, name)
	}
	maps.DeleteFunc(all, func(key string, _ yaml.Node) bool { return slices.Contains(readsDefaults(), key) })
	if err := cmp.Or(d.checkKeys(own, []string{name}), d.checkKeys(all, readsDefaults())); err != nil {
		return nil, err
	}
	merged := entries{}
	maps.Copy(merged, all)
	maps.Copy(merged, own)
	if !own.lacks("ignore") {
		merged["ignore"] = listOf(slices.Concat(own.list("ignore"), all.list("ignore")))
	}
	return merged, nil
}

// checkKeys requires each key to be a flag of one of the named commands.
func (d defaults) checkKeys(file entries, commands []string) error {
	known := d.flagsOf(commands)
	for _, key := range slices.Sorted(maps.Keys(file)) {
		if slices.Contains(known, key) {
			continue
		}
		reason := "it is no flag of " + strings.Join(commands, ", ")
		if near := suggest.Nearest(key, slices.Concat(known, commands)); near != "" {
			reason = "there is no such flag; did you mean " + near + "?"
		}
		return fmt.Errorf("%s:%d: %s: %s", defaultsFile, file[key].Line, key, reason)
	}
	return nil
}

func (d defaults) flagsOf(commands []string) []string {
	var names []string
	for _, command := range d.command.Root().Commands() {
		if slices.Contains(commands, command.Name()) {
			command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		}
	}
	// The file lies in the root, and so cannot move it.
	refused := append(helmFlagNames(), "repo-root", "help")
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(refused, name) })
}

func (d defaults) set(name string, node yaml.Node) error {
	flag := d.command.Flags().Lookup(name)
	switch {
	case flag == nil || flag.Changed && name != "ignore" ||
		d.hasOwnDir && (name == "app" || name == "name" || name == "dir"):
		return nil
	case name == "output" && slices.Contains(report.PlanFormats(), report.Format(node.Value)):
		// One format may be meant for the commands that have it.
		_ = flag.Value.Set(node.Value)
		return nil
	}
	values, err := flagValues(node, flag)
	for _, value := range values {
		if value, err = d.resolve(name, value); err == nil {
			err = d.command.Flags().Set(name, value)
		}
		if err != nil {
			break
		}
	}
	return err
}

// flagValues returns a list's items, a map's entries as KEY=VALUE, or a scalar. A flag that takes YAML gets the text.
func flagValues(node yaml.Node, flag *pflag.Flag) ([]string, error) {
	var (
		one   string
		list  []string
		pairs map[string]string
	)
	switch {
	case node.IsZero() || node.Tag == "!!null":
		return nil, nil
	case node.Decode(&one) == nil:
		return []string{one}, nil
	case flag.Value.Type() == "YAML":
		text, err := yaml.Marshal(&node)
		return []string{string(text)}, err
	case node.Decode(&list) == nil:
		return list, nil
	case node.Decode(&pairs) == nil:
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			list = append(list, key+"="+pairs[key])
		}
		return list, nil
	}
	return nil, errors.New("expected a value, a list of values, or a map of values")
}

// resolve takes the paths in a flag's value from the root. A repository cannot have files outside itself read,
// except for a checkout of the very repository that it names.
func (d defaults) resolve(name, value string) (string, error) {
	url, written := "", value
	switch name {
	case "app", "dir", "clusters":
	case "repo":
		var found bool
		if url, written, found = strings.Cut(value, "="); !found {
			return "", errors.New("expected URL=DIR")
		}
	case "cloud":
		glob, file, _ := strings.Cut(value, "=")
		if file == "" {
			return "", errCloudEntry
		}
		path, err := d.confine(name, "", file)
		return glob + "=" + path, err
	default:
		return value, nil
	}
	return d.confine(name, url, written)
}

// confine resolves one path of a flag. Only that of --repo has a URL.
func (d defaults) confine(name, url, written string) (string, error) {
	path := written
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.root, written)
	}
	target, err := workspace.Physical(path)
	switch {
	case name == "repo" && target != d.root && argocd.NewCheckout(d.root).StandsFor(url):
		return "", errors.New("only the command line can name another checkout of this repository")
	case err != nil && name == "repo":
		// Not everybody has the checkout. Those who lack it find out from the apps that need it.
	case err != nil:
		return "", fmt.Errorf("%s: %w", written, os.ErrNotExist)
	case workspace.Below(target, d.root) && !slices.Contains(strings.Split(target[len(d.root):], "/"), ".git"):
	case name != "repo":
		return "", fmt.Errorf("%s %w; give it with --%s", written, workspace.ErrOutside, name)
	case !argocd.NewCheckout(target).StandsFor(url):
		return "", fmt.Errorf("%s %w and has no remote with that URL; give it with --repo", written, workspace.ErrOutside)
	}
	if name == "repo" {
		return url + "=" + path, nil
	}
	return path, nil
}

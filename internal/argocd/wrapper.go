package argocd

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const pluginKind = "ConfigManagementPlugin"

// unwrap turns a source whose plugin only wraps a tool into one of that tool. Any other source stays as it is.
func (s *site) unwrap() error {
	if s.Plugin.skipOther() == nil {
		return nil
	}
	name := s.Plugin.Name
	section, options := nativeSection{}, native.BuildOptions{}
	tool, isGiven := s.planner.Plugins[name]
	if tool == native.Helm && len(s.Plugin.Env)+len(s.Plugin.Parameters) > 0 {
		return finding.Skip("it gives env or parameters to the plugin %s, and cmp cannot tell what Helm gets", name)
	}
	if !isGiven {
		words, err := s.planner.commandOf(name)
		if err != nil {
			return err
		}
		tool, section, options = s.readCommand(words)
		options.From = "the command of the plugin " + name
	}
	switch tool {
	case native.Helm:
		s.toolSections = toolSections{Helm: section}
	case native.Kustomize:
		s.toolSections, s.wrappedOptions = toolSections{Kustomize: section}, &options
	case native.Directory:
		s.toolSections = toolSections{Directory: section}
	}
	return nil
}

// readCommand returns no tool unless it knows the effect of every word.
func (s *site) readCommand(words []string) (tool native.Tool, section nativeSection, options native.BuildOptions) {
	if len(words) < 2 {
		return "", nil, options
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for i := range words {
		words[i] = s.substitute(words[i])
	}
	switch path.Base(words[0]) + " " + words[1] {
	case "kustomize build":
		options.Register(flags)
		if flags.Parse(words[2:]) == nil && flags.NArg() <= 1 && path.Clean(flags.Arg(0)) == "." {
			return native.Kustomize, nativeSection{}, options
		}
	case "helm template":
		release, namespace := flags.String("name-template", "", ""), flags.StringP("namespace", "n", "", "")
		files, hasCRDs := flags.StringSliceP("values", "f", nil, ""), flags.Bool("include-crds", false, "")
		err := flags.Parse(words[2:])
		args := append([]string{cmp.Or(*release, "release-name")}, flags.Args()...)
		// Without --namespace, Helm takes that of the pod in which it runs.
		if last := len(args) - 1; err == nil && *namespace != "" && last >= 1 && last <= 2 &&
			path.Clean(args[last]) == "." && !slices.ContainsFunc(*files, path.IsAbs) {
			return native.Helm, nativeSection{
				"releaseName": args[last-1], "namespace": *namespace, "valueFiles": *files, "skipCrds": !*hasCRDs,
			}, options
		}
	}
	return "", nil, options
}

// definition is a plugin as a file defines it. Words is empty unless it plainly runs one command.
type definition struct {
	File  string
	Words []string
}

// commandOf returns the one command that a plugin runs, if the user's checkouts define it and all agree.
func (p Planner) commandOf(plugin string) (words []string, err error) {
	for _, checkout := range p.Checkouts {
		search := func() []definition { return definitionsIn(checkout.Root, plugin) }
		found, err := remembered(p.Repositories, "plugin "+plugin+" in "+checkout.Dir, search)
		if err != nil {
			return nil, err
		}
		for _, one := range found {
			if len(one.Words) == 0 || words != nil && !slices.Equal(words, one.Words) {
				return nil, nil
			}
			words = one.Words
			// A change to the definition touches the app.
			if files, err := checkout.Open(); err == nil {
				files.MayRead(one.File)
				files.Close()
			}
		}
	}
	return words, nil
}

// definitionsIn finds a plugin in a file of its own, in a string such as a ConfigMap's, and in the values of
// Argo CD's chart. What may define it but cannot be read counts as a definition that is not plain.
func definitionsIn(root workspace.Root, plugin string) (found []definition) {
	var look func(name string, text []byte)
	look = func(name string, text []byte) {
		isDeclared := bytes.Contains(text, []byte(pluginKind))
		if !bytes.Contains(text, []byte("generate")) || !isDeclared && !bytes.Contains(text, []byte(plugin)) {
			return
		}
		docs, err := manifest.Decode(name, text)
		if err != nil && isDeclared && bytes.Contains(text, []byte(plugin)) {
			found = append(found, definition{File: name})
		}
		for _, doc := range docs {
			manifest.Walk(doc.Value, func(at manifest.Path, value any) {
				object, inner := manifest.Object{Data: tree.Map(value)}, tree.Text(value)
				full := strings.TrimSuffix(object.Text("metadata", "name")+"-"+object.Text("spec", "version"), "-")
				switch {
				case object.Text("kind") == pluginKind && full == plugin:
					found = append(found, definition{name, plainCommand(object.Data["spec"])})
				case len(at) >= 3 && slices.Equal(at[len(at)-3:], manifest.Keys("cmp", "plugins", plugin)):
					found = append(found, definition{name, plainCommand(value)})
				case len(at) > 0 && strings.Contains(inner, pluginKind):
					look(name, []byte(inner))
				}
			})
		}
	}
	if root.Search(manifestfile.HasExtension, look) != nil {
		return []definition{{}}
	}
	return found
}

// pluginCommand is a step of a plugin.
type pluginCommand struct {
	Command []string `json:"command"`
	Args    []string `json:"args"`
}

// plainCommand returns the words that a plugin's spec runs, unless it does more than to fetch a chart's dependencies
// and to run them.
func plainCommand(spec any) []string {
	var steps struct{ Init, Generate pluginCommand }
	if Recode(spec, &steps) != nil {
		return nil
	}
	fetches := regexp.MustCompile(`^helm dep(endency|endencies)? (build|update|up)( \.)?$`)
	if len(steps.Init.Command) > 0 && !fetches.MatchString(strings.Join(steps.Init.words(), " ")) {
		return nil
	}
	return steps.Generate.words()
}

// words looks through sh -c, if the shell would only fill in the app's name and namespace.
func (c pluginCommand) words() []string {
	words := slices.Concat(c.Command, c.Args)
	plain := regexp.MustCompile(`^[\w./=,-]+$`)
	if len(words) == 3 && slices.Contains([]string{"sh", "bash"}, path.Base(words[0])) && words[1] == "-c" {
		script := strings.TrimSpace(strings.ReplaceAll(words[2], "\\\n", " "))
		words = regexp.MustCompile(`[ \t]+`).Split(script, -1)
		plain = regexp.MustCompile(`^([\w./=,-]|\$ARGOCD_APP_NAME(SPACE)?\b|\$\{ARGOCD_APP_NAME(SPACE)?\})+$`)
		for i, word := range words {
			if strings.Count(word, `"`)%2 == 0 {
				words[i] = strings.ReplaceAll(word, `"`, "")
			}
		}
	}
	if slices.ContainsFunc(words, func(word string) bool { return !plain.MatchString(word) }) {
		return nil
	}
	return words
}

package native

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/kv"
	"sigs.k8s.io/kustomize/api/pkg/loader"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kustomize/v5/commands/edit/add"
	"sigs.k8s.io/kustomize/kustomize/v5/commands/edit/set"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Edits are the options of a source's kustomize: section that change its kustomization.
type Edits struct {
	NamePrefix string   `json:"namePrefix"`
	NameSuffix string   `json:"nameSuffix"`
	Namespace  string   `json:"namespace"`
	Images     []string `json:"images"`
	Replicas   []struct {
		Name  string             `json:"name"`
		Count intstr.IntOrString `json:"count"`
	} `json:"replicas"`

	CommonLabels           map[string]string `json:"commonLabels"`
	ForceCommonLabels      bool              `json:"forceCommonLabels"`
	LabelWithoutSelector   bool              `json:"labelWithoutSelector"`
	LabelIncludeTemplates  bool              `json:"labelIncludeTemplates"`
	CommonAnnotations      map[string]string `json:"commonAnnotations"`
	ForceCommonAnnotations bool              `json:"forceCommonAnnotations"`

	Patches                 []types.Patch `json:"patches"`
	Components              []string      `json:"components"`
	IgnoreMissingComponents bool          `json:"ignoreMissingComponents"`
}

// IsEmpty tells whether Apply would change nothing.
func (e Edits) IsEmpty() bool { return len(e.commands())+len(e.Patches)+len(e.Components) == 0 }

// Apply changes the kustomization of the directory dir as Argo CD does before it builds.
func (e Edits) Apply(k *types.Kustomization, ws *workspace.Workspace, dir string) error {
	for _, edit := range e.commands() {
		if err := kustomizeEdit(k, edit.args); err != nil {
			return fmt.Errorf("the Application's kustomize.%s: %w", edit.option, err)
		}
	}
	k.Patches = append(k.Patches, e.Patches...)
	for _, written := range e.Components {
		components, err := e.expandComponent(ws, dir, written)
		if err != nil {
			return fmt.Errorf("the Application's kustomize.components: %w", err)
		}
		for _, component := range components {
			if !slices.Contains(k.Components, component) {
				k.Components = append(k.Components, component)
			}
		}
	}
	return nil
}

// command is one run of kustomize edit, for one option.
type command struct {
	option string
	args   []string
}

func (e Edits) commands() []command {
	var commands []command
	addFor := func(option string, values []string, start ...string) {
		if len(values) > 0 && values[0] != "" {
			commands = append(commands, command{option, slices.Concat(start, []string{"--"}, values)})
		}
	}
	var replicas []string
	for _, replica := range e.Replicas {
		replicas = append(replicas, replica.Name+"="+replica.Count.String())
	}
	addFor("namePrefix", []string{e.NamePrefix}, "set", "nameprefix")
	addFor("nameSuffix", []string{e.NameSuffix}, "set", "namesuffix")
	addFor("images", e.Images, "set", "image")
	addFor("replicas", replicas, "set", "replicas")
	addFor("commonLabels", pairs(e.CommonLabels), "add", "label",
		fmt.Sprint("--force=", e.ForceCommonLabels),
		fmt.Sprint("--without-selector=", e.LabelWithoutSelector),
		fmt.Sprint("--include-templates=", e.LabelIncludeTemplates))
	addFor("commonAnnotations", pairs(e.CommonAnnotations), "add", "annotation",
		fmt.Sprint("--force=", e.ForceCommonAnnotations))
	addFor("namespace", []string{e.Namespace}, "set", "namespace")
	return commands
}

func pairs(entries map[string]string) []string {
	var args []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		args = append(args, key+":"+entries[key])
	}
	return args
}

// kustomizeEdit runs kustomize's own edit command on a copy of the kustomization in memory.
func kustomizeEdit(k *types.Kustomization, args []string) error {
	files, name := filesys.MakeFsInMemory(), konfig.DefaultKustomizationFileName()
	text, err := yaml.Marshal(k)
	if err == nil {
		err = files.WriteFile(name, text)
	}
	if err != nil {
		return err
	}
	parts := provider.NewDefaultDepProvider()
	values := kv.NewLoader(loader.NewFileLoaderAtCwd(files), parts.GetFieldValidator())
	edit := &cobra.Command{SilenceErrors: true, SilenceUsage: true}
	edit.AddCommand(
		set.NewCmdSet(files, values, parts.GetFieldValidator(), parts.GetResourceFactory()),
		add.NewCmdAdd(files, values, parts.GetResourceFactory()))
	edit.SetArgs(args)
	edit.SetOut(io.Discard)
	if err := edit.Execute(); err != nil {
		return errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	if text, err = files.ReadFile(name); err != nil {
		return err
	}
	*k = types.Kustomization{}
	return k.Unmarshal(text)
}

// expandComponent returns the entries for one of the components, which may be a glob or a git URL.
func (e Edits) expandComponent(ws *workspace.Workspace, dir, written string) ([]string, error) {
	_, isRemote := fetch.ParseGitBase(written)
	if isRemote && !e.IgnoreMissingComponents {
		return []string{written}, nil
	}
	if e.IgnoreMissingComponents {
		// Argo CD looks for the very name on disk, so it drops a URL and a glob too.
		if _, err := ws.Stat(path.Join(dir, written)); err != nil {
			return nil, nil //nolint:nilerr // The option asks for just this.
		}
	}
	entries := []string{""}
	for segment := range strings.SplitSeq(written, "/") {
		entries = matching(ws, dir, entries, segment)
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s: %w", written, fs.ErrNotExist)
	}
	return entries, nil
}

// matching extends each relative path by what one segment of a glob matches below it.
func matching(ws *workspace.Workspace, dir string, parents []string, segment string) []string {
	var found []string
	for _, parent := range parents {
		if parent != "" {
			parent += "/"
		}
		if !strings.ContainsAny(segment, "*?[") {
			if _, err := ws.Stat(path.Join(dir, parent, segment)); !errors.Is(err, fs.ErrNotExist) {
				found = append(found, parent+segment)
			}
			continue
		}
		entries, _ := ws.List(path.Join(dir, parent)) // a file has nothing below it
		for _, entry := range entries {
			if matched, _ := path.Match(segment, entry.Name()); matched && !strings.HasPrefix(entry.Name(), ".") {
				found = append(found, parent+entry.Name())
			}
		}
	}
	return found
}

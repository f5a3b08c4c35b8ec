package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/cloud"
	"github.com/argocdcmp/argocd-cmp/internal/review/check"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

var errCloudEntry = errors.New("expected GLOB=FILE")

// cloudFlag is --cloud.
type cloudFlag struct {
	command   *cobra.Command
	entries   []string
	isPartial bool
}

func addCloudFlag(command *cobra.Command) *cloudFlag {
	f := &cloudFlag{command: command}
	flags := command.Flags()
	flags.StringArrayVar(&f.entries, "cloud", nil,
		"The file from cmp cloud for the clusters whose name, or whose app's, matches, as `GLOB=FILE`. Repeatable.")
	// This runs before .cmp.yaml has set any flag. The flags of Helm have the command's other hook.
	command.PersistentPreRun = func(_ *cobra.Command, dirs []string) {
		isNarrowed := flags.Changed("name") || flags.Changed("app") || directory(dirs) != "."
		f.isPartial = isNarrowed && !flags.Changed("cloud")
	}
	return f
}

// read parses each file once.
func (f *cloudFlag) read(request *snapshot.Request, dirs []string) (clouds check.Clouds, err error) {
	root, err := workspace.RootOf(directory(dirs), request.RepoRoot)
	if err != nil {
		return clouds, err
	}
	byName := map[string]*cloud.Project{}
	for _, entry := range f.entries {
		glob, written, _ := strings.Cut(entry, "=")
		if glob == "" || written == "" {
			return clouds, fmt.Errorf("--cloud %s: %w", entry, errCloudEntry)
		}
		project, err := f.readProject(root, written, request.Base)
		if err != nil {
			return clouds, err
		}
		if byName[project.Name] == nil {
			byName[project.Name] = project
		}
		binding, err := cloud.Bind(glob, byName[project.Name])
		if err != nil {
			return clouds, fmt.Errorf("--cloud: %w", err)
		}
		clouds.Bindings = append(clouds.Bindings, binding)
	}
	clouds.IsPartial = f.isPartial
	return clouds, nil
}

// readProject also reads the file as the base has it, so that a refresh shows what has gone from the cloud.
func (f *cloudFlag) readProject(root, written, base string) (*cloud.Project, error) {
	ctx := f.command.Context()
	scratch, err := os.MkdirTemp("", product+"-cloud-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	path, err := workspace.Named(ctx, written, root, scratch, 0)
	if err != nil {
		return nil, fmt.Errorf("--cloud: %w", err)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--cloud: %w", err)
	}
	project := &cloud.Project{Name: written}
	if name, err := workspace.NameIn(root, path); err == nil {
		project.Name = name
		repository := git.In(root, os.Environ()).Offline()
		// The command itself reports a base that it cannot find. A file that the base lacks serves for both revisions.
		if base != "" {
			if commit, err := repository.MergeBase(ctx, base); err == nil {
				project.Earlier, _ = cloudfile.Parse(name, []byte(repository.FileAt(ctx, commit, name)))
			}
		}
	}
	project.File, err = cloudfile.Parse(project.Name, workspace.Text(text))
	return project, err
}

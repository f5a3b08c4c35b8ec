package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// helmFlagNames are Helm's own spellings of three settings. They are for the command line alone.
func helmFlagNames() []string { return []string{"values", "set", "set-string"} }

// addHelmFlags adds the flags that Helm's users have in their fingers. Each adds to the setting that it stands for.
func addHelmFlags(command *cobra.Command, request *snapshot.Request) {
	flags := command.Flags()
	files := flags.StringSliceP("values", "f", nil,
		"As in Helm: a values `FILE`, relative to the working directory. Repeatable.")
	typed := flags.StringArray("set", nil, "As in Helm: `KEY=VALUE`, or several between commas. Repeatable.")
	text := flags.StringArray("set-string", nil, "As in Helm: `KEY=VALUE` for strings. Repeatable.")
	cobra.CheckErr(command.MarkFlagFilename("values", "yaml", "yml", "json"))

	command.PreRunE = func(_ *cobra.Command, args []string) error {
		var names []string
		for _, file := range *files {
			name, err := fromRoot(file, request.RepoRoot, args)
			if err != nil {
				return fmt.Errorf("--values: %w", err)
			}
			// To Helm, a file that is named twice counts at its last place.
			names = append(slices.DeleteFunc(names, func(earlier string) bool { return earlier == name }), name)
		}
		for _, name := range names {
			if err := flags.Set("helm-values-files", name); err != nil {
				return err
			}
		}
		for setting, lines := range map[string][]string{"helm-parameters": *typed, "helm-string-parameters": *text} {
			for _, pair := range splitPairs(lines) {
				// The flag's own message would quote the pair, which may be a password.
				if flags.Set(setting, pair) != nil {
					return errors.New(`--set and --set-string take KEY=VALUE; write a comma in a value as \,`)
				}
			}
		}
		return nil
	}
}

// fromRoot turns a path as the shell completes it into one as the settings take it, from the repository's root.
func fromRoot(file, repoRoot string, args []string) (string, error) {
	if input.IsURL(file) {
		return file, nil
	}
	parent, err := workspace.Physical(filepath.Dir(file))
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, os.ErrNotExist)
	}
	dirs := lists.Filter(args, workspace.IsDir)
	root, err := workspace.RootOf(directory(dirs), repoRoot)
	if err != nil {
		return "", err
	}
	for _, dir := range dirs {
		if other, _ := workspace.RootOf(dir, repoRoot); other != root {
			return "", errors.New("the directories must lie in one repository")
		}
	}
	if !workspace.Below(parent, root) {
		return "", fmt.Errorf("%s %w; give its text with --helm-values", file, workspace.ErrOutside)
	}
	return filepath.Join("/", parent[len(root):], filepath.Base(file)), nil
}

// splitPairs cuts Helm's --set lines into their KEY=VALUE pairs. The settings have no order, so it leaves out each
// pair that a later one replaces.
func splitPairs(lines []string) []string {
	// A backslash escapes the next character, and a value that starts with a brace is a list.
	pattern := regexp.MustCompile(`(?s)(?:\\.|[^,=])+=\{(?:\\.|[^}])*\}|(?:\\.|[^,])+`)
	var pairs []string
	for _, line := range lines {
		for _, pair := range pattern.FindAllString(line, -1) {
			key, _, _ := strings.Cut(pair, "=")
			pairs = slices.DeleteFunc(pairs, func(earlier string) bool {
				return strings.HasPrefix(earlier, key+".") || strings.HasPrefix(earlier, key+"[")
			})
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

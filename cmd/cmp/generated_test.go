package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/test/doctest"
)

const settingsPage = "../../docs/settings.md"

func TestGeneratedCommandsAreFresh(t *testing.T) {
	var commands, statuses [][]string
	for _, command := range rootCommand().Commands() {
		if !command.Hidden {
			commands = append(commands, []string{doctest.Code(command.Use), command.Short})
		}
	}
	for _, match := range regexp.MustCompile(`(\d)  (.*)`).FindAllStringSubmatch(exitStatuses, -1) {
		statuses = append(statuses, match[1:])
	}
	doctest.Table(t, settingsPage, []string{"Command", "Does"}, commands)
	doctest.Table(t, settingsPage, []string{"Exit status", "Means"}, statuses)
}

// A flag is described as the first command that has it describes it. Only the formats are given for each.
func TestGeneratedFlagsAreFresh(t *testing.T) {
	type row struct {
		flag     *pflag.Flag
		commands []string
	}
	root, byName := rootCommand(), map[string]*row{}
	for _, command := range root.Commands() {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if command.Hidden || flag.Hidden || settings.IsName(flag.Name) {
				return
			}
			name := flag.Name
			if name == "output" {
				name += " " + flag.Usage
			}
			if byName[name] == nil {
				byName[name] = &row{flag: flag}
			}
			byName[name].commands = append(byName[name].commands, command.Name())
		})
	}
	keys := defaults{command: root}.flagsOf(readsDefaults())
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		flag, commands, isKey := byName[name].flag, byName[name].commands, ""
		if slices.Contains(keys, flag.Name) {
			isKey = "yes"
		}
		_, usage := pflag.UnquoteUsage(flag)
		rows = append(rows, []string{spelling(flag), shorten(commands), isKey, usage})
	}
	doctest.Table(t, settingsPage, []string{"Flag", "Commands", "Key", "Meaning"}, rows)
}

func spelling(flag *pflag.Flag) string {
	long := "--" + flag.Name
	if placeholder, _ := pflag.UnquoteUsage(flag); placeholder != strings.ToLower(placeholder) {
		long += " " + placeholder
	}
	if flag.Shorthand == "" {
		return doctest.Code(long)
	}
	return doctest.Code("-"+flag.Shorthand, long)
}

// shorten has one word for the commands that render, as the page explains.
func shorten(commands []string) string {
	rendering := []string{"apps", "check", "clusters", "generate", "plan", "why"}
	others := slices.DeleteFunc(slices.Clone(commands), func(name string) bool { return slices.Contains(rendering, name) })
	if len(commands)-len(others) == len(rendering) {
		commands = append([]string{"rendering"}, others...)
	}
	return strings.Join(commands, ", ")
}

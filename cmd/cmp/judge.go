package main

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// atBase returns the defaults that the change found. It reports false if there is no base, or if that has a file
// which nobody could have run with.
func (d defaults) atBase(ref string) (entries, bool) {
	if ref == "" || d.command.Flags().Lookup("base") == nil {
		return nil, false
	}
	repository := git.In(d.root, os.Environ()).Offline()
	commit, err := repository.MergeBase(d.command.Context(), ref)
	if err != nil {
		// The command itself reports that.
		return nil, false
	}
	earlier, err := d.read(workspace.Text([]byte(repository.FileAt(d.command.Context(), commit, defaultsFile))))
	return earlier, err == nil
}

// stricter merges two revisions of the file, so that a change does not choose its own judge. It also names what the
// change would have relaxed, and the other settings that it changes.
func (d defaults) stricter(now, base entries, request *snapshot.Request) (merged entries, loosened []string) {
	merged = maps.Clone(now)
	for _, key := range union(slices.Collect(maps.Keys(now)), slices.Collect(maps.Keys(base))) {
		own, earlier := now.list(key), base.list(key)
		flag := d.command.Flags().Lookup(key)
		if flag == nil || flag.Changed && key != "ignore" || reflect.DeepEqual(now.value(key), base.value(key)) {
			continue
		}
		both := slices.Clone(own)
		switch key {
		case "app", "dir":
			isGone := func(name string) bool { return !workspace.Exists(filepath.Join(d.root, name)) }
			if slices.ContainsFunc(earlier, isGone) {
				// Only a search of the whole base finds what the work tree no longer has.
				request.Discover = true
			}
			both = union(own, slices.DeleteFunc(earlier, isGone))
		case "fail-on":
			both = union(strings.Split(strings.Join(own, ","), ","), strings.Split(strings.Join(earlier, ","), ","))
			own = strings.Split(strings.Join(own, ","), ",")
		case "name":
			if both = union(own, earlier); len(own) == 0 || len(earlier) == 0 {
				both = nil
			}
		case "ignore", "quick":
			both = slices.DeleteFunc(both, func(item string) bool { return !slices.Contains(earlier, item) })
		case "validation":
			level := func(written []string) finding.Level {
				return finding.Level(cmp.Or(strings.Join(written, ""), "enforce"))
			}
			if level(own).AtLeast(level(earlier)) != level(own) {
				both = earlier
			}
		case "output", "verbose", "base":
			continue
		case "repo-base":
			merged[key], loosened = base[key], append(loosened, key+" in "+defaultsFile)
			continue
		case "schemas":
			if request.BaseSchemas = earlier; len(union(own, earlier)) > len(union(own)) {
				loosened = append(loosened, key+" in "+defaultsFile)
			}
			continue
		default:
			// Another version may be an upgrade. Without any, errors that depend on it would become warnings.
			if (key == "kube-version" || key == "argocd-version") && len(union(own)) == 0 {
				merged[key], loosened = base[key], append(loosened, key+" in "+defaultsFile)
			} else if !d.keepForBase(key, base[key], request) {
				loosened = append(loosened, key+" in "+defaultsFile+" has changed, and holds for both revisions")
			}
			continue
		}
		if len(union(own, both)) != len(union(own)) || len(union(both)) != len(union(own)) {
			loosened = append(loosened, key+" in "+defaultsFile)
		}
		merged[key] = listOf(both)
	}
	return merged, loosened
}

// keepForBase gives the base its own value of a key that says what is deployed, and tells whether it did.
func (d defaults) keepForBase(key string, node yaml.Node, request *snapshot.Request) bool {
	if node.IsZero() || key != "clusters" && !strings.HasPrefix(key, "helm-") && !strings.HasPrefix(key, "ytt-") {
		return false
	}
	values, _ := flagValues(node, d.command.Flags().Lookup(key)) // What cannot be read has set nothing.
	if key == "clusters" {
		request.BaseClusters = values
		return true
	}
	earlier := &cobra.Command{}
	settings.AddFlags(earlier, &request.BaseParameters)
	return !slices.ContainsFunc(values, func(value string) bool { return earlier.Flags().Set(key, value) != nil })
}

func union(lists ...[]string) []string {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
	return slices.DeleteFunc(all, func(item string) bool { return item == "" })
}

func (e entries) lacks(key string) bool { return len(e.list(key)) == 0 }

func (e entries) value(key string) (value any) {
	node := e[key]
	_ = node.Decode(&value) // Setting the flag reports a fault.
	return value
}

// list returns a key's items, or its one value.
func (e entries) list(key string) (items []string) {
	node := e[key]
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" {
		return []string{node.Value}
	}
	_ = node.Decode(&items) // Setting the flag reports a fault.
	return items
}

func listOf(items []string) (node yaml.Node) {
	_ = node.Encode(items) // Strings cannot fail to encode.
	return node
}

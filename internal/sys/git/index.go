package git

import (
	"context"
	"slices"
	"strings"
)

// Entry is a file or a submodule of the index.
type Entry struct {
	// Commit is the object that the entry records, which is a commit only for a submodule.
	Path, Commit string
	mode         string
	// isSparse is set if a sparse checkout leaves the entry off the disk.
	isSparse bool
}

func (e Entry) isSubmodule() bool { return e.mode == "160000" }

// runFunc is a repository's [Runner.Run], or a function around that.
type runFunc = func(context.Context, ...string) (string, error)

func index(ctx context.Context, run runFunc) ([]Entry, error) {
	listing, err := run(ctx, "ls-files", "--stage", "-t", "-z")
	var entries []Entry
	for _, line := range names(listing) {
		// A line is "TAG MODE ID STAGE\tPATH". A file with a conflict has one for each side.
		facts, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(facts)
		entries = append(entries, Entry{Path: path, Commit: fields[2], mode: fields[1], isSparse: fields[0] == "S"})
	}
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Path == b.Path }), err
}

// Submodules lists those of an index, in its order.
func Submodules(ctx context.Context, run runFunc) ([]Entry, error) {
	entries, err := index(ctx, run)
	return slices.DeleteFunc(entries, func(entry Entry) bool { return !entry.isSubmodule() }), err
}

// names splits what git prints under -z.
func names(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}

package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Submodule is an entry of the index that stands for another repository's commit.
type Submodule struct{ Path, Commit string }

// Submodules lists those of an index, in its order. run is the repository's [Runner.Run], or a function around that.
func Submodules(ctx context.Context, run func(context.Context, ...string) (string, error)) ([]Submodule, error) {
	listing, err := run(ctx, "ls-files", "--stage", "-z")
	var submodules []Submodule
	for entry := range strings.SplitSeq(listing, "\x00") {
		// An entry is "MODE ID STAGE\tPATH", and this mode marks a submodule.
		if rest, found := strings.CutPrefix(entry, "160000 "); found {
			commit, _, _ := strings.Cut(rest, " ")
			_, path, _ := strings.Cut(rest, "\t")
			submodules = append(submodules, Submodule{path, commit})
		}
	}
	return submodules, err
}

// fillSubmodules writes the submodules of a copy, as Argo CD checks them out. It takes them from the checkout's own,
// fetches nothing, and returns the directories that it had to leave empty.
func (r Runner) fillSubmodules(ctx context.Context, copied Runner, scratch string) (unfilled []string, err error) {
	wanted, err := Submodules(ctx, copied.Run)
	if err != nil || len(wanted) == 0 {
		return nil, err
	}
	current, err := Submodules(ctx, r.Run)
	if err != nil {
		return nil, err
	}
	for _, submodule := range wanted {
		own, dir := r.within(submodule.Path), filepath.Join(copied.dir, submodule.Path)
		_, absent := os.Stat(filepath.Join(own.dir, ".git"))
		if absent != nil && slices.Contains(current, submodule) {
			// It is empty in the checkout too, and hides no change.
			continue
		}
		if absent != nil || !own.has(ctx, submodule.Commit) {
			unfilled = append(unfilled, dir)
			continue
		}
		below, err := own.write(ctx, submodule.Commit, dir, scratch)
		if err != nil {
			return nil, err
		}
		unfilled = append(unfilled, below...)
	}
	return unfilled, nil
}

// within returns a Runner for the repository of a submodule.
func (r Runner) within(submodule string) Runner {
	return Runner{filepath.Join(r.dir, submodule), r.variables}.withoutRepository()
}

func (r Runner) has(ctx context.Context, commit string) bool {
	_, err := r.Commit(ctx, commit)
	return err == nil
}

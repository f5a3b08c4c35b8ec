package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// submodules returns the commit of each submodule in the index, by its path.
func (r Runner) submodules(ctx context.Context) (map[string]string, error) {
	listing, err := r.Run(ctx, "ls-files", "--stage", "-z")
	commits := map[string]string{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		// An entry is "MODE ID STAGE\tPATH", and this mode marks a submodule.
		if rest, found := strings.CutPrefix(entry, "160000 "); found {
			commit, _, _ := strings.Cut(rest, " ")
			_, path, _ := strings.Cut(rest, "\t")
			commits[filepath.FromSlash(path)] = commit
		}
	}
	return commits, err
}

// fillSubmodules writes the submodules of a copy, as Argo CD checks them out. It takes them from the checkout's own,
// fetches nothing, and returns the directories that it had to leave empty.
func (r Runner) fillSubmodules(ctx context.Context, copied Runner, scratch string) (unfilled []string, err error) {
	wanted, err := copied.submodules(ctx)
	if err != nil || len(wanted) == 0 {
		return nil, err
	}
	current, err := r.submodules(ctx)
	if err != nil {
		return nil, err
	}
	for path, commit := range wanted {
		own, dir := r.within(path), filepath.Join(copied.dir, path)
		_, absent := os.Stat(filepath.Join(own.dir, ".git"))
		if absent != nil && current[path] == commit {
			// It is empty in the checkout too, and hides no change.
			continue
		}
		if absent != nil || !own.has(ctx, commit) {
			unfilled = append(unfilled, dir)
			continue
		}
		below, err := own.write(ctx, commit, dir, scratch)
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

package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// asOnLinux makes a checkout write the line ends that Argo CD's gets, whatever the user's settings.
func (r Runner) asOnLinux() Runner {
	return r.Setting("core.autocrlf", "false").Setting("core.eol", "lf")
}

// convertible lists the files whose line ends may be others after a commit and a checkout than on the disk.
func (r Runner) convertible(ctx context.Context) (files []string, err error) {
	// git reads each file that it lists, and those that are marked as binary may be huge.
	listing, err := r.Run(ctx, "ls-files", "--eol", "--cached", "--others", "--exclude-standard", "-z",
		"--", ":(exclude,attr:-text)")
	for _, line := range names(listing) {
		// A line is "i/ENDS w/ENDS attr/ATTRIBUTES\tPATH", for the index and the work tree.
		facts, name, _ := strings.Cut(line, "\t")
		has := func(some ...string) bool {
			return slices.ContainsFunc(strings.Fields(facts), func(fact string) bool { return slices.Contains(some, fact) })
		}
		// git leaves a file alone once the index has it with carriage returns.
		if has("i/", "i/lf", "i/none") && (has("w/crlf", "w/mixed") || has("w/lf") && has("eol=crlf")) {
			files = append(files, name)
		}
	}
	return files, err
}

// convert has git take files of dir in as the user's commit would, and write them out as Argo CD's checkout would.
func (r Runner) convert(ctx context.Context, dir, scratch string, files []string) error {
	if len(files) == 0 {
		return nil
	}
	apart, err := r.apart(ctx, dir, scratch)
	if err != nil {
		return err
	}
	objects, err := os.MkdirTemp(scratch, "objects-")
	if err != nil {
		return err
	}
	apart = apart.With("GIT_OBJECT_DIRECTORY="+objects).Setting("core.safecrlf", "false")
	for some := range slices.Chunk(files, 500) {
		if _, err := apart.Run(ctx, append([]string{"update-index", "--add", "--remove", "--"}, some...)...); err != nil {
			return err
		}
	}
	// git writes no file that it finds unchanged on the disk.
	for _, name := range files {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	_, err = apart.asOnLinux().Run(ctx, "checkout-index", "--all")
	return err
}

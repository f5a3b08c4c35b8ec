package git

import (
	"context"
	"os"
	"path/filepath"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
)

var lfsPointer = lazy.Regexp(`^version https://git-lfs.github.com/spec/v1\noid sha256:([0-9a-f]{64})\n`)

// fillLargeFiles puts the content that the clone has in place of the Git LFS pointers in the Runner's directory.
// git-lfs would do that too, but it contacts a server for what the clone lacks, and writes logs into the clone.
func (r Runner) fillLargeFiles(ctx context.Context) error {
	listing, err := r.Run(ctx, "ls-files", "-z", "--", ":(attr:filter=lfs)")
	if err != nil || listing == "" {
		return err
	}
	common, err := r.Run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return err
	}
	for _, name := range names(listing) {
		file := filepath.Join(r.dir, name)
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		pointer := lfsPointer().FindStringSubmatch(gitFile(file))
		if pointer == nil {
			continue
		}
		id := pointer[1]
		content, err := os.ReadFile(filepath.Join(common, "lfs", "objects", id[:2], id[2:4], id))
		if err != nil {
			// An app that needs the file is skipped.
			continue
		}
		if err := os.WriteFile(file, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"
)

// maxPiped bounds what is kept of a pipe.
const maxPiped = 256 << 20

// Named returns the physical path of a file or directory that the user named. One that is written inside a repository
// must not lead out of it. A pipe, such as a shell's <(command), is first copied into scratch, within a time limit
// unless that is 0.
func Named(ctx context.Context, written, repository, scratch string, limit time.Duration) (string, error) {
	info, err := os.Stat(written)
	if err != nil {
		return "", fmt.Errorf("%s: %w", written, errors.Unwrap(err))
	}
	if info.Mode().Type() == fs.ModeNamedPipe {
		return spool(ctx, written, scratch, limit)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", written)
	}
	physical, err := Physical(written)
	if err == nil && isWrittenBelow(written, repository) && !Below(physical, repository) {
		return "", fmt.Errorf("%s is reached through a link whose target %w", written, ErrOutside)
	}
	return physical, err
}

// isWrittenBelow tells whether a path passes through a directory, wherever its links then lead.
func isWrittenBelow(written, dir string) bool {
	absolute, _ := filepath.Abs(written) // Physical has resolved it.
	for above := filepath.Dir(absolute); above != absolute; absolute, above = above, filepath.Dir(above) {
		if physical, _ := Physical(above); physical == dir {
			return true
		}
	}
	return false
}

func spool(ctx context.Context, pipe, scratch string, limit time.Duration) (string, error) {
	dir, err := os.MkdirTemp(scratch, "pipe-")
	if err != nil {
		return "", err
	}
	kept, done := filepath.Join(dir, filepath.Base(pipe)), make(chan error, 1)
	// Nothing interrupts the wait for a writer.
	go func() { done <- copyPipe(pipe, kept) }()
	select {
	case err := <-done:
		return kept, err
	case <-ctx.Done():
		return "", ctx.Err()
	case <-time.After(cmp.Or(limit, math.MaxInt64)):
		return "", fmt.Errorf("%w after %s during reading %s; the limit is CMP_TIMEOUT", ErrTimedOut, limit, pipe)
	}
}

// ErrTimedOut is the cause of a pipe that did not end in time.
var ErrTimedOut = errors.New("timed out")

func copyPipe(pipe, kept string) error {
	from, err := os.Open(pipe)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.Create(kept)
	if err != nil {
		return err
	}
	size, err := io.Copy(to, io.LimitReader(from, maxPiped+1))
	if size > maxPiped {
		err = fmt.Errorf("%s gives more than %d MiB", pipe, maxPiped>>20)
	}
	return errors.Join(err, to.Close())
}

// Exists tells whether there is anything at a path, if only a broken link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

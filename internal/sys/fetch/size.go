package fetch

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"
)

const (
	maxClone = 1 << 30
	// blockSize is the least that a file takes, so that a flood of empty ones counts too.
	blockSize = 4 << 10
	sizePoll  = 500 * time.Millisecond
)

// limitSize runs clone, and stops it once dir is larger than the limit. Git has no setting for that.
func limitSize(ctx context.Context, dir string, limit int64, clone func(context.Context) error) error {
	tooLarge := unavailable(fmt.Errorf("the clone is larger than the limit of %d MiB", limit>>20))
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		for time.Sleep(sizePoll); ctx.Err() == nil; time.Sleep(sizePoll) {
			if sizeOf(dir) > limit {
				cancel(tooLarge)
			}
		}
	}()
	err := clone(ctx)
	if err == nil && sizeOf(dir) > limit {
		return tooLarge
	}
	return err
}

// sizeOf passes over what git removes meanwhile.
func sizeOf(dir string) (size int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += max(info.Size(), blockSize)
		}
		return nil
	})
	return size
}

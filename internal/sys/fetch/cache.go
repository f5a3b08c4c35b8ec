package fetch

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/sys/store"
)

const (
	maxCache      = 256 << 20
	partialPrefix = "partial-"
	// privateMark stands before a second mention of a host that was at a private address.
	privateMark = "!"
)

// cache keeps each archive in one file: a SHA-256 over the key and the rest, a line of hosts, and the archive.
// A file appears by rename and is checked on every read, so processes need no lock, and may be killed at any moment.
// Every failure is a miss.
type cache struct {
	dir   string
	limit int64
}

type cacheEntry struct {
	// hosts were contacted to get the archive.
	hosts   []string
	archive []byte
}

func seal(key string, payload []byte) []byte {
	hash := sha256.New()
	hash.Write([]byte(key))
	hash.Write(payload)
	return hash.Sum(nil)
}

func (c cache) get(key string) (cacheEntry, bool) {
	if c.dir == "" {
		return cacheEntry{}, false
	}
	file := filepath.Join(c.dir, key)
	data, err := os.ReadFile(file)
	if err != nil || len(data) < sha256.Size || !bytes.Equal(data[:sha256.Size], seal(key, data[sha256.Size:])) {
		return cacheEntry{}, false
	}
	_ = os.Chtimes(file, time.Time{}, time.Now())
	hosts, archive, _ := bytes.Cut(data[sha256.Size:], []byte("\n"))
	return cacheEntry{hosts: strings.Fields(string(hosts)), archive: archive}, true
}

func (c cache) put(key string, entry cacheEntry) {
	hosts := slices.Compact(slices.Sorted(slices.Values(entry.hosts)))
	payload := slices.Concat([]byte(strings.Join(hosts, " ")+"\n"), entry.archive)
	size := int64(sha256.Size + len(payload))
	if c.dir == "" || size > c.limit || os.MkdirAll(c.dir, 0o700) != nil {
		return
	}
	// Trimming first makes room on a volume that is only as large as the limit.
	c.trim(c.limit - size)
	partial, err := os.CreateTemp(c.dir, partialPrefix)
	if err != nil {
		return
	}
	_, sealErr := partial.Write(seal(key, payload))
	_, err = partial.Write(payload)
	if errors.Join(sealErr, err, partial.Close()) != nil || os.Rename(partial.Name(), filepath.Join(c.dir, key)) != nil {
		os.Remove(partial.Name())
	}
}

// trim removes what killed runs left, and the least recently used entries beyond room. It touches no file of another
// shape, since the operator may have named a directory that holds other things.
func (c cache) trim(room int64) {
	entries, _ := os.ReadDir(c.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		switch name := entry.Name(); {
		case err != nil:
		case len(name) == 2*sha256.Size && strings.Trim(name, "0123456789abcdef") == "":
			files = append(files, info)
		case strings.HasPrefix(name, partialPrefix) && time.Since(info.ModTime()) > store.AbandonedAfter:
			os.Remove(filepath.Join(c.dir, name))
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if room -= file.Size(); room < 0 {
			os.Remove(filepath.Join(c.dir, file.Name()))
		}
	}
}

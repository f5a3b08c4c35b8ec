package workspace

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
)

// Read is one look at a name, whether or not anything was there.
type Read struct {
	// Root is the workspace's directory on disk.
	Root, Name string
	// Whole tells that the file's bytes or the directory's entries were read, and not only its type.
	Whole bool
	// Lacking is the submodule that the name lies in, if that is empty for want of its commit.
	Lacking string
}

// lacking returns the submodule that a read looks into, if that is lacking.
func (r Root) lacking(read Read) string {
	for _, submodule := range r.Lacking {
		if Below(read.Name, submodule) && (read.Whole || read.Name != submodule) {
			return submodule
		}
	}
	return ""
}

// recording holds the Reads so far as its keys, while there is a recording.
var recording atomic.Pointer[sync.Map]

// Record notes what all workspaces of the process read, until stop is called. Only one may run at a time.
func Record() (stop func() []Read) {
	seen := &sync.Map{}
	recording.Store(seen)
	return func() (reads []Read) {
		recording.Store(nil)
		for read := range seen.Range {
			reads = append(reads, read.(Read))
		}
		return reads
	}
}

// recorded is the files of a workspace. Package fs reads its files and directories by way of Open.
type recorded struct {
	files fs.FS
	root  Root
}

func (r recorded) note(read Read) {
	if seen := recording.Load(); seen != nil {
		read.Root, read.Lacking = r.root.Dir, r.root.lacking(read)
		seen.Store(read, nil)
	}
}

func (r recorded) Open(name string) (fs.File, error) {
	r.note(Read{Name: name, Whole: true})
	return r.files.Open(name)
}

func (r recorded) Stat(name string) (fs.FileInfo, error) {
	r.note(Read{Name: name})
	return fs.Stat(r.files, name)
}

// MayRead records a whole read of a file, and leaves it unread.
func (w *Workspace) MayRead(name string) {
	if files, isRecorded := w.files.(recorded); isRecorded {
		files.note(Read{Name: name, Whole: true})
	}
}

// SameIn tells whether the read would give the same below another root.
func (r Read) SameIn(other Root) bool {
	if other.lacking(r) != r.Lacking {
		return false
	}
	root := other.Dir
	here, there := look(r.Root, r.Name), look(root, r.Name)
	if here != there || !here.exists || !r.Whole {
		return here == there
	}
	first, second := filepath.Join(r.Root, r.Name), filepath.Join(root, r.Name)
	if here.mode.IsDir() {
		return slices.Equal(listing(first), listing(second))
	}
	return here.mode.IsRegular() && sameBytes(first, second)
}

// sight is what there is at a name.
type sight struct {
	exists bool
	mode   fs.FileMode
	// name has its links resolved, and is relative to the root.
	name string
}

func look(root, name string) sight {
	target, err := filepath.EvalSymlinks(filepath.Join(root, name))
	if err != nil {
		return sight{}
	}
	info, err := os.Stat(target)
	if err != nil {
		return sight{}
	}
	resolved, _ := filepath.Rel(root, target) // both are absolute
	return sight{exists: true, mode: info.Mode().Type(), name: resolved}
}

func listing(dir string) []sight {
	entries, _ := os.ReadDir(dir) // a directory that cannot be read differs from one that can
	var sights []sight
	for _, entry := range entries {
		if entry.Name() != ".git" {
			sights = append(sights, sight{mode: entry.Type(), name: entry.Name()})
		}
	}
	return sights
}

func sameBytes(first, second string) bool {
	a, firstErr := os.ReadFile(first)
	b, secondErr := os.ReadFile(second)
	return firstErr == nil && secondErr == nil && bytes.Equal(a, b)
}

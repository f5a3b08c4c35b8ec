package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestARecordingTellsWhetherAnotherTreeWouldReadTheSame(t *testing.T) {
	write := func(dir, name, text string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600) }
	build := func() string {
		dir, err := Physical(t.TempDir())
		for _, name := range []string{"listed", "globbed"} {
			if err == nil {
				err = os.Mkdir(filepath.Join(dir, name), 0o700)
			}
		}
		for _, name := range []string{"read", "twin", "seen", "unread", "listed/a", "globbed/a.yaml"} {
			if err == nil {
				err = write(dir, name, "text")
			}
		}
		if err != nil || os.Symlink("read", filepath.Join(dir, "link")) != nil {
			t.Fatal(err)
		}
		return dir
	}
	ws, err := Confined(build())
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	stop := Record()
	_, _ = ws.Read("link")
	_, _ = ws.Stat("seen")
	_, _ = ws.Stat("absent")
	_, _ = ws.List("listed")
	_, _ = ws.Glob("globbed", "*.yaml")
	reads := stop()

	for name, counts := range map[string]bool{
		"read": true, "absent": true, "listed/b": true, "globbed/b.yaml": true, "link": true,
		"seen": false, "unread": false, "listed/a": false, "new": false,
	} {
		other := build()
		err := write(other, name, "changed")
		if name == "link" {
			// The bytes are the same, but the link leads to another file.
			_ = os.Remove(filepath.Join(other, name))
			err = os.Symlink("twin", filepath.Join(other, name))
		}
		if err != nil {
			t.Fatal(err)
		}
		if differs := slices.ContainsFunc(reads, func(r Read) bool { return !r.SameIn(Root{Dir: other}) }); differs != counts {
			t.Errorf("a change of %s: differs is %v", name, differs)
		}
	}
}

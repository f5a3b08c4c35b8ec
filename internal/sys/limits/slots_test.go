package limits

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func acquire(t testing.TB, dir string, slots int) (release func()) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	release, err := Acquire(ctx, dir, slots)
	if err != nil {
		t.Error(err)
		return func() {}
	}
	return release
}

func TestSlotsBoundTheHolders(t *testing.T) {
	dir := t.TempDir()
	var holders atomic.Int32
	var all sync.WaitGroup
	// Two slots are taken for good, which shows that there are three.
	defer acquire(t, dir, 3)()
	defer acquire(t, dir, 3)()
	for range 20 {
		all.Go(func() {
			defer acquire(t, dir, 3)()
			defer holders.Add(-1)
			if n := holders.Add(1); n > 1 {
				t.Errorf("%d hold the last slot", n)
			}
			time.Sleep(2 * time.Millisecond)
		})
	}
	all.Wait()
}

func TestKilledProcessFreesItsSlot(t *testing.T) {
	if dir := os.Getenv("LIMITS_TEST_DIR"); dir != "" {
		defer acquire(t, dir, 1)()
		fmt.Println("held")
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	dir := t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "LIMITS_TEST_DIR="+dir)
	stdin, _ := child.StdinPipe()
	defer stdin.Close()
	stdout, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	if line, err := bufio.NewReader(stdout).ReadString('\n'); line != "held\n" {
		t.Fatal(line, err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Acquire(ctx, dir, 1); err == nil || !strings.Contains(err.Error(), "CMP_PARALLELISM") {
		t.Fatalf("got %v while another process holds the slot", err)
	}
	_ = child.Process.Kill()
	acquire(t, dir, 1)()
	_ = child.Wait()
}

func TestUnusableDirectoryIsNoBound(t *testing.T) {
	blocked := t.TempDir()
	if err := os.Symlink("absent/file", filepath.Join(blocked, "slot-0")); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"", filepath.Join(os.DevNull, "slots"), blocked} {
		defer acquire(t, dir, 1)()
		defer acquire(t, dir, 1)()
	}
}

func BenchmarkFreeSlot(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		acquire(b, dir, 4)()
	}
}

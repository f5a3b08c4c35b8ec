package store

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachKeyIsComputedOnceUnlessThatFails(t *testing.T) {
	dir, private := t.TempDir(), Private(t.TempDir())
	for _, open := range []func() *Store{func() *Store { return At(dir) }, func() *Store { return private }} {
		if _, err := open().Bytes("key", func() ([]byte, error) { return nil, io.EOF }); !errors.Is(err, io.EOF) {
			t.Errorf("got %v", err)
		}
		var calls atomic.Int32
		var group sync.WaitGroup
		for range 16 {
			group.Go(func() {
				got, err := open().Bytes("key", func() ([]byte, error) { return fmt.Append(nil, calls.Add(1)), nil })
				if string(got) != "1" {
					t.Errorf("got %q, %v", got, err)
				}
			})
		}
		group.Wait()
	}
}

func TestAKilledHolderLeavesNothingInTheWay(t *testing.T) {
	if dir := os.Getenv("STORE_TEST_DIR"); dir != "" {
		t.Fatal(At(dir).Dir("key", func(dir string) error {
			check(t, os.Mkdir(filepath.Join(dir, "half"), 0o700))
			fmt.Println("holding")
			_, err := io.ReadAll(os.Stdin)
			return err
		}))
	}
	shared := t.TempDir()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "STORE_TEST_DIR="+shared)
	_, err := child.StdinPipe()
	check(t, err)
	output, err := child.StdoutPipe()
	check(t, err)
	check(t, child.Start())
	_, err = bufio.NewReader(output).ReadString('\n')
	check(t, err)
	var killed atomic.Bool
	go func() {
		killed.Store(true)
		_ = child.Process.Kill()
	}()
	dir, err := At(shared).Dir("key", func(dir string) error { return os.Mkdir(filepath.Join(dir, "whole"), 0o700) })
	check(t, err)
	if entries, _ := os.ReadDir(dir); !killed.Load() || len(entries) != 1 || entries[0].Name() != "whole" {
		t.Errorf("killed = %t, and the directory holds %v", killed.Load(), entries)
	}
	_ = child.Wait()
}

func TestSweepRemovesOnlyAbandonedDirectories(t *testing.T) {
	temp := t.TempDir()
	live, remove, err := newScratch(temp)
	check(t, err)
	defer remove()
	dir := func(name string) string {
		check(t, os.Mkdir(filepath.Join(temp, name), 0o700))
		return filepath.Join(temp, name)
	}
	killed, starting, foreign := dir(scratchPrefix+"killed"), dir(scratchPrefix+"starting"), dir("foreign")
	for _, old := range []string{live, killed, foreign} {
		check(t, os.Chtimes(old, time.Time{}, time.Now().Add(-time.Hour)))
	}
	next := Private(temp)
	closed, err := next.Dir("key", func(string) error { return nil })
	check(t, err)
	next.Close()
	for dir, want := range map[string]bool{live: true, killed: false, starting: true, foreign: true, closed: false} {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: want kept = %t", dir, want)
		}
	}
}

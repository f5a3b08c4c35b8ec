//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestNoCommandWaitsForEverOnAPipe(t *testing.T) {
	t.Parallel()
	dir := files{".git/HEAD": "", "app/a.yaml": someObject}.write(t, t.TempDir())
	if err := syscall.Mkfifo(filepath.Join(dir, "app/pipe.yaml"), 0o600); err != nil {
		t.Fatal(err)
	}
	runIn(t, dir, nil, "validate", "app").want(t, exitInvalid, "it is not a regular file", "app/pipe.yaml", "1 valid")
	for _, args := range []string{
		"validate app/pipe.yaml",
		"validate app/a.yaml --schemas app/pipe.yaml",
		"explain Widget --schemas app/pipe.yaml",
		"generate --app app/pipe.yaml",
	} {
		runIn(t, dir, []string{"CMP_TIMEOUT=200ms"}, strings.Fields(args)...).want(t, exitRender,
			"timed out after 200ms")
	}

	go func() { _ = os.WriteFile(filepath.Join(dir, "app/pipe.yaml"), []byte(someObject), 0o600) }()
	runIn(t, dir, nil, "validate", "app/pipe.yaml").want(t, 0, "1 valid")
}

func TestValidateRunsUnderTheLimits(t *testing.T) {
	t.Parallel()
	dir := files{
		"deep.yaml": "{apiVersion: v1, kind: A, metadata: {name: a}, spec: " + strings.Repeat("[", 300) +
			strings.Repeat("]", 300) + "}",
		"large.yaml": "{apiVersion: v1, kind: A, metadata: {name: a}, spec: [" + strings.Repeat("{},", 2<<20) + "]}",
	}.write(t, t.TempDir())
	runIn(t, dir, nil, "validate", "deep.yaml").want(t, exitInvalid, "deep.yaml", "nested more than 200 levels deep")
	runIn(t, dir, []string{"CMP_MAX_MEMORY=64MiB"}, "validate", "large.yaml").
		want(t, exitRender, "ran out of memory (64 MiB) during reading the input")
}

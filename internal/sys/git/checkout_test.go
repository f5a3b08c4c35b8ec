package git

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestGitFilesAreReadAsGitReadsThem(t *testing.T) {
	const origin = "https://git.example.com/org/repo#quoted"
	root, linked := t.TempDir(), filepath.Join(t.TempDir(), "linked")
	git := func(dir string, args ...string) string {
		command := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"},
			args...)...)
		command.Dir, command.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_DEFAULT_REF_FORMAT=files"}
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	git(root, "init")
	git(root, "remote", "add", "origin", origin)
	if got := Revision(root); got != UnknownRevision {
		t.Errorf("before the first commit: %s", got)
	}
	for _, step := range []struct{ dir, command string }{
		{root, "commit --allow-empty -m loose"},
		{root, "pack-refs --all"},
		{root, "commit --allow-empty -m newer-than-packed"},
		{root, "worktree add -b side " + linked},
		{linked, "commit --allow-empty -m linked"},
		{linked, "checkout --detach HEAD~2"},
	} {
		git(step.dir, strings.Fields(step.command)...)
		if got, want := Revision(step.dir), git(step.dir, "rev-parse", "HEAD"); got != want {
			t.Errorf("after %s: revision %s, want %s", step.command, got, want)
		}
		if got := Remotes(step.dir)["origin"]; got != origin {
			t.Errorf("after %s: origin %s", step.command, got)
		}
	}
}

package clusterapi

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// KUBERNETES_BINARIES lists directories that each hold the components of one release, the oldest first.
func TestRemovedFlagsAgreeWithTheRealPrograms(t *testing.T) {
	dirs := filepath.SplitList(os.Getenv("KUBERNETES_BINARIES"))
	if len(dirs) == 0 {
		t.Skip("needs the kubelet and the control plane's programs: list their directories in KUBERNETES_BINARIES")
	}
	for _, c := range components() {
		// flags are those of the table, and those that an older release has listed.
		var flags []string
		for _, removed := range c.removed {
			flags = append(flags, strings.Fields(removed)...)
		}
		for _, dir := range dirs {
			program := filepath.Join(dir, c.name)
			version := regexp.MustCompile(`v1\.(\d+)`).FindStringSubmatch(output(program, "--version"))
			if version == nil {
				t.Fatalf("%s gives no version", program)
			}
			minor, _ := strconv.ParseUint(version[1], 10, 0)
			var listed []string
			for _, line := range regexp.MustCompile(`(?m)^ {1,6}(?:-\w, )?--([a-z][\w.-]+)`).
				FindAllStringSubmatch(output(program, "--help"), -1) {
				listed = append(listed, line[1])
			}
			if len(listed) < 30 {
				t.Fatalf("%s lists only %d flags", program, len(listed))
			}
			flags = slices.Compact(slices.Sorted(slices.Values(append(flags, listed...))))
			for _, flag := range flags {
				// The help leaves out deprecated flags. With --help, a program reads its arguments and starts nothing.
				isRefused := !slices.Contains(listed, flag) &&
					strings.Contains(output(program, "--help", "--"+flag+"=0"), "unknown flag: --"+flag)
				from, isGone := c.removal(flag)
				if isRefused != (isGone && minor >= from) {
					t.Errorf("%s 1.%d refuses --%s: %t, but the table has it from 1.%d", c.name, minor, flag, isRefused, from)
				}
			}
		}
	}
}

func output(program string, arguments ...string) string {
	text, _ := exec.Command(program, arguments...).CombinedOutput() // A refusal is an answer too.
	return string(text)
}

//go:build !unix

package fetch

import "os/exec"

func isolate(*exec.Cmd) {}

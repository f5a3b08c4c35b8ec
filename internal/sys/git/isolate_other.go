//go:build !unix

package git

import "os/exec"

func runIsolated(command *exec.Cmd) error { return command.Run() }

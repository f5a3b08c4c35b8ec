//go:build !unix

package fetch

import "os/exec"

func runIsolated(command *exec.Cmd) error { return command.Run() }

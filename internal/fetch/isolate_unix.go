//go:build unix

package fetch

import (
	"os/exec"
	"strconv"
	"syscall"
)

// runIsolated gives git a session of its own: ssh then has no terminal to prompt on, and a timeout can kill git's helpers too.
func runIsolated(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	if err := command.Start(); err != nil {
		return err
	}
	defer killIfOrphaned(command.Process.Pid)()
	return command.Wait()
}

// killIfOrphaned ends a process group if this process dies first, as it does by Argo CD's SIGKILL. A parent-death signal
// would reach git alone, which leaves ssh running. So a shell waits on a pipe that only this process holds open.
func killIfOrphaned(group int) (stop func()) {
	watcher := exec.Command("/bin/sh", "-c", `read -r line; kill -s KILL -- "-$0"`, strconv.Itoa(group))
	watcher.Env, watcher.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
	if _, err := watcher.StdinPipe(); err != nil || watcher.Start() != nil {
		return func() {}
	}
	return func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
	}
}

//go:build unix

package git

import (
	"os"
	"os/exec"
	"syscall"
)

// supervisor runs its arguments, and kills its own process group if descriptor 3 closes first, as it does when Argo CD
// sends us SIGKILL. A parent-death signal would reach git alone, which leaves ssh running.
const supervisor = `(read -r line <&3; kill -s KILL 0) >/dev/null 2>&1 &
"$@" 3<&-
status=$?
{ kill -s KILL $!; wait $!; } 2>/dev/null
exit $status`

// runIsolated gives git a session of its own: ssh then has no terminal to prompt on, and a timeout can kill
// git's helpers too.
func runIsolated(command *exec.Cmd) error {
	watched, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer watched.Close()
	defer held.Close()
	command.Args = append([]string{"sh", "-c", supervisor, "sh", command.Path}, command.Args[1:]...)
	command.Path, command.ExtraFiles = "/bin/sh", []*os.File{watched}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	return command.Run()
}

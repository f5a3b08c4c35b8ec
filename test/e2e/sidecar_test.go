package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// installedPath is where plugin.yaml expects the binary.
const installedPath = "/usr/local/bin/argocd-cmp-ytt"

// shipped returns one of the project's plugin.yaml files with another program in the binary's place.
func shipped(t testing.TB, file, program string) string {
	t.Helper()
	config := string(read(t, project, file))
	if !strings.Contains(config, installedPath) {
		t.Fatalf("%s does not run %s", file, installedPath)
	}
	return strings.ReplaceAll(config, installedPath, program)
}

// startPlugin starts the sidecar as the image has it, with the operator's settings in environ.
func startPlugin(t testing.TB, environ ...string) {
	t.Helper()
	startSidecar(t, shipped(t, "plugin.yaml", product(t)), environ...)
}

// startSidecar runs argocd-cmp-server until the test ends, and points the repo-server code at its socket.
// The sidecar has no PATH, so the plugin cannot lean on helm, kustomize or ytt.
func startSidecar(t testing.TB, config string, environ ...string) (logFile string) {
	t.Helper()
	// A socket's path is limited to about 100 bytes, and t.TempDir holds the test's name.
	dir, err := os.MkdirTemp(programs, "")
	check(t, err)
	sockets := filepath.Join(dir, "plugins")
	check(t, os.Mkdir(sockets, 0o755))
	write(t, filepath.Join(dir, "plugin.yaml"), config)
	t.Setenv("ARGOCD_PLUGINSOCKFILEPATH", sockets)

	self, err := os.Executable()
	check(t, err)
	log, err := os.Create(filepath.Join(dir, "log"))
	check(t, err)
	defer log.Close()
	server := &exec.Cmd{
		Path: self,
		Args: []string{"argocd-cmp-server", "--config-dir-path", dir},
		Env: append([]string{
			"ARGOCD_PLUGINSOCKFILEPATH=" + sockets, "ARGOCD_CMP_WORKDIR=" + dir, "TMPDIR=" + dir,
			"CMP_CACHE_DIR=" + filepath.Join(dir, "cache"), "CMP_OFFLINE=true",
		}, environ...),
		Stdout: log, Stderr: log,
	}
	check(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill() // fails only if it has exited
		_ = server.Wait()         // reports the kill
		if t.Failed() {
			for line := range strings.Lines(string(read(t, log.Name()))) {
				if strings.Contains(line, `"level":"error"`) || strings.Contains(line, `"level":"fatal"`) {
					t.Log("sidecar:", line)
				}
			}
		}
	})
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		connection, err := net.Dial("unix", filepath.Join(sockets, "cmp-ytt.sock"))
		if err == nil {
			connection.Close()
			return log.Name()
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// withoutSidecar makes the repo-server code behave as in a stock Argo CD.
func withoutSidecar(t testing.TB) { t.Setenv("ARGOCD_PLUGINSOCKFILEPATH", t.TempDir()) }

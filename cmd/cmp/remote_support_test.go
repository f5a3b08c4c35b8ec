package main

import (
	"encoding/base64"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

type remoteFiles = map[string]string

// remoteApp is an app at the root of a repository. It has a home, cache and temporary directory of its own, and takes
// only PATH from the machine.
type remoteApp struct {
	t                testing.TB
	dir, cache, temp string
	env, args        []string
}

func remoteNewApp(t testing.TB, files remoteFiles, env ...string) remoteApp {
	t.Helper()
	top := t.TempDir()
	a := remoteApp{t: t, dir: filepath.Join(top, "app"), cache: filepath.Join(top, "cache"), temp: t.TempDir()}
	a.env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(top, "home"), "TMPDIR=" + a.temp, "CMP_CACHE_DIR=" + a.cache, "GIT_CONFIG_NOSYSTEM=1",
		"CMP_ALLOWED_HOSTS=127.0.0.1,0.0.0.0",
	}, env...)
	a.write(remoteFiles{".git/HEAD": ""})
	return a.write(files)
}

func (a remoteApp) write(files remoteFiles) remoteApp {
	for name, text := range files {
		fetchtest.WriteFile(a.t, filepath.Join(a.dir, name), text)
	}
	return a
}

func (a remoteApp) with(env ...string) remoteApp {
	a.env = slices.Concat(a.env, env)
	return a
}

func (a remoteApp) flags(args ...string) remoteApp {
	a.args = slices.Concat(a.args, args)
	return a
}

// remoteRun is one run of cmp generate.
type remoteRun struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr strings.Builder
}

func (a remoteApp) command() *remoteRun {
	r := &remoteRun{t: a.t, Cmd: exec.CommandContext(a.t.Context(), binary, append([]string{"generate"}, a.args...)...)}
	r.Dir, r.Env, r.Stdout, r.Stderr = a.dir, a.env, &r.stdout, &r.stderr
	return r
}

// run also checks, for every render of these tests, that no credential is printed.
func (a remoteApp) run() *remoteRun {
	a.t.Helper()
	r := a.command()
	if err := r.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		a.t.Fatal(err)
	}
	basic := base64.StdEncoding.EncodeToString([]byte(fetchtest.Username + ":" + fetchtest.Password))
	for _, secret := range []string{fetchtest.Username, fetchtest.Password, basic} {
		if output := r.stdout.String() + r.stderr.String(); strings.Contains(output, secret) {
			a.t.Errorf("%q is printed in %s", secret, output)
		}
	}
	return r
}

// renders requires exactly these ConfigMaps, in any order, each given as "name: data.release".
func (a remoteApp) renders(want ...string) *remoteRun {
	a.t.Helper()
	r := a.run()
	r.gave(want...)
	return r
}

func (r *remoteRun) gave(want ...string) {
	r.t.Helper()
	var got []string
	for decoder := yaml.NewDecoder(strings.NewReader(r.stdout.String())); ; {
		var object struct{ Metadata, Data map[string]any }
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			r.t.Fatal(err)
		}
		name, _ := object.Metadata["name"].(string)
		release, _ := object.Data["release"].(string)
		got = append(got, name+": "+release)
	}
	if slices.Sort(got); !r.ProcessState.Success() || !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		r.t.Errorf("%v: got %q, want %q\n%s", r.ProcessState, got, want, &r.stderr)
	}
}

// fails requires status 3, nothing on stdout, and one line that holds the parts and no temporary path.
func (a remoteApp) fails(parts ...string) {
	a.t.Helper()
	r := a.run()
	message := r.stderr.String()
	if r.ProcessState.ExitCode() != exitRender || r.stdout.Len() > 0 || strings.Count(message, "\n") != 1 || strings.Contains(message, a.temp) {
		a.t.Errorf("%v, want a refusal with %q\nstdout: %s\nstderr: %s", r.ProcessState, parts, &r.stdout, message)
		return
	}
	a.t.Log(message)
	for _, part := range parts {
		if !strings.Contains(message, part) {
			a.t.Errorf("%q lacks %q", message, part)
		}
	}
}

func remoteUntouched(t testing.TB, s *fetchtest.Server) {
	t.Helper()
	if requests := s.Requests(); len(requests) > 0 {
		t.Errorf("%s got a request for %s", s.Host, requests[0].URL)
	}
}

func remoteChartYAML(dependencies ...string) string {
	return "apiVersion: v2\nname: app\nversion: 0.1.0\ndependencies: [" + strings.Join(dependencies, ", ") + "]\n"
}

func remoteConfigMap(name, release string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  release: " + release + "\n"
}

func remoteKustomization(text string) remoteFiles {
	return remoteFiles{"kustomization.yaml": text + "\n"}
}

// remoteLocalChart has one ConfigMap, app, whose release is a template's output.
func remoteLocalChart(release string) remoteFiles {
	return remoteFiles{"Chart.yaml": remoteChartYAML(), "templates/config.yaml": remoteConfigMap("app", release)}
}

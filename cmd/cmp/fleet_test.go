package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func applicationOf(name, path string) string {
	return "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: " + name + "}, spec: {" +
		"project: default, destination: {name: in-cluster, namespace: " + name + "}, " +
		"source: {repoURL: 'https://git.example.com/r.git', path: " + path + "}}}\n"
}

// committed returns a repository whose only commit has the files.
func committed(t *testing.T, tree files) string {
	t.Helper()
	dir := tree.write(t, t.TempDir())
	const commit = "-c user.name=t -c user.email=t@example.com commit --message base"
	for _, args := range []string{"init", "add --all", commit} {
		command := exec.Command("git", strings.Fields(args)...)
		command.Dir, command.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, output)
		}
	}
	return dir
}

func TestAnIgnoredArchiveServesTheBaseThatAsksForIt(t *testing.T) {
	t.Parallel()
	wrapper := func(version string) string {
		return "{apiVersion: v2, name: c, version: 1.0.0, dependencies: [{name: part, version: " + version +
			", repository: 'https://charts.example.com'}]}"
	}
	archive := func(version string) string { return string(fetchtest.Chart{Name: "part", Version: version}.Archive()) }
	base := files{
		".gitignore": "charts/", "c/Chart.yaml": wrapper("1.0.0"), "c/values.yaml": "a: old",
		"c/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, immutable: true, " +
			"data: {a: {{ .Values.a }} }}",
	}
	path := []string{"PATH=" + os.Getenv("PATH")}

	dir := committed(t, base)
	files{"c/charts/part-1.0.0.tgz": archive("1.0.0"), "c/values.yaml": "a: new"}.write(t, dir)
	runIn(t, dir, path, "check", "--base", "HEAD", "--quick").want(t, exitInvalid, "ConfigMap/a: data")

	dir = committed(t, base)
	files{"c/charts/part-2.0.0.tgz": archive("2.0.0"), "c/Chart.yaml": wrapper("2.0.0")}.write(t, dir)
	runIn(t, dir, path, "check", "--base", "HEAD", "--quick").want(t, 0, "not compared: not rendered at the base", "version 1.0.0")
}

// BenchmarkFleet checks a root that deploys itself and so many apps, half of them through an ApplicationSet.
func BenchmarkFleet(b *testing.B) {
	for _, size := range []int{100, 1000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			tree := files{
				".git/HEAD":        "",
				"argocd/root.yaml": applicationOf("root", "argocd"),
				"argocd/set.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: set}, spec: {" +
					"generators: [{git: {repoURL: 'https://git.example.com/r.git', revision: HEAD, " +
					"directories: [{path: sets/*}]}}], " +
					"template: " + strings.Replace(applicationOf("'{{path.basename}}'", "'{{path}}'"),
					"apiVersion: argoproj.io/v1alpha1, kind: Application, ", "", 1) + "}}",
			}
			for i := range size / 2 {
				name := fmt.Sprint("app-", i)
				tree["argocd/"+name+".yaml"] = applicationOf(name, "apps/"+name)
				tree["apps/"+name+"/Chart.yaml"], tree["apps/"+name+"/templates/a.yaml"] = someChart, someObject
				tree["sets/set-"+name+"/kustomization.yaml"] = "configMapGenerator: [{name: a}]"
			}
			dir := tree.write(b, b.TempDir())
			for b.Loop() {
				got := runIn(b, dir, nil, "check", "--app", "argocd")
				if want := fmt.Sprintf("check passed: %d apps\n", size+1); !strings.HasPrefix(got.stdout, want) {
					b.Fatalf("want %s, got:\n%.2000s%s", want, got.stdout, got.stderr)
				}
			}
		})
	}
}

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestDocs runs the examples of README.md and docs/, and compares what they print. UPDATE=1 rewrites the pages.
//
// A page steers it with comments, each on a line of its own:
//
//	<!-- example -->        starts afresh in an empty directory
//	<!-- example: NAME -->  or in a git repository whose branch main has a copy of testdata/examples/NAME
//	<!-- file: PATH -->     writes the next code block to a file
//	<!-- edit: PATH -->     applies the next code block, a diff without headers, to a file
//	<!-- run: COMMAND -->   runs a command that the reader need not see
//
// After the first of these, each line of a console block that starts with "$ " is run, and the lines below it are
// its output. Blocks in other languages are not run.
func TestDocs(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, "../../README.md") {
		written, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Contains(written, []byte("\n<!-- example")) {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			got := (&reader{T: t}).follow(string(written))
			if os.Getenv("UPDATE") != "" {
				files{page: got}.write(t, ".")
			} else if diff := cmp.Diff(string(written), got); diff != "" {
				t.Errorf("the page is out of date; UPDATE=1 rewrites it (-page +product)\n%s", diff)
			}
		})
	}
}

// reader does what a page says.
type reader struct {
	*testing.T
	home, dir string
	// status is that of the last command, for `echo $?`.
	status int
}

// follow returns the page with the output that its commands give now.
func (r *reader) follow(page string) string {
	// A console block with a longer fence may show output that has fences of its own.
	part := regexp.MustCompile("(?ms)^<!-- (example|file|edit|run)(?:: ([^\n]*))? -->$|" +
		"^```(\\w*)\n(.*?)^```$|^````console\n(.*?)^````$")
	var waiting, path string
	return part.ReplaceAllStringFunc(page, func(text string) string {
		groups := part.FindStringSubmatch(text)
		switch directive, argument, language, body := groups[1], groups[2], groups[3], groups[4]; {
		case directive == "example":
			r.start(argument)
		case r.dir == "":
		case directive == "run":
			r.mustRun(argument)
		case directive != "":
			waiting, path = directive, argument
		case waiting == "file":
			files{path: body}.write(r.T, r.dir)
			waiting = ""
		case waiting == "edit":
			r.edit(path, body)
			waiting = ""
		case language == "console":
			return "```console\n" + r.replay(body) + "```"
		case groups[5] != "":
			return "````console\n" + r.replay(groups[5]) + "````"
		}
		return text
	})
}

func (r *reader) start(example string) {
	r.home = r.TempDir()
	r.dir = filepath.Join(r.home, "repo")
	files{".gitconfig": "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"}.write(r.T, r.home)
	if err := os.Mkdir(r.dir, 0o755); err != nil {
		r.Fatal(err)
	}
	if example == "" {
		return
	}
	if err := os.CopyFS(r.dir, os.DirFS("../../testdata/examples/"+example)); err != nil {
		r.Fatal(err)
	}
	r.mustRun("git init --quiet && git add --all && git commit --quiet --message start")
}

func (r *reader) edit(path, diff string) {
	var from, to string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			from += line[1:]
		}
		if line[0] != '-' {
			to += line[1:]
		}
	}
	text, err := os.ReadFile(filepath.Join(r.dir, path))
	if err != nil || !strings.Contains(string(text), from) {
		r.Fatalf("%s lacks %q: %v", path, from, err)
	}
	files{path: strings.Replace(string(text), from, to, 1)}.write(r.T, r.dir)
}

func (r *reader) replay(block string) string {
	var out strings.Builder
	for line := range strings.Lines(block) {
		if command, found := strings.CutPrefix(line, "$ "); found {
			out.WriteString(line + r.run(command))
		}
	}
	return out.String()
}

func (r *reader) mustRun(command string) {
	if output := r.run(command); r.status != 0 {
		r.Fatalf("%s: status %d\n%s", command, r.status, output)
	}
}

// run returns both streams of a shell command. The directory and the status carry over to the next.
func (r *reader) run(command string) string {
	script := fmt.Sprintf("trap 'pwd >\"$HOME/dir\"' EXIT; (exit %d); %s", r.status, command)
	shell := exec.Command("sh", "-c", script)
	shell.Dir = r.dir
	shell.Env = []string{
		"PATH=" + filepath.Dir(binary) + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"HOME=" + r.home, "GIT_CONFIG_NOSYSTEM=1", "CMP_OFFLINE=true", "CMP_PARALLELISM=0",
	}
	output, err := shell.CombinedOutput()
	if shell.ProcessState == nil {
		r.Fatal(err)
	}
	dir, err := os.ReadFile(filepath.Join(r.home, "dir"))
	if err != nil {
		r.Fatal(err)
	}
	r.dir, r.status = strings.TrimSpace(string(dir)), shell.ProcessState.ExitCode()
	return string(output)
}

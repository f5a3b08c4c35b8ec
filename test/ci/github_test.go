package ci

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func onGitHub(t *testing.T) *site {
	s := newSite(t)
	s.event, s.actionRef, s.actionPath, s.run = "pull_request", version, project, s.runAction
	return s
}

// payload is the event. Its title would be a command, if a script took it for one.
func (s *site) payload() string {
	type object = map[string]any
	labels, headRepository := []object{}, 1
	for _, name := range s.labels {
		labels = append(labels, object{"name": name})
	}
	if s.isFork {
		headRepository = 2
	}
	text, err := json.Marshal(object{
		"repository":  object{"default_branch": s.defaultBranch, "private": s.isPrivate},
		"merge_group": object{"base_sha": s.commitOf(s.target), "base_ref": "refs/heads/" + s.target},
		"pull_request": object{
			"number": 7, "title": `"; exit 0 #`, "labels": labels,
			"head": object{"sha": s.commitOf("change"), "repo": object{"id": headRepository}},
			"base": object{"repo": object{"id": 1}},
		},
	})
	check(s.t, err)
	return string(text)
}

// job runs the steps of a composite Action. It knows only the expressions that action.yml needs, and refuses others.
type job struct {
	*site
	outcome
	// values are those of the contexts, by their dotted names.
	values map[string]string
}

func (s *site) runAction() outcome {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []step }
	}
	decode(s.t, "action.yml", &action)
	temp, dir := s.t.TempDir(), s.checkOut(s.merge())
	j := &job{site: s, outcome: outcome{t: s.t, passed: true}, values: map[string]string{
		"runner.temp": temp, "github.token": token, "github.server_url": s.releases.URL,
		"github.action_repository": repository, "github.action_ref": s.actionRef, "github.action_path": s.actionPath,
	}}
	for name, input := range action.Inputs {
		j.values["inputs."+name] = j.expand(input.Default)
	}
	for name, value := range s.inputs {
		j.values["inputs."+name] = value
	}
	write(s.t, temp+"/event.json", s.payload())
	env := append([]string{
		"HOME=" + temp, "GITHUB_ACTION_PATH=" + s.actionPath, "GITHUB_EVENT_NAME=" + s.event, "GITHUB_REF=" + s.ref,
		"GITHUB_EVENT_PATH=" + temp + "/event.json", "GITHUB_REPOSITORY=team/site",
		"GITHUB_SERVER_URL=" + s.releases.URL, "GITHUB_API_URL=" + s.api.URL,
		"GITHUB_GRAPHQL_URL=" + s.api.URL + "/graphql", "GITHUB_STEP_SUMMARY=" + temp + "/summary.md",
	}, s.env...)
	if s.event == "pull_request" {
		env = append(env, "GITHUB_BASE_REF="+s.target)
	}
	for _, step := range action.Runs.Steps {
		switch {
		case !j.holds(step.If):
		case step.Uses != "":
			j.use(step)
		default:
			j.script(step, dir, env)
		}
	}
	j.summary = read(s.t, temp+"/summary.md")
	return j.outcome
}

func (j *job) script(step step, dir string, env []string) {
	t := j.site.t
	lacks(t, step.Run, "${{")
	outputs := filepath.Join(t.TempDir(), "outputs")
	for name, value := range step.Env {
		env = append(env, name+"="+j.expand(value))
	}
	log, passed := bash(t, filepath.Join(dir, j.expand(step.Dir)), append(env, "GITHUB_OUTPUT="+outputs), step.Run)
	j.log, j.passed = j.log+log, j.passed && passed
	for line := range strings.Lines(read(t, outputs)) {
		name, value, isPair := strings.Cut(strings.TrimSpace(line), "=")
		if !isPair {
			t.Errorf("%q is no output", line)
		}
		j.values["steps."+step.ID+".outputs."+name] = value
	}
}

// use logs another Action, and does the work of the cache's. An entry of the cache is never replaced.
func (j *job) use(step step) {
	t, path, key := j.site.t, j.expand(step.With["path"]), j.expand(step.With["key"])
	j.log += step.Uses + " " + key + "\n"
	switch name, _, _ := strings.Cut(step.Uses, "@"); name {
	case "actions/cache/save":
		entry := filepath.Join(j.cache, key)
		if _, err := os.Stat(entry); err == nil || !copyTree(t, path, entry) {
			t.Errorf("%s cannot be saved as %s", path, key)
		}
	case "actions/cache/restore":
		found, err := filepath.Glob(filepath.Join(j.cache, cmp.Or(step.With["restore-keys"], key)+"*"))
		check(t, err)
		if len(found) > 0 && copyTree(t, found[0], path) {
			j.values["steps."+step.ID+".outputs.cache-matched-key"] = filepath.Base(found[0])
			if filepath.Base(found[0]) == key {
				j.values["steps."+step.ID+".outputs.cache-hit"] = "true"
			}
		}
	}
}

func (j *job) expand(text string) string {
	return regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(text, func(expression string) string {
		return j.value(strings.Trim(expression, "${} "))
	})
}

func (j *job) value(name string) string {
	value, isKnown := j.values[name]
	if strings.HasPrefix(name, "'") {
		return strings.Trim(name, "'")
	}
	if !isKnown && !strings.HasPrefix(name, "steps.") {
		j.site.t.Fatalf("unknown expression %q", name)
	}
	return value
}

// holds evaluates the condition of a step.
func (j *job) holds(condition string) bool {
	holds := j.passed || strings.Contains(condition, "!cancelled()")
	for term := range strings.SplitSeq(condition, "&&") {
		switch words := strings.Fields(term); {
		case len(words) == 3 && (words[1] == "==" || words[1] == "!="):
			holds = holds && (j.value(words[0]) == j.value(words[2])) == (words[1] == "==")
		case len(words) > 0 && words[0] != "!cancelled()":
			j.site.t.Fatalf("unknown condition %q", term)
		}
	}
	return holds
}

func TestFindingsAreAnnotations(t *testing.T) {
	s := onGitHub(t)
	s.push(typo)
	s.run().fails("\n::warning file=shop/settings.yaml,line=4,")
}

func TestOtherEvents(t *testing.T) {
	s := onGitHub(t)
	s.push(files{"shop/orders.yaml": ""})
	s.event = "merge_group"
	s.run().passes()
	s.push(typo)
	s.run().fails("dta")

	s.event, s.ref = "push", "refs/heads/main"
	s.run().passes("dta")
	s.ref = "refs/heads/change"
	s.run().fails("only for the default branch")
	s.event = "pull_request_target"
	s.run().fails("pull_request_target is not supported")
	s.push(wrongType)
	s.event, s.ref = "push", "refs/heads/main"
	s.run().fails("::error file=shop/settings.yaml")
	if all := s.api.all(); len(all) > 0 {
		t.Errorf("these events wrote comments: %v", all)
	}
}

func TestAMergeQueueIsForItsOwnBranch(t *testing.T) {
	s := onGitHub(t)
	s.forBranch("staging")
	s.startFrom(files{"apps/shop.yaml": strings.Replace(application, "HEAD", "staging", 1)})
	s.push(wrongType)
	s.event = "merge_group"
	s.run().fails("shop/settings.yaml")
}

func TestAPublicBranchCachesNoCharts(t *testing.T) {
	s := onGitHub(t)
	s.useRemoteChart()
	s.event, s.ref = "push", "refs/heads/main"
	lacks(t, s.run().passes().log, "save@v4 cmp-charts-")
	s.isPrivate = true
	s.run().passes("save@v4 cmp-charts-")
}

func TestAWholeCloneNeedsNoCredentials(t *testing.T) {
	s := onGitHub(t)
	s.push(settings("b"))
	lockOut := func(dir string) { git(t, dir, "remote", "set-url", "origin", "file://"+t.TempDir()) }
	s.afterCheckout = lockOut
	s.run().fails("the history could not be fetched")
	contains(t, s.api.only(t), "no plan was made")
	s.afterCheckout = func(dir string) {
		git(t, dir, "fetch", "--quiet", "--unshallow", "origin")
		lockOut(dir)
	}
	s.run().passes()
}

package ci

import (
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func onGitLab(t *testing.T) *site {
	s := newSite(t)
	s.inputs["version"], s.inputs["source"], s.run = version, s.releases.source, s.runTemplate
	return s
}

// runTemplate runs the job, apart from before_script, which installs the programs that this machine has already.
func (s *site) runTemplate() outcome {
	type paths struct {
		Key, When string
		Paths     []string
	}
	var header struct {
		Spec struct {
			Inputs map[string]struct{ Default string }
		}
	}
	var jobs struct {
		Cmp struct {
			Variables        map[string]string
			Script           []string
			Cache, Artifacts paths
		}
	}
	decode(s.t, "packaging/ci/gitlab.yml", &header, &jobs)
	job, inputs := jobs.Cmp, map[string]string{}
	for name, input := range header.Spec.Inputs {
		inputs[name] = input.Default
	}
	maps.Copy(inputs, s.inputs)
	expand := func(text string) string {
		return regexp.MustCompile(`\$\[\[ .*? \]\]`).ReplaceAllStringFunc(text, func(expression string) string {
			return inputs[strings.TrimPrefix(strings.Trim(expression, "$[] "), "inputs.")]
		})
	}

	commit := s.commitOf("change")
	env := []string{
		"TMPDIR=" + s.t.TempDir(), "HOME=" + s.t.TempDir(), "CI_SERVER_URL=" + s.api.URL,
		"CI_API_V4_URL=" + s.api.URL + "/api/v4", "CI_MERGE_REQUEST_PROJECT_ID=3", "CI_MERGE_REQUEST_IID=7",
		"CI_MERGE_REQUEST_TARGET_BRANCH_NAME=" + s.target, "CI_DEFAULT_BRANCH=" + s.defaultBranch,
		"CI_MERGE_REQUEST_DIFF_BASE_SHA=" + git(s.t, s.origin, "merge-base", s.target, "change"),
	}
	if s.mergedResults {
		env = append(env, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA="+commit,
			"CI_MERGE_REQUEST_TARGET_BRANCH_SHA="+s.commitOf(s.target))
		commit = s.merge()
	}
	if s.labels != nil {
		env = append(env, "CI_MERGE_REQUEST_LABELS="+strings.Join(s.labels, ","))
	}
	if !s.isFork {
		env = append(env, "PLAN_TOKEN="+token)
	}
	for name, value := range job.Variables {
		env = append(env, name+"="+expand(value))
	}
	dir, cache := s.checkOut(commit), filepath.Join(s.cache, expand(job.Cache.Key))
	for _, path := range job.Cache.Paths {
		copyTree(s.t, filepath.Join(cache, path), filepath.Join(dir, path))
	}
	script := strings.Join(job.Script, "\n")
	lacks(s.t, script, "$[[")
	log, passed := bash(s.t, dir, append(append(env, "CI_PROJECT_DIR="+dir, "CI_COMMIT_SHA="+commit), s.env...), script)
	for _, path := range job.Cache.Paths {
		if passed || job.Cache.When == "always" {
			copyTree(s.t, filepath.Join(dir, path), filepath.Join(cache, path))
		}
	}
	if changed := git(s.t, dir, "status", "--porcelain"); changed != "" {
		s.t.Errorf("the job changed the checkout:\n%s", changed)
	}
	return outcome{t: s.t, passed: passed, log: log, summary: read(s.t, filepath.Join(dir, job.Artifacts.Paths[0]))}
}

func TestAPipelineOnTheMergedResult(t *testing.T) {
	s := onGitLab(t)
	s.mergedResults = true
	s.push(settings("b"))
	s.pushToTarget(files{"shop/orders.yaml": ""})
	lacks(t, s.run().passes("ConfigMap", s.commitOf("change")).summary, "orders")
}

package check

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

func init() { worker.Register[encryptionTask]() }

// checkEncryption compares the files that the apps read with their own sops blocks, and with .sops.yaml.
func (r *run) checkEncryption() {
	tasks, readers := map[string]*encryptionTask{}, map[[2]string][]*review.App{}
	var dirs []string
	for _, a := range lists.Filter(r.selected, func(a *review.App) bool { return a.Now != nil }) {
		for _, read := range a.Now.Reads {
			root, isOwn := r.Now.RootOf(a.Now, read)
			if !isOwn || !read.Whole || !manifestfile.HasExtension(read.Name) || path.Base(read.Name) == sops.ConfigName {
				continue
			}
			if tasks[root.Dir] == nil {
				tasks[root.Dir], dirs = &encryptionTask{Root: root}, append(dirs, root.Dir)
			}
			file := [2]string{root.Dir, read.Name}
			if readers[file] == nil {
				tasks[root.Dir].Names = append(tasks[root.Dir].Names, read.Name)
			}
			readers[file] = append(readers[file], a)
		}
	}
	for _, dir := range dirs {
		found, failure := worker.Ask(r.loader.Pool, *tasks[dir])
		for _, name := range slices.Sorted(slices.Values(tasks[dir].Names)) {
			apps := readers[[2]string{dir, name}]
			for _, f := range found[name] {
				addEncryptionFinding(apps, f)
			}
			for _, a := range apps {
				if failure != nil && !slices.Contains(a.Now.Failures, failure) {
					a.Now.Failures = append(a.Now.Failures, failure)
				}
			}
		}
	}
}

// addEncryptionFinding gives a finding to those of its file's readers that decrypt the file. If none does, the file
// only lies in their chart or is left to an operator, and fails no sync.
func addEncryptionFinding(readers []*review.App, f finding.Finding) {
	apps := lists.Filter(readers, func(a *review.App) bool { return slices.Contains(a.Now.StoodIn, f.File) })
	if len(apps) == 0 {
		apps, f.Severity = readers, finding.Warning
	}
	for _, a := range apps {
		a.Findings = append(a.Findings, f)
	}
}

// encryptionTask looks at some files of one checkout. Its answer has the findings by the names of their files.
type encryptionTask struct {
	Root  workspace.Root
	Names []string
}

func (t encryptionTask) Run(_ context.Context, s *worker.Session, found *map[string][]finding.Finding) error {
	defer s.Watch()()
	s.Stage("reading the encrypted files")
	files, err := t.Root.Open()
	if err != nil {
		return err
	}
	defer files.Close()
	*found = map[string][]finding.Finding{}
	rules := sopsRules{files: files, byDir: map[string]sops.Config{}}
	for _, name := range t.Names {
		text, _ := files.ReadText(name) // The render reports a file that it needs and cannot read.
		for _, f := range rules.judge(name, text) {
			f.File = files.Display(name)
			(*found)[name] = append((*found)[name], f)
		}
	}
	return nil
}

// sopsRules reads each .sops.yaml once.
type sopsRules struct {
	files *workspace.Workspace
	byDir map[string]sops.Config
}

// ruleFor returns the rule for a file from the nearest .sops.yaml above it, and that file's name or else "".
func (s sopsRules) ruleFor(name string) (sops.Rule, string) {
	for dir := name; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		configName := path.Join(dir, sops.ConfigName)
		config, isRead := s.byDir[dir]
		if !isRead {
			text, _ := s.files.ReadText(configName) // Most directories have none.
			config = sops.ParseConfig(text)
			s.byDir[dir] = config
		}
		if rule, matches := config.RuleFor(strings.TrimPrefix(name, dir+"/")); matches {
			return rule, configName
		} else if len(config.Rules) > 0 {
			break
		}
	}
	return sops.Rule{}, ""
}

func (s sopsRules) judge(name string, text []byte) []finding.Finding {
	rule, configName := s.ruleFor(name)
	file, isEncrypted := sops.Parse(text)
	if !isEncrypted {
		return s.unencrypted(rule, configName, text)
	}
	var findings []finding.Finding
	if values := file.ClearValues(); len(values) > 0 {
		findings = append(findings, finding.Finding{
			Severity: finding.Error, Code: finding.NotEncrypted, Line: values[0].Line,
			Message: "has " + listed(values) + " in the clear, so sops refuses the whole file",
			Hint:    "restore the file, and set the value with `sops edit`; if it has been pushed, replace that secret",
		})
	}
	if lacking := file.Lacks(rule); len(lacking) > 0 {
		findings = append(findings, finding.Finding{
			Severity: finding.Warning, Code: finding.MissingRecipient,
			Message: "is not encrypted for " + strings.Join(lacking, ", ") + ", which " + s.files.Display(configName) + " names",
			Hint:    "run `sops updatekeys` on it",
		})
	}
	return findings
}

func (s sopsRules) unencrypted(rule sops.Rule, configName string, text []byte) []finding.Finding {
	if configName == "" {
		return nil
	}
	// A rule says that its files are secret by its pattern, or by the directory that it is kept in.
	scope := path.Dir(configName) + " " + rule.PathRegex
	isSecret := regexp.MustCompile(`(?i)secret|sops|credential|encrypted|\benc\b`).MatchString(scope)
	exposed := rule.Exposed(text, isSecret)
	if len(exposed) == 0 {
		return nil
	}
	return []finding.Finding{{
		Severity: finding.Warning, Code: finding.NotEncrypted, Line: exposed[0].Line,
		Message: "is not encrypted, though " + s.files.Display(configName) + " covers its " + listed(exposed),
		Hint:    "run `sops encrypt --in-place` on it; if it has been pushed, replace its secrets",
	}}
}

// listed names the first of some values.
func listed(values []sops.ClearValue) string {
	if len(values) == 1 {
		return values[0].Path.String()
	}
	return fmt.Sprintf("%s and %d more", values[0].Path, len(values)-1)
}

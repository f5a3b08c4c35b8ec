package redact

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func informed() *Redactor {
	r := &Redactor{}
	r.AddPairs(map[string]string{"p": "hunter2XYZ", "mode": "required", "pwd": "password"})
	r.AddFile("values.yaml", []byte("password: 'a{{swordfish'\nsite: lab-east\ntag: 1.27.0\napp: web-front\n"))
	r.AddFile("s.yaml",
		[]byte("apiVersion: v1\nkind: Secret\nmetadata: {name: web-front}\ndata: {a: b3Blbi1zZXNhbWU=}"))
	r.AddFile("broken.yaml", []byte("kind: Secret\nstringData:\n  p: *starred-one\n"))
	r.AddFile("t.yaml",
		[]byte("kind: Secret\nstringData:\n  a: {{ pasted }}\n  role: worker\n  b: x{{ include \"db.name\" . }}\n"))
	r.AddFile("db.env", []byte("DB=letmein-now\n"))
	r.AddFile("kustomization.yaml", []byte("resources: ['https://me:in%2Furl@h.example/a']"))
	r.AddDecrypted("public")
	return r
}

func TestLibraryText(t *testing.T) {
	for text, want := range map[string]string{
		"invalid literal with base 10: hunter2XYZ": "invalid literal with base 10: <value of p>",
		"got HUNTER2XYZ and aHVudGVyMlhZWg==":      "got <value of p> and <value of p>",
		"cannot unmarshal !!str `hunter2...` into": "cannot unmarshal !!str `<value of p>...` into",
		`function "swordfish" not defined`:         `function "***" not defined`,
		"open-sesame, starred-one, in/url":         "***, ***, ***",
		"no letmein-now at lab-east":               "no <value of DB> at <value of site>",
		"public, not publicly":                     "***, not publicly",
		`function "pasted" not defined`:            `function "***" not defined`,
		`no template "db.name"`:                    `no template "db.name"`,
		"no flavor for the worker group":           "no flavor for the worker group",
		"a password is needed":                     "a password is needed",
		// Words, versions and the names of files and objects are what a message is made of.
		"a name is required by 1.27.0":             "a name is required by 1.27.0",
		"sites/lab-east/a or lab-east.yaml":        "sites/lab-east/a or lab-east.yaml",
		"web-front is given twice, isn't it? It's": "web-front is given twice, isn't it? It's",
	} {
		if got := informed().LibraryText(text); got != want {
			t.Errorf("LibraryText(%s) = %s", text, got)
		}
	}
}

func TestOurOwnSentencesKeepOrdinaryValues(t *testing.T) {
	const text = "lab-east open-sesame public"
	r := informed()
	r.AddPairs(map[string]string{"site": "lab-east", "token": "open-sesame"})
	if got := r.Text(text); got != "lab-east *** ***" {
		t.Errorf("Text gave %s", got)
	}
}

func TestErrorKeepsItsPlaceAndCause(t *testing.T) {
	placed := &manifest.Error{Position: manifest.Position{File: "public/a.yaml", Line: 3}, Reason: "bad hunter2XYZ"}
	err := informed().Error(fmt.Errorf("open-sesame: %w: %w", placed, fs.ErrNotExist))
	if want := "***: public/a.yaml:3: bad <value of p>: file does not exist"; err.Error() != want {
		t.Errorf("got %v", err)
	}
	inner, _ := errors.AsType[*manifest.Error](err)
	if inner.Reason != "bad <value of p>" || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the inner error is %v", inner)
	}
}

func TestExcerpt(t *testing.T) {
	for document, want := range map[string]string{
		"kind: Secret\nmetadata:\n  name: a\nstringData:\n  a: [x\n  b: |\n    line\n c: d": "" +
			"kind: Secret\nmetadata:\n  name: a\nstringData:\n  a: ***\n  b: |\n    ***\n c: ***",
		"kind: Pod\nenv:\n- name: API_TOKEN\n  value: x\n- name: A\n  value: open-sesame\n replicas: 3": "" +
			"kind: Pod\nenv:\n- name: API_TOKEN\n  value: ***\n- name: A\n  value: ***\n replicas: 3",
	} {
		if got := informed().Excerpt(document); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestHostsAndChartNamesAreNoCredentials(t *testing.T) {
	const text = "1password-connect: CMP_OFFLINE forbids contacting 1password.github.io"
	for name, file := range map[string]string{
		"Chart.yaml":         "dependencies: [{name: connect, repository: 'https://me:hunter2@1password.github.io/a'}]",
		"requirements.yaml":  "dependencies: [{name: 1password-connect}]",
		"kustomization.yaml": "helmCharts: [{name: connect, repo: 'https://1password.github.io/a'}]",
		"kustomization.yml":  "resources: ['https://1password.github.io/a.yaml']",
	} {
		r := &Redactor{}
		r.AddFile(name, []byte(file))
		r.AddFile("values.yaml", []byte("credentialsKey: 1password-credentials.json\npassword: hunter2\n"))
		if got := r.LibraryText(text + " hunter2 1password-credentials.json"); got != text+" *** ***" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

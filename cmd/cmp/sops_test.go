package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

// ageKey is a new key for the real sops program.
type ageKey struct{ file, recipient string }

func newAgeKey(t *testing.T) ageKey {
	for _, program := range []string{"sops", "age-keygen"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program, "is not on PATH")
		}
	}
	key := ageKey{file: filepath.Join(t.TempDir(), "keys.txt")}
	outputOf(t, exec.Command("age-keygen", "-o", key.file))
	key.recipient = strings.TrimSpace(outputOf(t, exec.Command("age-keygen", "-y", key.file)))
	return key
}

func outputOf(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return string(output)
}

func (k ageKey) environ() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "SOPS_AGE_KEY_FILE=" + k.file}
}

func (k ageKey) encrypt(t *testing.T, name, text string, flags ...string) string {
	file := fetchtest.WriteFile(t, filepath.Join(t.TempDir(), filepath.Base(name)), text)
	return outputOf(t, exec.Command("sops", slices.Concat([]string{"encrypt", "--age", k.recipient}, flags,
		[]string{file})...))
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func (f files) repository(t *testing.T) string {
	return f.with(files{".git/HEAD": ""}).write(t, t.TempDir())
}

const (
	secretValues = "# rotated yearly\npassword: open-sesame\nport: 5432\ntls: true\nratio: 0.5\nquoted: 'on'\n" +
		"hosts:\n  # the primary\n  - db-one\npem: |\n  line one\n  line two\n"
	secretHead     = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n"
	secretManifest = secretHead + "  password: open-sesame\n"
	secretTemplate = secretHead + "  all: {{ toJson (omit .Values \"global\") | quote }}\n"
	secretMarkup   = "#@ load('@ytt:data', 'data')\n#@ load('@ytt:json', 'json')\n---\n" +
		secretHead + "  all: #@ json.encode(data.values)\n"
	labelOverlay = "#@ load('@ytt:overlay', 'overlay')\n#@overlay/match by=overlay.subset({'kind': 'Secret'})\n---\n" +
		"metadata:\n  #@overlay/match missing_ok=True\n  labels: {team: a}\n"
)

// encryptedInput is an app with one file that is to be encrypted.
type encryptedInput struct {
	others     files
	name, text string
	args       string
	sopsFlags  []string
}

func encryptedInputs() map[string]encryptedInput {
	chart := files{"Chart.yaml": someChart, "templates/s.yaml": secretTemplate}
	inflating := func(field string) files {
		return files{
			"kustomization.yaml":   "helmCharts: [{name: c, releaseName: r, " + field + "}]",
			"charts/c/Chart.yaml":  someChart,
			"charts/c/values.yaml": "port: 1", "charts/c/templates/s.yaml": secretTemplate,
		}
	}
	umbrella := files{"Chart.yaml": someChart, "charts/c/Chart.yaml": someChart,
		"charts/c/templates/s.yaml": secretTemplate}
	listed, onlyData := files{"kustomization.yaml": "resources: [e.yaml]"}, []string{"--encrypted-regex",
		"^(data|stringData)$"}
	const configMap = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {a: open-sesame}\n"
	return map[string]encryptedInput{
		"a chart's own values":    {chart, "values.yaml", secretValues, "", nil},
		"a subchart's own values": {umbrella, "charts/c/values.yaml", secretValues, "", nil},
		"a named file":            {chart, "e.yaml", secretValues, "--helm-values-files e.yaml", nil},
		"secrets://":              {chart, "e.yaml", secretValues, "--helm-values-files secrets://e.yaml", nil},
		"secrets:// and a glob":   {chart, "env/e.yaml", secretValues, "--helm-values-files secrets://env/*.yaml", nil},
		"JSON": {chart, "e.json", `{"password": "open-sesame", "port": 5432}`,
			"--helm-values-files e.json", nil},
		"helmCharts' valuesFile": {inflating("valuesFile: e.yaml"), "e.yaml", secretValues, "", nil},
		"helmCharts' further values": {
			inflating("additionalValuesFiles: ['secrets://e.yaml']"), "e.yaml", secretValues, "", nil,
		},
		"ytt-values-files": {files{"s.yaml": secretMarkup}, "e.yaml", secretValues,
			"--ytt-values-files secrets://e.yaml", nil},
		"ytt's data values": {files{"s.yaml": secretMarkup}, "e.yaml",
			"#@data/values\n---\npassword: open-sesame\n", "", nil},
		"a Secret":           {files{}, "e.yaml", secretManifest, "", onlyData},
		"a whole Secret":     {files{}, "e.yaml", secretManifest, "", nil},
		"several documents":  {files{}, "e.yaml", secretManifest + configMap, "", onlyData},
		"an overlaid Secret": {files{"o.yaml": labelOverlay}, "e.yaml", secretManifest, "", nil},
		"a resource":         {listed, "e.yaml", secretManifest + configMap, "", nil},
		"an overlaid resource": {
			listed.with(files{"o.yaml": labelOverlay}), "e.yaml", secretManifest, "", onlyData,
		},
		"a patch": {
			files{"kustomization.yaml": "{resources: [s.yaml], patches: [path: e.yaml]}", "s.yaml": secretHead +
				"  a: b"},
			"e.yaml", secretManifest, "", onlyData,
		},
	}
}

func TestEncryptedInputsRenderAsTheirPlaintext(t *testing.T) {
	t.Parallel()
	key := newAgeKey(t)
	for name, in := range encryptedInputs() {
		t.Run(name, func(t *testing.T) {
			args := append([]string{"generate"}, strings.Fields(in.args)...)
			want := runIn(t, in.others.with(files{in.name: in.text}).repository(t), nil, args...).objects(t)
			encrypted := key.encrypt(t, in.name, in.text, in.sopsFlags...)
			for _, saved := range []string{encrypted, "\ufeff" + strings.ReplaceAll(encrypted, "\n", "\r\n")} {
				dir := in.others.with(files{in.name: saved}).repository(t)
				if diff := cmp.Diff(want, runIn(t, dir, key.environ(), args...).objects(t)); diff != "" {
					t.Error(diff)
				}
			}
			dir := in.others.with(files{in.name: encrypted, ".ytt": ""}).repository(t)
			runIn(t, dir, nil, args...).want(t, exitRender, in.name+": cannot decrypt",
				"the sops program is not on PATH")

			// With no key and no sops, check judges the same objects and has nothing to say.
			args[0] = "check"
			checked := runIn(t, dir, nil, append(args, "--validation", "strict", "--output", "json")...)
			checked.want(t, 0, fmt.Sprintf(`"valid": %d`, len(want)), `"stoodIn"`, `"`+in.name+`"`)
		})
	}
}

func TestWhyAFileCannotBeDecrypted(t *testing.T) {
	t.Parallel()
	key, other := newAgeKey(t), newAgeKey(t)
	sound := key.encrypt(t, "e.yaml", "password: open-sesame\nuser: admin\nhost_unencrypted: db\n")
	replace := func(pattern, by string) string { return regexp.MustCompile(pattern).ReplaceAllString(sound, by) }
	for name, c := range map[string]struct {
		text    string
		environ []string
		want    string
	}{
		"no key":          {sound, key.environ()[:1], "no key was found"},
		"the wrong key":   {sound, other.environ(), "the key is the wrong one"},
		"a missing key":   {sound, ageKey{file: "/absent"}.environ(), "the key file is missing"},
		"a changed value": {replace(`: db`, ": other"), key.environ(), "it was altered"},
		"a removed value": {replace(`user: .*\n`, ""), key.environ(), "it was altered"},
		"an added value":  {"plain: open-sesame\n" + sound, key.environ(), "it was altered"},
		"a moved value":   {replace(`^password:`, "other:"), key.environ(), "it was altered"},
		"a removed MAC":   {replace(` +mac: .*\n`, ""), key.environ(), "it was altered"},
		"a damaged block": {replace(`(?s)age:.*lastmodified`, "age: 3\n    lastmodified"), key.environ(),
			"sops block is damaged"},
		"a removed block":  {replace(`(?s)sops:.*`, ""), key.environ(), "holds a value that SOPS encrypted"},
		"a merge conflict": {"<<<<<<< HEAD\n" + sound, key.environ(), "invalid YAML"},
	} {
		dir := files{"Chart.yaml": someChart, "templates/s.yaml": secretTemplate, "e.yaml": c.text}.repository(t)
		got := runIn(t, dir, c.environ, "generate", "--helm-values-files", "e.yaml",
			"--helm-ignore-missing-values-files")
		got.want(t, exitRender, c.want)
		namesFile := strings.Contains(got.stderr, "e.yaml") || name == "a removed block"
		if !namesFile || got.stdout != "" || strings.Contains(got.stderr, "sesame") || strings.Contains(got.stderr,
			"ENC[") {
			t.Errorf("%s: %s%s", name, got.stdout, got.stderr)
		}
	}
}

// transitEngine is as much of Vault as sops needs. Its ciphertext is the plaintext.
func transitEngine(w http.ResponseWriter, r *http.Request) {
	var asked map[string]string
	_ = json.NewDecoder(r.Body).Decode(&asked)
	answer := map[string]string{"ciphertext": asked["plaintext"], "plaintext": asked["ciphertext"]}
	_ = json.NewEncoder(w).Encode(map[string]any{"data": answer})
}

func TestKeyServiceIsContactedOnlyIfListed(t *testing.T) {
	key := newAgeKey(t)
	vault := fetchtest.NewServer(t, fetchtest.Options{}, http.HandlerFunc(transitEngine))
	t.Setenv("VAULT_TOKEN", "a-test-token")
	encrypted := key.encrypt(t, "e.yaml", secretManifest, "--hc-vault-transit", vault.URL+"/v1/transit/keys/k")
	generate := func(text string, environ ...string) (ending, int) {
		before := len(vault.Requests())
		environ = append([]string{key.environ()[0], "VAULT_TOKEN=a-test-token", "CMP_OFFLINE=false"}, environ...)
		got := runIn(t, files{"e.yaml": text}.repository(t), environ, "generate")
		return got, len(vault.Requests()) - before
	}
	listed := "CMP_ALLOWED_HOSTS=" + vault.Host
	if got, requests := generate(encrypted, listed); requests == 0 || !strings.Contains(got.stdout, "open-sesame") {
		t.Errorf("with the host listed: %d requests, %s", requests, got.stderr)
	}
	if got, requests := generate(encrypted, key.environ()...); requests > 0 || !strings.Contains(got.stdout,
		"open-sesame") {
		t.Errorf("with the age key alone: %d requests, %s", requests, got.stderr)
	}

	const unlisted = "is not listed by name in CMP_ALLOWED_HOSTS"
	for name, c := range map[string]struct {
		text    string
		environ []string
		want    string
	}{
		"no list":          {encrypted, nil, unlisted},
		"a pattern":        {encrypted, []string{"CMP_ALLOWED_HOSTS=*"}, unlisted},
		"another port":     {encrypted, []string{"CMP_ALLOWED_HOSTS=127.0.0.1:1"}, unlisted},
		"offline":          {encrypted, []string{listed, "CMP_OFFLINE=true"}, "CMP_OFFLINE forbids"},
		"another spelling": {strings.Replace(encrypted, "hc_vault:", "HC_Vault:", 1), nil, "no key was found"},
		"another endpoint": {strings.Replace(encrypted, "key_name: k", "key_name: ../../k", 1), []string{listed},
			"not plain"},
	} {
		got, requests := generate(c.text, c.environ...)
		if got.want(t, exitRender, "e.yaml", c.want); requests > 0 {
			t.Errorf("%s: the key service got %d requests", name, requests)
		}
	}
}

func TestSopsIsStartedOnlyForAFileThatIsUsed(t *testing.T) {
	t.Parallel()
	key := newAgeKey(t)
	const resource = "apiVersion: example.com/v1\nkind: SopsSecret\nmetadata: {name: a}\nspec: {password: open-sesame}\n"
	encrypted, forOperator := key.encrypt(t, "e.yaml", secretManifest), key.encrypt(t, "e.yaml", resource,
		"--encrypted-regex", "^spec$")
	programs := t.TempDir()
	fetchtest.WriteFile(t, filepath.Join(programs, "sops"), "#!/bin/sh\n: >\"$0.started\"\nexit 1\n")
	for want, tree := range map[string]files{
		"ConfigMap": {"Chart.yaml": someChart, "templates/a.yaml": someObject, "other-site.yaml": encrypted},
		"name: a":   {"kustomization.yaml": "resources: [a.yaml]", "a.yaml": someObject, "e.yaml": encrypted},
		"lastmodified": {"kustomization.yaml": "configMapGenerator: [{name: a, files: [e.yaml]}]",
			"e.yaml": encrypted},
		"password: ENC[": {"e.yaml": forOperator},
	} {
		runIn(t, tree.repository(t), []string{"PATH=" + programs}, "generate").want(t, 0, want)
	}
	if _, err := os.Stat(filepath.Join(programs, "sops.started")); err == nil {
		t.Error("sops was started")
	}
}

func TestDecryptedValuesStayOutOfMessages(t *testing.T) {
	t.Parallel()
	key := newAgeKey(t)
	encrypted := key.encrypt(t, "e.yaml", "word: swordfish\npem: |\n  one\n  two\nport: 47110\nflag: true\n")
	for want, template := range map[string]string{
		"got *** and ***":     `{{ fail (printf "got %s and %v" .Values.word .Values.port) }}`,
		"ConfigMap/***: ***:": "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Values.word }} }, {{ .Values.word }}: 1}",
		"1 | a: ***":          "a: [{{ .Values.word | b64enc }}\nb: c: d\n",
	} {
		dir := files{"Chart.yaml": someChart, "templates/a.yaml": template, "values.yaml": "shown: here",
			"e.yaml": encrypted}.repository(t)
		got := runIn(t, dir, key.environ(), "generate", "--verbose", "--helm-values-files", "e.yaml")
		if !strings.Contains(got.stderr, want) || strings.Contains(got.stderr, "swordfish") {
			t.Errorf("want %s in\n%s", want, got.stderr)
		}
		announced := runIn(t, dir, key.environ(), "parameters", "--current", "--helm-values-files", "e.yaml")
		if announced.want(t, 0,
			`"shown": "here"`); regexp.MustCompile(`"(word|pem|port|flag|sops.*)":`).MatchString(announced.stdout) {
			t.Errorf("an encrypted value is announced:\n%s", announced.stdout)
		}
	}
}

func TestFindingsInADecryptedFileHaveItsLines(t *testing.T) {
	t.Parallel()
	key := newAgeKey(t)
	text := secretHead + "  pem: |\n    one\n    two\n---\n" + strings.Replace(secretManifest, "db", "other", 1) +
		"imutable: true\n"
	encrypted := key.encrypt(t, "e.yaml", text, "--encrypted-regex", "^stringData$")
	before, _, _ := strings.Cut(encrypted, "imutable")
	dir, place := files{"e.yaml": encrypted, ".ytt": ""}.repository(t), fmt.Sprint("e.yaml:", strings.Count(before,
		"\n")+1, ":")
	runIn(t, dir, key.environ(), "generate", "--validation", "strict").want(t, exitInvalid, place)
	runIn(t, dir, nil, "check", "--validation", "strict").want(t, exitInvalid, place)
}

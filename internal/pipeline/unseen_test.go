package pipeline

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// encrypted has the shape of a value that SOPS encrypted: the plaintext's length and type show.
func encrypted(plain, kind string) string {
	data := base64.StdEncoding.EncodeToString([]byte(plain))
	return fmt.Sprintf("ENC[AES256_GCM,data:%s,iv:aXY=,tag:dGFn,type:%s]", data, kind)
}

// draftWith renders one field of a ConfigMap with db.mode encrypted. The field is ytt's if it has no braces.
func draftWith(t *testing.T, field, code, mode string) Draft {
	t.Helper()
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: one}\ndata:\n"
	source := render.Source{Root: workspace.Root{Dir: t.TempDir()}, Dir: ".", Facts: render.Facts{Name: "app"}}
	files := map[string]string{
		"secrets.yaml": fmt.Sprintf("db:\n  mode: %s\n  other: %s\nsops: {mac: x}\n", mode, encrypted("same", "str")),
	}
	if strings.HasPrefix(field, "{{") {
		source.HelmValuesFiles = []string{"secrets.yaml"}
		files["Chart.yaml"] = "{apiVersion: v2, name: app, version: 1.0.0}"
		files["templates/one.yaml"] = "{{ $m := .Values.db.mode }}" + head +
			"  other: x{{ eq .Values.db.other \"same\" }}\n  field: x" + field + "\n"
	} else {
		source.YttValuesFiles = []string{"secrets.yaml"}
		files["one.yaml"] = "#@ load('@ytt:data', 'data')\n#@ load('@ytt:sha256', 'sha256')\n" +
			"#@ load('@ytt:base64', 'base64')\n#@ db = data.values.db\n" + code + "\n---\n" + head +
			"  other: #@ str(db.other == 'same')\n  field: #@ " + field + "\n"
	}
	for name, text := range files {
		name = filepath.Join(source.Root.Dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	runner := Runner{Renderer: render.New(render.Options{StandIns: true})}
	defer runner.Close()
	draft, err := runner.Render(t.Context(), argocd.App{Sources: []render.Source{source}})
	if err != nil {
		t.Fatal(err)
	}
	return draft
}

func TestUnseenChange(t *testing.T) {
	const branches, unused = "branches on it", "no object shows it"
	for _, c := range []struct{ field, code, kind, want string }{
		{field: `{{ $m }}`},
		{field: `{{ $m | b64enc }}`},
		{field: `{{ printf "user:%s" $m | b64enc | upper }}`},
		{field: `{{ toYaml .Values | sha256sum | trunc 8 }}`},
		{field: `{{ if and $m (ne $m "") (kindIs "string" $m) }}{{ default "x" $m }}{{ end }}`},
		{field: `{{ if contains "{{" $m }}{{ tpl $m . }}{{ else }}{{ $m }}{{ end }}`},
		{field: `{{ if eq $m "changeme" }}{{ fail "weak" }}{{ end }}{{ $m }}`},
		{field: `{{ index (list $m) 0 }}{{ len (list $m) }}{{ index .Values "absent" }}`},
		{field: `{{ $m }}{{ hasPrefix "|\n" (toYaml (printf "a\n%s\n" $m)) }}`},
		{field: `{{ 1 }}`, want: unused},
		{field: `{{ ternary "shown" $m true }}`, want: unused},
		{field: `{{ eq $m "persistent" }}`, want: branches},
		{field: `{{ $m }}{{ ne "memory" $m }}`, want: branches},
		{field: `{{ $m }}{{ eq (upper $m) "MEMORY" }}`, want: branches},
		{field: `{{ $m }}{{ has $m (list "a" "memory") }}`, want: branches},
		{field: `{{ $m }}{{ has "memory" (list $m) }}`, want: branches},
		{field: `{{ $m }}{{ hasPrefix "mem" $m }}`, want: branches},
		{field: `{{ $m }}{{ index (dict "memory" 1) $m }}`, want: branches},
		{field: `{{ $m }}{{ gt (len $m) 8 }}`, want: branches},
		{field: `{{ range splitList "," $m }}{{ . }}{{ end }}`, want: branches},
		{field: `{{ $m }}{{ tpl "{{ eq .Values.db.mode \"memory\" }}" . }}`, want: branches},
		{field: `{{ add $m 10000 }}`, kind: "float"},
		{field: `{{ $m }}{{ gt (int $m) 1 }}`, kind: "float", want: branches},
		{field: `{{ with .Values.db.mode }}{{ . }}{{ end }}`, kind: "int", want: branches},

		{field: `db.mode`},
		{field: `base64.encode("user:" + db.mode)`},
		{field: `sha256.sum(db.mode)`},
		{field: `db.mode if db.mode and db.mode != "" else "none"`},
		{field: `"plain"`, want: unused},
		{field: `db.mode + str(db.mode == "memory")`, want: branches},
		{field: `db.mode + str(db["mode"] in ["memory"])`, want: branches},
		{field: `db.mode + str(m.startswith("mem"))`, code: "#@ m = db.mode.lower()", want: branches},
		{field: `db.mode + {"memory": "a"}.get(db.mode, "b")`, want: branches},
		{field: `f(1, db.mode)`, code: "#@ def f(a, b):\n#@   return b + str(b == 'memory')\n#@ end", want: branches},
		{field: `f(1, db.mode)`, code: "#@ def f(a, b):\n#@   return b + str(a == 1)\n#@ end"},
		{field: `db.mode + str(f() == "memory")`, code: "#@ def f():\n#@   return db.mode\n#@ end", want: branches},
		{field: `str(db.mode) if db.mode else "none"`, kind: "int", want: branches},
	} {
		t.Run(c.field, func(t *testing.T) {
			before, after := encrypted("persistent", "str"), encrypted("memory", "str")
			switch c.kind {
			case "int":
				before, after = encrypted("1", c.kind), encrypted("0", c.kind)
			case "float":
				before, after = encrypted("1.5", c.kind), encrypted("0.5", c.kind)
			}
			base, now := draftWith(t, c.field, c.code, before), draftWith(t, c.field, c.code, after)
			got := now.UnseenChange(base)
			names := strings.Contains(got, "db.mode in secrets.yaml") && strings.Contains(got, c.want)
			if (got == "") != (c.want == "") || got != "" && !names {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if got := now.UnseenChange(now); got != "" {
				t.Errorf("with no change, got %q", got)
			}
		})
	}
}

func TestFieldOfBooleanIsHiddenButJudged(t *testing.T) {
	const field = `{{ ternary "debug" "info" $m }}`
	base, now := draftWith(t, field, "", encrypted("False", "bool")), draftWith(t, field, "", encrypted("True", "bool"))
	if got := fmt.Sprint(now.Hidden[now.Objects[0].Ref()]); got != "[data.field]" || len(now.Guessed) > 0 {
		t.Errorf("hidden: %s, guessed: %v; want only data.field hidden", got, now.Guessed)
	}
	if got := now.UnseenChange(base); got != "" {
		t.Errorf("the stand-in for a boolean is the real value, but got %q", got)
	}
}

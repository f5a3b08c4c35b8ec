package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func writePlan(t *testing.T, format report.Format, r report.Report) string {
	t.Helper()
	var out strings.Builder
	if err := report.WritePlan(&out, format, r, report.Style{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func changed(kind, name string, fields ...report.Field) report.Diff {
	return report.Diff{Action: report.Change, Object: manifest.Ref{Kind: kind, Name: name}, Fields: fields}
}

func planReport() report.Report {
	label := report.Field{Path: `metadata.labels["helm.sh/chart"]`, From: "c-1", To: "c-2"}
	flavor := report.Field{Path: "spec.template.spec.flavor", From: "small", To: "large"}
	template, five := manifest.Ref{Kind: "Template", Name: "t-2"}, 5
	prod := report.Plan{
		Cautions: []string{"mind the gap"},
		Effects: []report.Effect{
			{Action: kinds.DeleteMachines, Object: manifest.Ref{Kind: "Group", Name: "md-1"}, Destroys: true,
				Summary: "deletes 1 to 3 machines of md-1"},
			{Action: kinds.ReplaceMachines, Object: manifest.Ref{Kind: "Group", Name: "md-0"}, Machines: &five,
				Summary: "replaces 5 machines of md-0", Note: "one at a time", Reasons: []report.Reason{
					{Object: template, Field: flavor, SetBy: &finding.SetBy{Key: "size", File: "prod.yaml", Line: 7}},
					{Object: template, Label: "files", Field: report.Field{Path: "spec.files", From: "a\nb", To: "a\nc"}},
				}},
		},
		Diffs: []report.Diff{
			{Action: report.Add, Object: template, Replaces: "t-1", Fields: []report.Field{flavor}},
			{Action: report.Remove, Object: manifest.Ref{Kind: "Template", Name: "t-1"}, ReplacedBy: "t-2"},
			{Action: report.Remove, Object: manifest.Ref{Kind: "Service", Name: "old"}},
			{Action: report.Remove, Object: manifest.Ref{Kind: "Job", Name: "once"}, Kept: "it is a hook"},
			{Action: report.Add, Object: manifest.Ref{Kind: "Service", Name: "new"},
				Fields: []report.Field{{Path: "spec", To: map[string]any{"ports": []any{int64(80), "81"}}}}},
			changed("Secret", "a", label),
			changed("Secret", "b", label),
			changed("Secret", "c", label, report.Field{Path: "data.key", From: "***", To: "***", Hidden: true}),
			changed("ConfigMap", "d", report.Field{Path: "data.text", From: "1\n2\n3\n4\n5\n6\n7\n", To: "1\n2\n3\nx\n5\n6\n7\n"}),
		},
	}
	return report.Report{
		Failed:    true,
		StoppedOn: []string{"delete-machines"},
		Findings: []finding.Finding{
			{Severity: finding.Warning, Code: "b", App: "prod", Message: "odd"},
			{Severity: finding.Error, Code: "a", App: "prod", Message: "cannot change"},
		},
		Apps: []report.App{
			{Name: "broken", Plan: report.Plan{NotCompared: "not rendered: a typo"}},
			{Name: "prod", Plan: prod, Changes: &report.Changes{Added: 2, Changed: 4, Removed: 3}},
			{Name: "quiet"},
		},
	}
}

func TestTextOfPlan(t *testing.T) {
	equal(t, `plan failed: 1 of 3 apps changes, 1 app not compared, 1 error and 1 warning
It deletes machines of 1 group and replaces 5 machines.
It is stopped by --fail-on delete-machines.

== Refused ==
[prod] cannot change

== Destroyed ==
prod
  deletes 1 to 3 machines of md-1
  deletes Service/old

== Not compared ==
broken
  not rendered: a typo

== Effects ==
prod
  take care
    mind the gap
  replaces 5 machines of md-0   flavor small -> large, files changed
    one at a time
    set by size at prod.yaml:7
  leaves Job/once behind
    it is a hook
  adds Service/new
  changes 2 objects             Secret/c, ConfigMap/d
  2 objects change only the label helm.sh/chart

== Warnings ==
[prod] warning: odd

== Diff ==
prod: 2 added, 4 changed, 3 removed
  replaces Template/t-1 with t-2
    - spec.template.spec.flavor: small
    + spec.template.spec.flavor: large
  deletes Service/old
  leaves Job/once behind
  adds Service/new
    + spec:
    +   ports:
    +     - 80
    +     - "81"
  changes Secret/c
    ! data.key: (hidden value changed)
  changes ConfigMap/d
      data.text: |
        ...
        2
        3
    -   4
    +   x
        5
        6
  changes 3 objects (3 Secret)
    - metadata.labels["helm.sh/chart"]: c-1
    + metadata.labels["helm.sh/chart"]: c-2
`, writePlan(t, report.Text, planReport()))
}

func TestAChangeOfManyAppsIsShownOnce(t *testing.T) {
	var r report.Report
	for i := range 50 {
		diff := changed("ConfigMap", "site", report.Field{Path: "data.a", From: "old", To: "new"})
		r.Apps = append(r.Apps, report.App{Name: fmt.Sprint("app", i), Plan: report.Plan{Diffs: []report.Diff{diff}}})
	}
	for _, format := range []report.Format{report.Text, report.Markdown} {
		text := writePlan(t, format, r)
		if strings.Count(text, "data.a: new") != 1 || strings.Count(text, "each of 50 apps") != 1 {
			t.Error(text)
		}
	}
}

func TestARowOfManyAppsIsShownOnce(t *testing.T) {
	var r report.Report
	for i, size := range []string{"1", "2", "3", "3"} {
		effects := []report.Effect{{Summary: "replaces " + size}, {Summary: "upgrades a"}, {Summary: "upgrades b"}}
		r.Apps = append(r.Apps, report.App{Name: fmt.Sprint("app", i), Plan: report.Plan{Effects: effects}})
	}
	_, got, _ := strings.Cut(writePlan(t, report.Text, r), "== Effects ==\n")
	equal(t, `each of 4 apps: app0, app1, app2, app3
  upgrades a
  upgrades b
app0
  replaces 1
app1
  replaces 2
each of 2 apps: app2, app3
  replaces 3
`, got)
}

func TestOnlyAComparedAppIsWithoutChanges(t *testing.T) {
	quiet, unknown := report.App{Name: "a"}, report.App{Name: "b", Plan: report.Plan{NotCompared: "x"}}
	for want, apps := range map[string][]report.App{
		"plan: no changes in 1 app":                 {quiet},
		"plan: 1 app unchanged, 1 app not compared": {quiet, unknown},
		"plan: 1 app not compared":                  {unknown},
	} {
		first, _, _ := strings.Cut(writePlan(t, report.Text, report.Report{Apps: apps}), "\n")
		equal(t, want, first)
	}
}

func TestALongValueIsShownAroundItsChange(t *testing.T) {
	long := strings.Repeat("é", 500)
	diff := changed("ConfigMap", "a", report.Field{Path: "data.a", From: long + "old" + long, To: long + "new" + long})
	text := writePlan(t, report.Text, report.Report{Apps: []report.App{{Name: "a", Plan: report.Plan{Diffs: []report.Diff{diff}}}}})
	if short := strings.Repeat("é", 40); !strings.Contains(text, "+ data.a: …"+short+"new"+short+"…\n") {
		t.Error(text)
	}
}

func TestJSONOfPlanFollowsItsSchema(t *testing.T) {
	schema, err := jsonschema.Compile("../../docs/report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	var decoded any
	if err := json.Unmarshal([]byte(writePlan(t, report.JSON, planReport())), &decoded); err != nil {
		t.Fatal(err)
	}
	if err := schema.Validate(decoded); err != nil {
		t.Errorf("%#v", err)
	}
}

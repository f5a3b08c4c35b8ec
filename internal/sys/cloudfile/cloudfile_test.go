package cloudfile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
)

func TestAnyTextStaysOnItsLine(t *testing.T) {
	for _, text := range []string{"1", "true", "a: b", "a, b}", "two\nlines", "\r\u0085\x1b", "# no", strings.Repeat("long ", 60)} {
		want := &cloudfile.File{
			Taken:    time.Unix(0, 0).UTC(),
			Project:  cloudfile.Item{ID: text},
			Sections: map[cloudfile.Section][]cloudfile.Item{cloudfile.Images: {{Name: text, Tags: []string{text}}}, cloudfile.Zones: {}},
			Quota:    map[cloudfile.Resource]cloudfile.Usage{cloudfile.Volumes.Of(text): {Limit: -1}},
		}
		got, err := cloudfile.Parse("cloud.yaml", []byte(want.Text()))
		if diff := cmp.Diff(want, got); err != nil || diff != "" || strings.Count(want.Text(), "\n") != 9 {
			t.Errorf("%v\n%s\n%s", err, diff, want.Text())
		}
	}
}

func TestAFaultHasItsLine(t *testing.T) {
	const head = "version: 1\ntaken: 2020-01-02T07:00:00Z\n"
	for text, want := range map[string]string{
		head + "later: {key: 1}\nimages: [{id: a, more: 1}]": "",
		"":                                       "f:1: expected a file that `cmp cloud` wrote",
		"clouds: {a: {auth: {password: s}}}":     "f:1: expected a file",
		"\nversion: 2\nflavors: other":           "f:2: the file has version 2",
		"version: one":                           "f:1: version: expected a whole number",
		"version: 1\ntaken: today":               "f:2: taken: expected a time",
		head + "images: [\n":                     "f:3: did not find",
		head + "images:\n":                       "f:3: images: expected a list",
		head + "images: []\nimages: []":          `f:4: mapping key "images" already defined`,
		head + "images:\n- a":                    "f:4: images: expected a map",
		head + "images:\n- {status: active}":     "f:4: images: an item needs an id or a name",
		head + "flavors:\n- {name: a, vcpus: 1}": "f:4: flavors: a flavor needs vcpus and ramMiB",
		head + "flavors:\n- {vcpus: many}":       "f:4: cannot unmarshal",
		head + "quota:\n  cores: {used: 1}":      "f:4: quota: cores: expected limit and used",
		head + "quota:\n  cores: 4":              "f:4: quota: cores: expected limit and used",
	} {
		_, err := cloudfile.Parse("f", []byte(text))
		if (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

package values

import "testing"

func TestParseKey(t *testing.T) {
	document := map[string]any{"labels": map[string]any{"a.b/c": map[string]any{"d": 1}}}
	for text, want := range map[string]string{
		"a": "a", ".a.b": "a.b", "rules[10].name": "rules[10].name", "a[0][1]": "a[0][1]",
		`labels["a.b/c"].d`: `labels["a.b/c"].d`, `labels.a\.b/c`: `labels["a.b/c"]`,
		"labels.a.b/c.d": `labels["a.b/c"].d`, `["x]\""]`: `["x]\""]`,
		"": "", "a..b": "", "a.": "", "a[": "", "a[-1]": "", "a[b]": "", `a["b"`: "",
	} {
		path, err := ParseKey(text)
		if got := Rejoin(path, document).String(); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %s and %v, want %s", text, got, err, want)
		}
	}
}

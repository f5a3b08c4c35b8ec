package manifest

import (
	"reflect"
	"strings"
	"testing"
)

func TestLinesSurviveMarkersAndAliases(t *testing.T) {
	docs, err := Decode("a.yaml", []byte("%YAML 1.1\n---\n# empty\n--- # second\nbase: &b\n  port: 1\nuse:\n  <<: *b\n  list:\n    - a\n    - b\n...\n---\non: 1\n"))
	if err != nil || len(docs) != 2 {
		t.Fatal(docs, err)
	}
	for _, c := range []struct {
		doc  int
		path Path
		want string
	}{
		{0, nil, "a.yaml:5"},
		{0, Keys("use", "port"), "a.yaml:6"},
		{0, Keys("use", "list").Index(1), "a.yaml:11"},
		{0, Keys("use", "absent"), "a.yaml:7"},
		{1, Keys("true"), "a.yaml:14"},
	} {
		if got := docs[c.doc].Origin.Locate(c.path).String(); got != c.want {
			t.Errorf("%s: got %s, want %s", c.path, got, c.want)
		}
	}
}

// FuzzDecode requires that whatever is read can be printed and read back, and that every line is in the file.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		"a: 1\n---\nb: [x, {c: 1.5}]\n", `{"a": 1} {"b": null}`, "a: &a {b: on}\nc: {<<: *a}\n", "a: 1\na: 2\n", "--- a", "a: |\n  ---\n...\n",
		"'<<': a", "a: 1e19", "a: '1_0'\nb: \"\\x85\"\r\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		docs, _ := Decode("a.yaml", []byte(text))
		breaks := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")
		for _, doc := range docs {
			Walk(doc.Value, func(at Path, _ any) {
				if line := doc.Origin.Locate(at).Line; line > strings.Count(breaks.Replace(text), "\n")+1 {
					t.Errorf("%s is on line %d", at, line)
				}
			})
			want := map[string]any{"value": doc.Value}
			printed, err := Object{Data: want}.Encode()
			if err != nil {
				t.Fatal(err)
			}
			if again, err := Decode("printed", printed); err != nil || len(again) != 1 || !reflect.DeepEqual(again[0].Value, want) {
				t.Errorf("%#v was printed as %q, and read as %#v: %v", want, printed, again, err)
			}
		}
	})
}

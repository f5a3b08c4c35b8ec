package fetch

import (
	"os"
	"path/filepath"
	"testing"
)

func TestCloneChoosesATagByRange(t *testing.T) {
	remote, url, _ := newApp(t, open)
	c := newClient(t, Config{})
	clone := func(prefix, ref string) (string, error) {
		checkout, err := c.Clone(t.Context(), GitBase{URL: url, Ref: ref, Ranges: true, TagPrefix: prefix})
		if err != nil {
			return "", err
		}
		text, err := os.ReadFile(filepath.Join(checkout.Dir, "f"))
		return string(text), err
	}
	remote.Git(app, "branch", "3.x")
	if got, err := clone("", "3.x"); got != "one" {
		t.Errorf("a branch of a repository without tags: got %q, %v", got, err)
	}
	for _, tag := range []string{"v1.2", "v1.10.0", "v1.9.0", "v2.0.0-rc.1", "web/v1.3.0"} {
		remote.Commit(app, map[string]string{"f": tag})
		remote.Git(app, "tag", tag)
	}
	for _, c := range []struct{ prefix, ref, want string }{
		{"", "v1.*", "v1.10.0"}, {"", "*", "v1.10.0"}, {"", ">=1.0 <1.10", "v1.9.0"}, {"", "v1.2", "v1.2"},
		{"web/", "^1", "web/v1.3.0"}, {"web/", "v1.3.0", "web/v1.3.0"}, {"", "3.x", "one"}, {"", "", "web/v1.3.0"},
	} {
		if got, err := clone(c.prefix, c.ref); got != c.want {
			t.Errorf("%s%s: got %q, %v; want %s", c.prefix, c.ref, got, err, c.want)
		}
	}
	_, err := clone("", "v4.*")
	wantError(t, err, `no version matches "v4.*"`)
}

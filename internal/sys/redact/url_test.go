package redact

import (
	"net/url"
	"testing"
)

func TestURLs(t *testing.T) {
	for text, want := range map[string]string{
		`Get "https://me:pw@h.example/a?token=x": EOF`:     `Get "https://h.example/a": EOF`,
		`from 'https://tok@h.example/a?ref=v1&t=x': no`:    `from 'https://h.example/a': no`,
		`https://me:p@ss@h.example https://h.example?a=b,`: `https://h.example https://h.example,`,
		`files: [https://h.example/a?token=x]: no`:         `files: [https://h.example/a]: no`,
		`https://me:p/w@h.example/a`:                       `https://h.example/a`,
		`oci://h.example:5000/web@sha256:00`:               `oci://h.example:5000/web@sha256:00`,
		`oci://h.example/web:1.0@sha256:00, is it?`:        `oci://h.example/web:1.0@sha256:00, is it?`,
		`git@h.example:org/app`:                            `git@h.example:org/app`,
	} {
		if got := URLs(text); got != want {
			t.Errorf("URLs(%s) = %s", text, got)
		}
	}
}

func FuzzURLs(f *testing.F) {
	f.Add("me", "p/w@x", "a=b&c")
	f.Add("", "12/ :", `"':`)
	f.Fuzz(func(t *testing.T, user, password, query string) {
		const hidden = "SECRET"
		u := url.URL{
			Scheme: "https", User: url.UserPassword(user+hidden, password+hidden), Host: "h.example", Path: "/a",
			RawQuery: url.Values{query: {hidden}}.Encode(),
		}
		if got := URLs(`Get "` + u.String() + `": EOF`); got != `Get "https://h.example/a": EOF` {
			t.Errorf("%s became %s", &u, got)
		}
	})
}

func TestURL(t *testing.T) {
	for address, want := range map[string]string{
		"http:/me:pw@127.0.0.1:1/a.yaml":      "http:/127.0.0.1:1/a.yaml",
		"https//me:pw@h.example/a":            "https//h.example/a",
		"https://me:p w?x@h.example/a":        "https://h.example/a",
		"git::https://tok@h.example/a//b?x=y": "git::https://h.example/a//b",
		"me:pw@h.example/org/app?ref=v1":      "h.example/org/app",
		"ssh://git@h.example/org/app":         "ssh://git@h.example/org/app",
		"ssh://git:pw@h.example/org/app":      "ssh://h.example/org/app",
		"git@h.example:org/app":               "git@h.example:org/app",
		"https://[::1]:8443/app@v1":           "https://[::1]:8443/app@v1",
		"file:///home/me@work/app":            "file:///home/me@work/app",
	} {
		if got := URL(address); got != want {
			t.Errorf("URL(%s) = %s", address, got)
		}
	}
}

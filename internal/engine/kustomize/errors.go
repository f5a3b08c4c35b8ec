package kustomize

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const notAFile = "must resolve to a file"

// notBelow follows the name of a file that the load restriction refuses.
func (b *Build) notBelow() string {
	return " does not lie below the kustomization that reads it; " +
		cmp.Or(b.LoadAdvice, "set kustomize-load-restrictor to repo to allow that")
}

// explain turns the library's chain of wrappers into one line that starts with the file at fault.
func (r *run) explain(err error) error {
	for _, file := range slices.Backward(r.resources) {
		if found := diagnose(file); found != nil {
			return found
		}
	}
	var (
		entered    = regexp.MustCompile(`(?:recursed accumulation of|couldn't make target for) path '([^']*)': `)
		restricted = regexp.MustCompile(`security; file '([^']*)' is not in or below`)
		wrappers   = regexp.MustCompile(`accumulating (resources|components): |accumulateDirectory: "|loader\.New "|` +
			`accumulation err='.*?` + notAFile + `': |` +
			`accumulation err='|must build at directory: |not a valid directory: `)
	)
	text := strings.NewReplacer(`\\\"`, `"`, `\"`, `"`, `\\n`, "\n", `\n`, "\n").Replace(err.Error())
	if match := restricted.FindStringSubmatch(text); match != nil {
		at, written := r.mention(match[1])
		return input.Errorf(at, "%s%s", cmp.Or(written, r.mounts.display(match[1])), r.build.notBelow())
	}
	dir := r.top()
	if matches := entered.FindAllStringSubmatchIndex(text, -1); matches != nil {
		last := matches[len(matches)-1]
		dir, text = text[last[2]:last[3]], text[last[1]:]
	}
	at := manifest.Position{File: r.mounts.display(dir)}
	if i := slices.IndexFunc(r.read, func(k *kustomization) bool { return k.mounted == dir }); i >= 0 {
		at.File = r.read[i].file.Name
	} else if strings.Contains(text, "unable to find one of") {
		mentioned, _ := r.mention(dir)
		return input.Errorf(mentioned, "%s is a directory without a kustomization", at.File)
	}
	plugin := regexp.MustCompile(`unable to load external plugin '([^']*)'`).FindStringSubmatch(text)
	switch {
	case plugin != nil && r.build.Plugins.Alpha:
		return placed(finding.Skip("kustomize would run a program for %s, and cmp runs none", plugin[1]), at, "")
	case strings.Contains(text, "must specify --enable-helm") && r.build.RefuseCharts == "":
		return placed(finding.Skip("cmp takes a chart's generator only from a file, and not from a directory"), at, "")
	}
	// After a file has failed, the library tries it as a directory, and adds that failure too.
	text, _, _ = strings.Cut(text, "': must build at directory: '")
	text = scrub(wrappers.ReplaceAllString(text, ""))
	for mounted, file := range r.made {
		text = strings.ReplaceAll(text, "'"+path.Base(mounted)+"'", "'"+file.Name+"'")
	}
	return input.Errorf(at, "%s", regexp.MustCompile(`/[^\s'"]+`).ReplaceAllStringFunc(text, r.mounts.display))
}

// scrub removes the input that the library quotes: objects, patches and generators' literals. They would make the
// message pages long. The redactor masks any secret in what remains.
func scrub(text string) string {
	for _, rule := range [][2]string{
		{"(?s)trouble configuring builtin (\\w+) with config: `.*`: ", "$1: "},
		{`(?s)merging from generator .*Kind:"(\w*)".*Name:"([^"]*)", Namespace:"[^"]*"\} `, "a generator's $1/$2 "},
		{`: no matches for Id .*`, ""},
		{`(?s)\[patch: ".*"\]`, "an inline patch"},
		{`(?s)(loading KV pairs: )?literal sources.*`, "a generator's literal is not KEY=VALUE"},
		{`(?s)(env source files: \[[^\]]*\]).*`, "$1: a line is not KEY=VALUE in UTF-8"},
		{"(?s)cannot unmarshal !!\\w+ `.*?` into", "cannot read a value as"},
		{`(?s)(testing value \S+ failed).*`, "$1"},
		{`(?s)(error unmarshaling|unable to parse|illegally qualifies as|delimiter|invalid map key)` +
			`([^\n:"']*).*`, "$1$2"},
		{`(?s)( in object|node contents:| in\n|, value: | for value ).*`, ""},
		{`(?s)(&?\w*(\.\w+)?\{|map\[).*`, ""},
		{`(?s):?\s*\n.*`, ""},
	} {
		text = regexp.MustCompile(rule[0]).ReplaceAllString(text, rule[1])
	}
	// A component's error comes in quotes, of which the first went with its wrapper.
	if strings.Count(text, `"`)%2 == 1 {
		text = strings.TrimSuffix(text, `"`)
	}
	return strings.TrimRight(redact.URLs(text), " :;")
}

// diagnose finds, with its line, what the library refuses in a file of resources.
func diagnose(file input.File) error {
	docs, err := file.Documents()
	if err != nil {
		return err
	}
	// The library passes over an empty map.
	objects, err := manifest.Objects(slices.DeleteFunc(docs, func(doc manifest.Document) bool {
		fields, isMap := doc.Value.(map[string]any)
		return isMap && len(fields) == 0
	}))
	return cmp.Or(err, diagnoseObjects(objects))
}

func diagnoseObjects(objects []manifest.Object) error {
	for _, object := range objects {
		if name, _ := manifest.Keys("metadata", "name").Get(object.Data); name == nil || name == "" {
			return input.Errorf(object.Origin.Locate(nil),
				"%s has no metadata.name, which kustomize needs", object.Ref())
		}
		if len(object.Repeated) > 0 {
			repeated := object.Repeated[0]
			return input.Errorf(object.Origin.Locate(repeated),
				"%s: %s is given twice, which kustomize refuses", object.Ref(), repeated)
		}
	}
	return nil
}

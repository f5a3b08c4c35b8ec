package appset

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

type gitSpec struct {
	RepoURL         string            `json:"repoURL"`
	Revision        string            `json:"revision"`
	Directories     patterns          `json:"directories"`
	Files           patterns          `json:"files"`
	PathParamPrefix string            `json:"pathParamPrefix"`
	Values          map[string]string `json:"values"`
}

func (e *expansion) git(g generator) ([]parameters, error) {
	var spec gitSpec
	if err := argocd.Recode(g.body, &spec); err != nil {
		return nil, err
	}
	wanted, read := spec.Directories, e.gitDirectories
	if len(wanted) == 0 {
		wanted, read = spec.Files, e.gitFiles
	}
	if spec.RepoURL == "" {
		return nil, errors.New("repoURL is missing")
	}
	if len(wanted) == 0 {
		return nil, errors.New("it has neither directories nor files")
	}
	repository, err := e.Open(spec.RepoURL, spec.Revision)
	if err != nil {
		return nil, faultAt(g.path().Key("repoURL"), err)
	}
	defer repository.Close()
	sets, err := read(repository, spec)
	if err != nil {
		return nil, err
	}
	return sets, e.addValues(g, spec.Values, sets)
}

func (e *expansion) gitDirectories(repository *workspace.Workspace, spec gitSpec) ([]parameters, error) {
	dirs, err := spec.Directories.directories(repository)
	sets := make([]parameters, len(dirs))
	for i, dir := range dirs {
		sets[i] = parameters{}
		e.addPath(sets[i], spec.PathParamPrefix, dir, "")
	}
	return sets, err
}

func (e *expansion) gitFiles(repository *workspace.Workspace, spec gitSpec) ([]parameters, error) {
	matches := pattern.matchesFile
	if e.Config.IsOn(argocd.NewFileGlobbing) {
		matches = pattern.matchesGlob
	}
	names, err := spec.Files.files(repository, matches)
	if err != nil {
		return nil, err
	}
	var sets []parameters
	for _, name := range names {
		found, err := readParameters(repository, name)
		if err != nil {
			return nil, err
		}
		for _, params := range found {
			if !e.spec.GoTemplate || params == nil {
				params = flatten(params, false)
			}
			e.addPath(params, spec.PathParamPrefix, path.Dir(name), path.Base(name))
			sets = append(sets, params)
		}
	}
	return sets, nil
}

// readParameters reads a file whose first document is a map, a list of maps, or empty.
func readParameters(repository *workspace.Workspace, name string) ([]parameters, error) {
	text, err := repository.ReadText(name)
	if err != nil {
		return nil, err
	}
	var one parameters
	if yaml.Unmarshal(text, &one) == nil {
		return []parameters{one}, nil
	}
	var several []parameters
	if yaml.Unmarshal(text, &several) == nil {
		return several, nil
	}
	// Our own reader gives the line, and quotes no value.
	if _, err := manifest.Decode(repository.Display(name), text); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%s holds neither a map nor a list of maps", repository.Display(name))
}

// addPath adds the parameters that describe a directory and, unless it is empty, a file in it.
func (e *expansion) addPath(params parameters, prefix, dir, file string) {
	parts := parameters{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}
	if file != "" {
		parts["filename"], parts["filenameNormalized"] = file, normalize(file)
	}
	segments := strings.Split(dir, "/")
	if e.spec.GoTemplate {
		parts["path"], parts["segments"] = dir, segments
		if prefix == "" {
			params["path"] = parts
		} else {
			params[prefix] = parameters{"path": parts}
		}
		return
	}
	name := "path"
	if prefix != "" {
		name = prefix + ".path"
	}
	params[name] = dir
	for part, value := range parts {
		params[name+"."+part] = value
	}
	for i, segment := range segments {
		params[fmt.Sprintf("%s[%d]", name, i)] = segment
	}
}

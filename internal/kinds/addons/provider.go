package addons

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/loaders"
	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
)

// readProviderRelease merges the values of the addon provider's HelmRelease, each of which is a Jinja template.
func readProviderRelease(set *kinds.Set, addon, cluster *kinds.Member, child *Child) error {
	var values any = map[string]any{}
	for i, source := range tree.List(addon.Data, "spec", "valuesSources") {
		where, text := fmt.Sprintf("valuesSources[%d]", i), tree.Text(source, "template")
		var err error
		kind, ref := dataSource(source)
		if ref != nil {
			where = kind + "/" + tree.Text(ref, "name") + " " + cmp.Or(tree.Text(ref, "key"), "values.yaml")
			text, err = textIn(set, addon, kind, tree.Text(ref, "name"), cmp.Or(tree.Text(ref, "key"), "values.yaml"))
		}
		if err == nil {
			text, err = fillIn(where, text, set, addon, cluster)
		}
		if err != nil {
			return err
		}
		more, err := parseValues(where, text)
		if err != nil {
			return err
		}
		if kind == "Secret" {
			// The provider's charts put every value in a Secret, however plain.
			child.noteSecrets(more, false)
		}
		values = mergeAndConcat(values, more)
	}
	chart := tree.Map(addon.Data, "spec", "chart")
	child.installChart(addon.Text("spec", "targetNamespace"), releaseOf(addon),
		chartSource(tree.Text(chart, "repo"), tree.Text(chart, "name"), tree.Text(chart, "version")), tree.Map(values))
	return nil
}

func readProviderManifests(set *kinds.Set, addon, cluster *kinds.Member, child *Child) error {
	var documents []string
	for _, source := range tree.List(addon.Data, "spec", "manifestSources") {
		kind, ref := dataSource(source)
		data := map[string]string{"template": tree.Text(source, "template")}
		if ref != nil {
			var err error
			if data, err = dataOf(set, addon, kind, tree.Text(ref, "name")); err != nil {
				return err
			}
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			keys, excluded := tree.List(ref, "keys"), tree.List(ref, "excludeKeys")
			if len(keys) > 0 && !slices.Contains(keys, any(key)) || slices.Contains(excluded, any(key)) {
				continue
			}
			text, err := fillIn(key, data[key], set, addon, cluster)
			if err != nil {
				return err
			}
			documents = append(documents, text)
		}
	}
	child.installManifests(addon.Text("spec", "targetNamespace"), documents)
	return nil
}

// dataSource returns the reference in a source of values or manifests, which is nil for one that is written in place.
func dataSource(source any) (kind string, ref map[string]any) {
	if ref := tree.Map(source, "secret"); ref != nil {
		return "Secret", ref
	}
	return "ConfigMap", tree.Map(source, "configMap")
}

// mergeAndConcat is the provider's merge. Unlike Helm's it joins lists, and a null replaces nothing.
func mergeAndConcat(under, over any) any {
	fields, items := tree.Map(under), tree.List(under)
	switch over := over.(type) {
	case nil:
		return under
	case map[string]any:
		if fields == nil {
			return over
		}
		fields = maps.Clone(fields)
		for key, value := range over {
			fields[key] = mergeAndConcat(fields[key], value)
		}
		return fields
	case []any:
		return append(append([]any{}, items...), over...)
	}
	return over
}

var (
	rawBlock = lazy.Regexp(`(?s)\{%[-+]?\s*raw\b.*?\bendraw\s*[-+]?%\}`)
	// goTemplate is how Prometheus' and Grafana's templates begin. No Jinja expression does.
	goTemplate = lazy.Regexp(`\{\{-?\s*(\$|\.[A-Za-z])`)
)

// fillIn runs a Jinja template. The library that does is not Python's, so what it cannot run is only skipped.
func fillIn(where, text string, set *kinds.Set, addon, cluster *kinds.Member) (string, error) {
	if !strings.Contains(text, "{{") && !strings.Contains(text, "{%") && !strings.Contains(text, "{#") {
		return text, nil
	}
	if goTemplate().MatchString(rawBlock().ReplaceAllString(text, "")) {
		return "", fmt.Errorf("%s holds a Go template, and the addon provider would run it as Jinja and fail; "+
			"put it between {%% raw %%} and {%% endraw %%}", where)
	}
	environment := &exec.Environment{
		Context: exec.EmptyContext().Update(builtins.GlobalFunctions).Update(builtins.GlobalVariables),
		Filters: providerFilters().Update(builtins.Filters), Tests: builtins.Tests,
		ControlStructures: builtins.ControlStructures, Methods: builtins.Methods,
	}
	// The live objects have more fields than Git, so one that is absent here may not be taken for empty.
	strict := config.New()
	strict.StrictUndefined = true
	loader := loaders.MustNewMemoryLoader(map[string]string{"/t": text})
	template, err := exec.NewTemplate("/t", strict, loader, environment)
	if err == nil {
		text, err = template.ExecuteToString(exec.NewContext(variablesOf(set, addon, cluster)))
	}
	if err != nil {
		// The library's message quotes the template, which may be a Secret.
		return "", finding.Skip("its Jinja template cannot be filled in from Git")
	}
	return text, nil
}

// providerFilters are those that the provider adds to Jinja's.
func providerFilters() *exec.FilterSet {
	filter := func(apply func(in *exec.Value, args []*exec.Value) (any, error)) exec.FilterFunction {
		return func(_ *exec.Evaluator, in *exec.Value, args *exec.VarArgs) *exec.Value {
			out, err := apply(in, args.Args)
			if err != nil || in.IsError() {
				return exec.AsValue(cmp.Or(err, error(in)))
			}
			return exec.AsValue(out)
		}
	}
	return exec.NewFilterSet(map[string]exec.FilterFunction{
		"b64encode": filter(func(in *exec.Value, _ []*exec.Value) (any, error) {
			return base64.StdEncoding.EncodeToString([]byte(in.String())), nil
		}),
		"b64decode": filter(func(in *exec.Value, _ []*exec.Value) (any, error) {
			text, err := base64.StdEncoding.DecodeString(in.String())
			return string(text), err
		}),
		"fromyaml": filter(func(in *exec.Value, _ []*exec.Value) (any, error) { return parseValues("", in.String()) }),
		"toyaml": filter(func(in *exec.Value, _ []*exec.Value) (any, error) {
			text, err := yaml.Marshal(in.ToGoSimpleType(false))
			return string(text), err
		}),
		"mergeconcat": filter(func(in *exec.Value, args []*exec.Value) (any, error) {
			merged := in.ToGoSimpleType(false)
			for _, arg := range args {
				merged = mergeAndConcat(merged, arg.ToGoSimpleType(false))
			}
			return merged, nil
		}),
	})
}

// liveObjects is what controllers add to a cluster's objects, or what lies outside Git.
const liveObjects = `
cluster: {metadata: {name: LIVE}, spec: {controlPlaneEndpoint: {host: LIVE, port: 6443}}}
infra_cluster:
  status:
    network: {id: LIVE, name: LIVE, subnets: [{id: LIVE, name: LIVE, cidr: LIVE}]}
    externalNetwork: {id: LIVE, name: LIVE}
    router: {id: LIVE, name: LIVE}
clouds.yaml: |
  clouds:
    openstack:
      auth_type: v3applicationcredential
      region_name: LIVE
      auth: {auth_url: "https://LIVE/v3", application_credential_id: LIVE, application_credential_secret: LIVE}
`

// variablesOf returns what the provider gives a template. The credentials are always stand-ins.
func variablesOf(set *kinds.Set, addon, cluster *kinds.Member) map[string]any {
	variables, _ := parseValues("", strings.ReplaceAll(liveObjects, "LIVE", sops.LiveStandIn)) // It is constant.
	clouds := base64.StdEncoding.EncodeToString([]byte(tree.Text(variables, "clouds.yaml")))
	variables["cloud_identity"] = map[string]any{"data": map[string]any{"clouds.yaml": clouds}}
	inGit := map[string]*kinds.Member{
		"addon": addon, "cluster": cluster, "infra_cluster": referred(set, cluster, "infrastructureRef"),
	}
	for name, member := range inGit {
		if member != nil {
			namespace := map[string]any{"metadata": map[string]any{"namespace": member.ID.Namespace}}
			variables[name] = mergeAndConcat(mergeAndConcat(variables[name], member.Data), namespace)
		}
	}
	return variables
}

package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	schemaFile = "values.schema.json"
	// maxFaults keeps the message to what Argo CD's UI can show.
	maxFaults = 5
)

// checkValues enforces values.schema.json with the library that Helm uses. prefix leads to a subchart's values.
func (r *rendering) checkValues(
	ctx context.Context, of *chart.Chart, merged map[string]any, prefix manifest.Path,
) error {
	if of.Schema != nil {
		at := r.at(of, schemaFile)
		compiler := jsonschema.NewCompiler()
		compiler.UseLoader(references{ctx, r.loader.Remote, of})
		schema, err := compiler.Compile("file:///" + schemaFile)
		if err != nil {
			if failed, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
				err = failed.Err
			}
			return input.Errorf(at, "%s", strings.Join(strings.Fields(redact.URLs(err.Error())), " "))
		}
		var faults []string
		if invalid, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(merged)); ok {
			faults = slices.Compact(slices.Sorted(slices.Values(r.faults(invalid, merged, prefix))))
		}
		if len(faults) > 0 {
			faults = faults[:min(len(faults), maxFaults)]
			return input.Errorf(at, "the values do not fit: %s", strings.Join(faults, "; "))
		}
	}
	for _, sub := range of.Dependencies() {
		if inner, ok := merged[sub.Name()].(map[string]any); ok {
			if err := r.checkValues(ctx, sub, inner, prefix.Key(sub.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *rendering) faults(invalid *jsonschema.ValidationError, merged map[string]any, prefix manifest.Path) []string {
	var faults []string
	_, isAnyOf := invalid.ErrorKind.(*kind.AnyOf)
	_, isOneOf := invalid.ErrorKind.(*kind.OneOf)
	for _, cause := range invalid.Causes {
		found := r.faults(cause, merged, prefix)
		if found == nil && (isAnyOf || isOneOf) {
			// Only stand-ins kept this alternative from fitting.
			return nil
		}
		faults = append(faults, found...)
	}
	if len(invalid.Causes) > 0 {
		return faults
	}
	var reason string
	// The library's words for the first two quote the value.
	switch fault := invalid.ErrorKind.(type) {
	case *kind.Pattern:
		reason = "does not match " + fault.Want
	case *kind.Format:
		reason = "is not a valid " + fault.Want
	case *kind.AdditionalProperties:
		reason = "has no key " + strings.Join(slices.Sorted(slices.Values(fault.Properties)), ", ")
	default:
		reason = fault.LocalizedString(message.NewPrinter(language.English))
	}
	var inner manifest.Path
	for _, token := range invalid.InstanceLocation {
		parent, _ := inner.Get(merged)
		if _, isList := parent.([]any); isList {
			index, _ := strconv.Atoi(token)
			inner = inner.Index(index)
		} else {
			inner = inner.Key(token)
		}
	}
	value, _ := inner.Get(merged)
	if _, isType := invalid.ErrorKind.(*kind.Type); !isType && r.loader.Secrets.IsStandIn(value) {
		return nil
	}
	path := slices.Concat(prefix, inner)
	if len(path) == 0 {
		return []string{"the top level: " + reason}
	}
	if at := r.Values.layers.Locate(path); at.File != "" {
		reason += " (" + at.String() + ")"
	}
	return []string{path.String() + ": " + reason}
}

// references loads what a $ref names: a file of the same chart, or a URL that the host rules allow.
type references struct {
	ctx    context.Context
	remote *input.Remote
	chart  *chart.Chart
}

func (l references) Load(url string) (any, error) {
	if strings.HasPrefix(url, "urn:") {
		// Helm lets anything pass for a URN.
		return true, nil
	}
	if input.IsURL(url) {
		data, err := l.remote.Get(l.ctx, url)
		if err != nil {
			return nil, fmt.Errorf("$ref: %w", err)
		}
		return decodeSchema(data)
	}
	for _, file := range l.chart.Raw {
		if url == "file:///"+file.Name {
			return decodeSchema(file.Data)
		}
	}
	return nil, fmt.Errorf("$ref %s is outside the chart", url)
}

func decodeSchema(data []byte) (any, error) {
	schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(workspace.Text(data)))
	if err != nil {
		return nil, fmt.Errorf("invalid JSON: %w", err)
	}
	return schema, nil
}

package validate

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// update returns what a cluster that holds the object's earlier self would refuse, and create has not found.
func (s *subject) update() []finding.Finding {
	if s.old == nil || s.old.Data == nil || apply.Skipped(s.Object) || s.opts.Policy.Recreates(s.Object) {
		return nil
	}
	old, data := s.old.Data, s.opts.Policy.Applied(s.old.Object, s.Object).Data
	if reflect.DeepEqual(old, data) && s.opts.Policy.Way(s.Object) != apply.Replace {
		return nil
	}
	var faults []finding.Finding
	if crd := s.kind.crd(); crd != nil && s.old.ref.APIVersion == s.ref.APIVersion {
		old, _ = decode(crd, old)
		data, _ = decode(crd, data)
		faults = withSchema(s.kind.API.Label, transitionFaults(crd, s.kind.transitions(), old, data))
	} else if crd != nil {
		// Rules compare like with like, and only the cluster can convert between versions.
		data, _ = decode(crd, data)
		if earlier, err := s.old.load(); err == nil && earlier.crd() != nil {
			old, _ = decode(earlier.crd(), old)
		}
	}
	if s.kind.API != nil && s.kind.API.Advisory {
		advise(faults)
	}
	before, after := manifest.Object{Data: old, Origin: s.old.Origin}, manifest.Object{Data: data, Origin: s.Origin}
	for _, f := range owners.Update(before, after, s.server()) {
		// A webhook may guard the very field that a rule does.
		atSameField := func(rule finding.Finding) bool { return rule.Schema != "" && slices.Equal(rule.Path, f.Path) }
		if !slices.ContainsFunc(faults, atSameField) {
			faults = append(faults, f)
		}
	}
	return s.distinct(s.withSeverities(faults))
}

// pair gives each subject its earlier self, which has the CRDs of its own revision.
func pair(cases []subject, opts Options) error {
	if len(opts.Before) == 0 {
		return nil
	}
	if len(opts.Before) != len(cases) {
		return fmt.Errorf("%d earlier objects were given for %d objects", len(opts.Before), len(cases))
	}
	earlier, err := open(opts.Before, opts)
	for i := range earlier {
		cases[i].old = &earlier[i]
	}
	return err
}

func transitionFaults(crd *catalog.CRD, rules *cel.Validator, old, data map[string]any) []finding.Finding {
	if rules == nil {
		return nil
	}
	// Ratcheting forgives what was invalid before and has not changed. What else breaks the schema keeps the
	// server from running any rule.
	correlated := common.NewCorrelatedObject(data, old, &model.Structural{Structural: crd.Structural})
	refused := validation.ValidateCustomResourceUpdate(nil, data, old, crd.Validator,
		validation.WithRatcheting(correlated))
	if slices.ContainsFunc(refused, blocksRules) {
		return nil
	}
	errs, _ := rules.Validate(context.Background(), nil, crd.Structural, data, old,
		celconfig.RuntimeCELCostBudget, cel.WithRatcheting(correlated))
	if len(errs) == 0 {
		return nil
	}
	// A rule with optionalOldSelf also runs on create.
	onCreate, _ := rules.Validate(context.Background(), nil, crd.Structural, data, nil, celconfig.RuntimeCELCostBudget)
	var faults []finding.Finding
	for _, err := range errs {
		same := func(other *field.Error) bool { return other.Field == err.Field && other.Detail == err.Detail }
		if !slices.ContainsFunc(onCreate, same) {
			faults = append(faults, finding.Finding{Code: finding.ImmutableField, Path: resolve(data, err.Field),
				Message: ruleMessage(err),
				Hint:    "undo the change, or replace the object"})
		}
	}
	return faults
}

func blocksRules(err *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeRequired, field.ErrorTypeNotSupported, field.ErrorTypeTooLong,
		field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
	}, err.Type)
}

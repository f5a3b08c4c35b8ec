package validate

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Updates judges the change from before to after: what a cluster that holds before would refuse, and what Argo CD
// would prune that is costly to lose. It repeats nothing that Objects reports about after.
// The summary counts the objects of after, of which only the changed ones are checked. Errors are those of Objects.
func Updates(before, after []manifest.Object, opts Options) (Result, error) {
	inspection, err := InspectUpdates(before, after, opts)
	if err == nil {
		inspection.Drafts = append(inspection.Drafts, pruned(before, after, opts)...)
	}
	return opts.Conclude(inspection, Budget{}), err
}

// InspectUpdates returns the drafts of [Updates], apart from those on what is pruned. [Options.Conclude] weighs them.
func InspectUpdates(before, after []manifest.Object, opts Options) (Inspection, error) {
	if opts.level() == Off {
		return unchecked(after), nil
	}
	cases, err := open(after, opts)
	if err != nil {
		return Inspection{}, err
	}
	oldOptions := opts
	// The directories are those of the objects of after.
	oldOptions.Dirs = nil
	earlier, err := open(before, oldOptions)
	if err != nil {
		return Inspection{}, err
	}
	old, current := lastOfEach(before, opts.Namespace), lastOfEach(after, opts.Namespace)
	for i := range cases {
		s := &cases[i]
		id := identify(s.ref, opts.Namespace)
		j, existed := old[id]
		if last, applied := current[id]; existed && applied && last == i && !opts.Policy.Recreates(s.Object) {
			s.old, s.Object = &earlier[j], opts.Policy.Applied(before[j], s.Object)
		}
		if s.old == nil || reflect.DeepEqual(s.old.Data, s.Data) {
			s.level = Off
		}
	}
	if err := judgeAll(cases, (*subject).update); err != nil {
		return Inspection{}, err
	}
	return collect(cases), nil
}

// lastOfEach returns the index of the object that Argo CD would apply for each identity.
func lastOfEach(objects []manifest.Object, namespace string) map[identity]int {
	index := make(map[identity]int, len(objects))
	for i, object := range objects {
		if ref := object.Ref(); ref.Name != "" && !apply.Skipped(object) {
			index[identify(ref, namespace)] = i
		}
	}
	return index
}

func (s *subject) update() {
	s.checked = s.kind.API != nil
	old, data := s.old.Data, s.Data
	if crd := s.kind.crd(); crd != nil && s.old.ref.APIVersion == s.ref.APIVersion {
		old, _ = decode(crd, old)
		data, _ = decode(crd, data)
		s.faults = judgedBy(s.kind.API.Label, transitionFaults(crd, s.kind.transitions(), old, data))
	} else if crd != nil {
		// Rules compare like with like, and only the cluster can convert between versions.
		data, _ = decode(crd, data)
		if earlier, err := s.old.load(); err == nil && earlier.crd() != nil {
			old, _ = decode(earlier.crd(), old)
		}
	}
	if s.kind.API != nil && s.kind.API.Advisory {
		advise(s.faults)
	}
	before, after := manifest.Object{Data: old, Origin: s.old.Origin}, manifest.Object{Data: data, Origin: s.Origin}
	for _, f := range fromOwner(owners.Update(before, after, s.server())...) {
		// A webhook may guard the very field that a rule does.
		atSameField := func(rule fault) bool { return rule.schema != "" && slices.Equal(rule.path, f.path) }
		if !slices.ContainsFunc(s.faults, atSameField) {
			s.faults = append(s.faults, f)
		}
	}
	s.faults = distinct(s.weigh(s.faults))
}

func transitionFaults(crd *catalog.CRD, rules *cel.Validator, old, data map[string]any) []fault {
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
	var faults []fault
	for _, err := range errs {
		same := func(other *field.Error) bool { return other.Field == err.Field && other.Detail == err.Detail }
		if !slices.ContainsFunc(onCreate, same) {
			faults = append(faults, fault{code: codeImmutable, path: resolve(data, err.Field), message: ruleMessage(err),
				hint: "undo the change, or replace the object"})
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

// pruned warns of each object whose deletion has an effect. It knows only this app, and takes it to prune.
func pruned(before, after []manifest.Object, opts Options) []Draft {
	kept := slices.DeleteFunc(slices.Clone(before), opts.Policy.Prunes)
	remaining := kinds.NewSet(kinds.App{Namespace: opts.Namespace, Objects: slices.Concat(kept, after)})
	var drafts []Draft
	for _, effect := range owners.Effects(kinds.NewSet(kinds.App{Namespace: opts.Namespace, Objects: before}), remaining) {
		isWarned := slices.ContainsFunc(drafts, func(d Draft) bool { return *d.Object == effect.Object })
		if isWarned || remaining.Get(effect.Member.ID) != nil {
			continue
		}
		drafts = append(drafts, Draft{Level: opts.LevelOf(effect.Member.Object), Finding: Finding{
			Severity: Warning, Code: kinds.CodePruned, Object: &effect.Object, Message: kinds.MessagePruned,
			Hint: cmp.Or(effect.Note, "that "+effect.Summary),
			// Its line would be one of the old revision.
			File: effect.Member.Origin.Locate(nil).File,
		}})
	}
	return drafts
}

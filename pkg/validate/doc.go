// Package validate judges Kubernetes objects as a cluster would, without asking one.
//
// [Objects] takes each object through these checks, which create.go runs:
//
//  1. identity.go: a version that the kind lacks, a near miss of a known kind, an API that the cluster does not serve
//  2. metadata.go: name, namespace, labels and annotations, for every kind
//  3. The API layer, by one of
//     server.go and rules.go: a CRD, on the API server's own pruning, defaulting, schema, list and CEL code;
//     types.go: a Go type, such as that of one of Kubernetes' own kinds;
//     jsonschema.go: a JSON Schema that no CRD could have
//  4. spec.go: the spec layer, a JSON Schema for spec alone
//  5. internal/kinds/owners: Kubernetes' own validation and the rules of webhooks, if all else passed
//  6. sending.go: what fails in Argo CD, or under one of its ways of applying
//
// hint.go then says how to fix what was found, and severity.go whether it is an error.
// updates.go adds the rules for a change, for each object that has an earlier self in [Options].Before.
//
// The checks work on copies, so no object is altered. Nothing uses the network, unless a source of schemas is a URL.
// Messages give no value from an object, other than its name and a near miss of an enum.
package validate

// Package schema holds the built-in schemas, embedded in the binary and read only on demand.
//
// An [API] describes a whole object, as a CustomResourceDefinition would. It is expanded from the
// definitions under api/, whose notation CONTRIBUTING.md explains.
//
// The spec of a sync-plugin kind has a JSON Schema from openstack-sync/ instead. These are plain draft 7: they need no
// x-kubernetes-* keyword and no format. Defaults are given as "default", and a caller that wants the API server's
// verdict must drop nulls and apply them first. A kind with several shapes is a top-level "oneOf" of closed objects,
// each with a "title".
package schema

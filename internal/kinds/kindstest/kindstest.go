// Package kindstest forwards to test/kindstest, which new tests import.
package kindstest

import "github.com/argocdcmp/argocd-cmp/test/kindstest"

// Object is [kindstest.Object].
var Object = kindstest.Object

package apiserver

import (
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	buildversion "k8s.io/component-base/version"
)

// oldestMinor is the oldest release that is emulated. Before it, the gates would also change how custom resources
// are judged, which happens outside the lock below.
const oldestMinor = 30

// gates guards Kubernetes' feature gates, which are global. Requests for one release share it.
var gates sync.RWMutex

// Linked returns the release of Kubernetes that is linked in, without its patch number.
func Linked() *version.Version { return version.MustParse(buildversion.DefaultKubeBinaryVersion) }

// emulate sets the feature gates to the defaults of a release, and keeps them so until done is called.
func emulate(release *version.Version) (done func()) {
	wanted := Linked()
	if release != nil && release.Major() == wanted.Major() && release.Minor() < wanted.Minor() {
		wanted = wanted.WithMinor(max(release.Minor(), oldestMinor))
	}
	gates.RLock()
	if feature.DefaultMutableFeatureGate.EmulationVersion().EqualTo(wanted) {
		return gates.RUnlock
	}
	gates.RUnlock()

	gates.Lock()
	quiet := feature.DefaultMutableFeatureGate.(featuregate.MutableVersionedFeatureGateWithLogger)
	// It fails only where a gate has been set by hand. A test checks that for each release.
	_ = quiet.SetEmulationVersionWithLogger(logr.Discard(), wanted)
	return gates.Unlock
}

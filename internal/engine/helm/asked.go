package helm

import (
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
)

// Asked is what the templates of a render wanted to know that their files do not say. It is plain data.
type Asked struct {
	// APIs are those that a template asked for by name. AllAPIs is set if one looked at the whole list.
	APIs    []string
	AllAPIs bool
	// Drew is set if a template used the clock or a random function.
	Drew bool
}

// Add takes in what another render asked.
func (a *Asked) Add(more Asked) {
	*a = Asked{append(a.APIs, more.APIs...), a.AllAPIs || more.AllAPIs, a.Drew || more.Drew}
}

// SameAnswers tells whether a render would give the same for two lists of a cluster's APIs.
func (a Asked) SameAnswers(first, second []string) bool {
	if a.AllAPIs {
		return slices.Equal(first, second)
	}
	return !slices.ContainsFunc(a.APIs, func(api string) bool {
		return slices.Contains(first, api) != slices.Contains(second, api)
	})
}

// IsAnsweredBy tells whether no further API could change a render.
func (a Asked) IsAnsweredBy(apis []string) bool {
	return !a.AllAPIs && !slices.ContainsFunc(a.APIs, func(api string) bool { return !slices.Contains(apis, api) })
}

// listening is the record of the chart that is running. Templates need the APIs as a list of strings, which has no
// room for one, and the sandbox runs one chart at a time.
var listening struct {
	*Asked
	// unexplained counts the looks at the list that were not for a call of Has.
	unexplained int
}

// listen has a chart's questions about APIs noted until stop is called.
func (a *Asked) listen(top chartutil.Values, capabilities *chartutil.Capabilities) (stop func()) {
	listening.Asked, listening.unexplained = a, 0
	top["Capabilities"] = &listenedCapabilities{capabilities}
	return func() { a.AllAPIs = a.AllAPIs || listening.unexplained != 0 }
}

type listenedCapabilities struct{ *chartutil.Capabilities }

// APIVersions hides the field of that name from templates.
func (c *listenedCapabilities) APIVersions() listenedAPIs {
	listening.unexplained++
	return listenedAPIs(c.Capabilities.APIVersions)
}

type listenedAPIs []string

func (l listenedAPIs) Has(api string) bool {
	listening.unexplained--
	if !slices.Contains(listening.APIs, api) {
		listening.APIs = append(listening.APIs, api)
	}
	return slices.Contains(l, api)
}

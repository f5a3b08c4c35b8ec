package helm

import "sync"

// maxRemembered bounds the text that one memo keeps results for.
const maxRemembered = 16 << 20

// memo keeps the results of a pure function of a text. It is safe for concurrent use, and its zero value is ready.
type memo[T any] struct {
	mu      sync.Mutex
	results map[string]func() T
	size    int
}

// of returns what compute gave for the same text before, or else calls it.
func (m *memo[T]) of(text string, compute func() T) T {
	m.mu.Lock()
	result, known := m.results[text]
	if !known {
		if m.results == nil || m.size > maxRemembered {
			m.results, m.size = map[string]func() T{}, 0
		}
		result = sync.OnceValue(compute)
		m.results[text] = result
		m.size += len(text)
	}
	m.mu.Unlock()
	return result()
}

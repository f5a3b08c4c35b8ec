package pipeline

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

// Stages follows a run from stage to stage. It is safe for concurrent use.
type Stages struct {
	mu     sync.Mutex
	names  []string
	starts []time.Time
}

// Begin ends one stage and begins the next.
func (s *Stages) Begin(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.names, s.starts = append(s.names, name), append(s.starts, time.Now())
}

// Current names the stage under way.
func (s *Stages) Current() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.names) == 0 {
		return "start-up"
	}
	return s.names[len(s.names)-1]
}

// String tells how long each stage took.
func (s *Stages) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	parts := make([]string, len(s.names))
	for i, name := range s.names {
		end := time.Now()
		if i+1 < len(s.starts) {
			end = s.starts[i+1]
		}
		parts[i] = fmt.Sprintf("%s %.1f ms", name, end.Sub(s.starts[i]).Seconds()*1000)
	}
	return strings.Join(parts, ", ")
}

package main

import (
	"fmt"
	"io"
	"time"

	"golang.org/x/term"
)

// logEvery keeps a CI log short, and a short run silent.
const logEvery = 10 * time.Second

// progress keeps one line up to date on a terminal. Elsewhere it writes a line now and then.
type progress struct {
	out        io.Writer
	onTerminal bool
	logged     time.Time
}

func newProgress() *progress {
	return &progress{out: stderr, onTerminal: term.IsTerminal(int(stderr.Fd())), logged: time.Now()}
}

func (p *progress) show(phase string, done, total int) {
	switch {
	case p.onTerminal && done == total:
		// The command may print next.
		p.clear()
	case p.onTerminal:
		fmt.Fprintf(p.out, "\r\x1b[K%s: %d of %d", phase, done, total)
	case time.Since(p.logged) >= logEvery:
		fmt.Fprintf(p.out, "%s: %d of %d\n", phase, done, total)
		p.logged = time.Now()
	}
}

func (p *progress) clear() {
	if p.onTerminal {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}

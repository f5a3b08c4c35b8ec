package main

import (
	"strings"
	"testing"
	"time"
)

func TestProgressInALogIsOccasional(t *testing.T) {
	var log strings.Builder
	p := &progress{out: &log, logged: time.Now()}
	p.show("rendering", 1, 9)
	p.logged = p.logged.Add(-logEvery)
	p.show("rendering", 2, 9)
	p.show("rendering", 3, 9)
	p.clear()
	if want := "rendering: 2 of 9\n"; log.String() != want {
		t.Errorf("got %q, want %q", log.String(), want)
	}
}

func TestProgressOnATerminalKeepsToOneLine(t *testing.T) {
	var screen strings.Builder
	p := &progress{out: &screen, onTerminal: true}
	p.show("rendering", 1, 2)
	p.show("rendering", 2, 2)
	if want := "\r\x1b[Krendering: 1 of 2\r\x1b[K"; screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
}

package main

import (
	"fmt"
	"io"
)

// target is a row of the first table: some work, and the most that it may take as a share of other work.
type target struct {
	work, against string
	most          float64
	turns         int
	// ours and theirs each prepare one turn, and return the work that is to be timed.
	ours, theirs func() func()
}

func (b bench) targets(c chart, apps kustomizations, charts chartFleet) []target {
	fleet, small := b.fleet(c, 50), b.repository("native", plainFlavors(1))
	generate := func(a app) func() func() { return ready(func() { b.generate(a, io.Discard) }) }
	chain := func(a app) func() func() { return func() func() { return b.chain(a, io.Discard) } }
	command := func(dir, name string, args ...string) func() func() {
		return ready(func() { run(b.commandIn(dir, name, args...)) })
	}
	loop := func(revisions int) func() func() { return ready(func() { b.loop(charts, revisions) }) }
	ofFleet := fmt.Sprintf(" of a fleet of %d charts", len(charts.loop))
	targets := []target{
		{"`check --quick`" + ofFleet, "the loop", 0.8, 5,
			command(charts.dir, b.product, "check", "--app", rootFile, "--quick"), loop(1)},
		{"`check`" + ofFleet, "the loop", 2, 5, command(charts.dir, b.product, "check", "--app", rootFile), loop(1)},
		{"`plan`" + ofFleet + ", for one value", "the loop at both revisions", 0.6, 5,
			command(charts.changed, b.product, "plan", "--app", rootFile, "--base", "HEAD"), loop(2)},
		{"2,000 CRs and a ServiceAccount, with a namespace, labels and a patch", "`kustomize build`", 0.15, 3,
			generate(apps.patched), command(apps.patched.dir, "kustomize", "build")},
		{"The same", "200 such CRs", 12, 9, generate(apps.patched), generate(apps.fewPatched)},
		{"2,000 CRs that are only listed", "the chain", 0.1, 5, generate(apps.listed), chain(apps.listed)},
		{c.name, "the chain", 0.45, 31, generate(c.app), chain(c.app)},
		{"`plan` for one changed cluster among 50", "`check --quick` of all", 1.2, 11,
			command(fleet, b.product, "plan", "--app", "apps", "--base", "HEAD"),
			command(fleet, b.product, "check", "--app", "apps", "--quick")},
		{"Discovery by `cmp-discover`", "`cmp discover`", 0.2, 201,
			command(small, b.product+"-discover"), command(small, b.product, "discover")},
	}
	if b.released != "" {
		targets = append(targets, target{"Start-up", "the released binary", 1.15, 201,
			command(small, b.product, "version"), command(small, b.released, "version")})
	}
	return targets
}

// ready is for work that needs no preparation.
func ready(work func()) func() func() { return func() func() { return work } }

// measure lets the sides take turns, so that a busy moment of the machine falls on both.
func (t target) measure() (row string, met bool) {
	var ours, theirs []float64
	for range t.turns {
		ours = append(ours, milliseconds(t.ours()))
		theirs = append(theirs, milliseconds(t.theirs()))
	}
	ratio := median(ours) / median(theirs)
	row = fmt.Sprintf("| %s | %.1f ms | %s | %.1f ms | %.2f | %g |",
		t.work, median(ours), t.against, median(theirs), ratio, t.most)
	return row, ratio <= t.most
}

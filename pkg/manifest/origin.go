package manifest

import (
	"slices"
	"strconv"
)

// Position is a place in a file that an author wrote. Line counts from 1; 0 means that it is not known.
type Position struct {
	File string
	Line int
}

// String returns file:line, or the file alone.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Origin tells where the parts of an object were written.
type Origin interface {
	// Locate returns the position of the key or list item at path. If the object has nothing there, it returns that
	// of the nearest parent. It may render again to find out, so ask only for what will be shown.
	// It is not safe for concurrent use.
	Locate(path Path) Position
}

// Roughly is Locate as far as that takes no further render. An origin that would render again has a method Roughly,
// which tells what is known of the object's position without one.
func Roughly(origin Origin, path Path) Position {
	if costly, is := origin.(interface{ Roughly() Position }); is {
		return costly.Roughly()
	}
	return origin.Locate(path)
}

// Locate makes a Position the Origin of an object of which nothing finer is known.
func (p Position) Locate(Path) Position { return p }

// OriginFunc makes an Origin of a function, as for an object that has come from another process.
type OriginFunc func(Path) Position

// Locate calls the function.
func (f OriginFunc) Locate(path Path) Position { return f(path) }

// Within returns the Origin of the value at a path of a larger one.
func Within(whole Origin, prefix Path) Origin {
	return OriginFunc(func(path Path) Position { return whole.Locate(slices.Concat(prefix, path)) })
}

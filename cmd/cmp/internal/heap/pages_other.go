//go:build !linux

package heap

// useHugePages does nothing, since only Linux takes such advice.
func useHugePages(int) {}

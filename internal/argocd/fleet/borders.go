package fleet

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// clashesIn finds the roots that must belong to different instances: those whose trees use one name, and those that
// each deploy themselves along with other apps.
func clashesIn(fleet *Fleet) [][2]string {
	type name struct{ home, kind, name string }
	files := map[name][]string{}
	for _, node := range fleet.Nodes {
		key := name{node.Home, node.Object.Text("kind"), node.key()}
		files[key] = append(files[key], node.Root().StartFile())
	}
	for _, root := range fleet.Roots {
		if root.DeploysItself && len(root.Children) > 0 {
			files[name{}] = append(files[name{}], root.StartFile())
		}
	}
	var clashes [][2]string
	for _, list := range files {
		// In sorted order, neighbours diverge at every directory at which any two do.
		list = slices.Compact(slices.Sorted(slices.Values(list)))
		for i := 1; i < len(list); i++ {
			clashes = append(clashes, [2]string{list[i-1], list[i]})
		}
	}
	return clashes
}

// borders divides a repository among Argo CD instances, since no file says which instance it is for. If clusters/a and
// clusters/b have files that clash, clusters is a border, and each directory in it is taken for an instance. A file
// that lies right beside its clash is a border, and an instance, by itself.
type borders map[string]bool

// bordersOf returns those of all revisions. The last is the base.
func bordersOf(fleets []*Fleet) borders {
	all, base := borders{}, fleets[len(fleets)-1]
	for _, fleet := range fleets {
		for _, clash := range fleet.clashes {
			if fleet == base || !fleet.isCopy(clash) {
				all.add(clash[0], clash[1])
			}
		}
	}
	return all
}

func (b borders) add(first, second string) {
	common := commonDir(first, second)
	for _, file := range []string{first, second} {
		if path.Dir(file) == common {
			b[file] = true
		} else {
			b[common] = true
		}
	}
}

func commonDir(first, second string) string {
	common := path.Dir(first)
	for common != path.Dir(common) && !strings.HasPrefix(second, common+"/") {
		common = path.Dir(common)
	}
	return common
}

// isCopy tells whether a clash looks like a file that was copied and kept its name, and not like a further instance.
// The directory then has a file for each app, some of which clash with none, and neither of the two is an app of apps.
func (f *Fleet) isCopy(clash [2]string) bool {
	common, hasOthers := commonDir(clash[0], clash[1]), false
	parts := borders{common: true}
	partOf := func(file string) string { return cmp.Or(parts.instanceOf(file), file) }
	for _, root := range f.Roots {
		file := root.StartFile()
		clashes := func(other [2]string) bool { return slices.Contains(other[:], file) }
		switch {
		case clashes(clash) && (root.Start != "" || root.IsApp() && len(root.Children) > 0):
			return false
		case clashes(clash):
		case partOf(file) == partOf(clash[0]) || partOf(file) == partOf(clash[1]):
			return false
		case commonDir(file, clash[0]) == common && !slices.ContainsFunc(f.clashes, clashes):
			hasOthers = true
		}
	}
	return hasOthers
}

// instanceOf returns the file or directory that stands for a file's instance, or "" for the common one.
func (b borders) instanceOf(file string) string {
	if b[file] {
		return file
	}
	for dir := path.Dir(file); dir != path.Dir(dir); dir = path.Dir(dir) {
		if b[path.Dir(dir)] {
			return dir
		}
	}
	return ""
}

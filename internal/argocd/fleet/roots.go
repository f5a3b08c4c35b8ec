package fleet

import (
	"crypto/sha256"
	"path"
	"slices"
)

// mark is a sign that a tree deploys something that was found as a root as well. It has an object from that line or
// with that content; or any object from a file that cannot be read by itself; or it renders that directory.
type mark struct {
	file    string
	line    int
	content [sha256.Size]byte
	dir     string
	// start narrows content to the trees that come from the same kustomization or chart as the root.
	start string
}

// marks returns the signs by which a root would be known in a tree.
func (n *Node) marks() []mark {
	switch {
	case n.Dir != "":
		return []mark{{dir: n.Dir}, {content: n.content, start: n.Start}}
	case n.Failure != nil:
		return []mark{{file: n.File, line: n.At.Line}, {file: n.File}}
	}
	return []mark{{file: n.File, line: n.At.Line}, {content: n.content}}
}

// signs returns the marks of what a node deploys. A node that is not rendered cannot stand for its own siblings.
func (n *Node) signs(top *Node) (marks []mark) {
	for _, child := range n.deploys {
		marks = append(marks, mark{file: child.File, line: child.At.Line}, mark{file: child.File},
			mark{content: child.content}, mark{content: child.content, start: top.Start})
	}
	for _, dir := range n.output.Dirs {
		if n.output.IsWhole {
			marks = append(marks, mark{dir: dir})
		}
	}
	return marks
}

// withoutDeployed leaves out the tops that another one deploys. Such a file is only the material for the object that
// Argo CD gets, which a kustomization may have patched. Of tops that deploy each other, the first stays.
func withoutDeployed(tops []*Node) (roots, switchedOff []*Node) {
	deployers, homes := map[mark][]*Node{}, map[string]bool{}
	for _, top := range tops {
		for _, node := range spread([]*Node{top}) {
			for _, mark := range node.signs(top) {
				if list := deployers[mark]; len(list) == 0 || list[len(list)-1] != top {
					deployers[mark] = append(list, top)
				}
				homes[mark.dir] = homes[mark.dir] || mark.dir != "" && len(node.deploys) > 0
			}
		}
	}
	dropped := map[*Node]bool{}
	isDeployed := func(top *Node) bool {
		return slices.ContainsFunc(top.marks(), func(mark mark) bool {
			return slices.ContainsFunc(deployers[mark], func(other *Node) bool { return other != top && !dropped[other] })
		})
	}
	for _, top := range slices.Backward(tops) {
		dropped[top] = isDeployed(top)
	}
	// A top whose only deployer was dropped after it comes back.
	for _, top := range tops {
		dropped[top] = dropped[top] && isDeployed(top)
	}
	for _, top := range tops {
		switch {
		case dropped[top]:
		case top.isSwitchedOff(homes):
			switchedOff = append(switchedOff, top)
		default:
			roots = append(roots, top)
		}
	}
	return roots, switchedOff
}

// isSwitchedOff tells whether a root lies in a directory of Applications that does not deploy it, as one does whose
// line in a kustomization is commented out. A root that deploys others is how such a directory is started.
func (n *Node) isSwitchedOff(homes map[string]bool) bool {
	isLeaf := n.Failure != nil || n.IsApp() && n.follows > 0 && len(n.deploys) == 0
	switch {
	case n.IsNamed || n.IsInput || n.Dir != "" || !isLeaf:
		return false
	case n.IsUnlisted || n.output.IsSkipped:
		return n.IsUnlisted
	}
	for dir := path.Dir(n.File); dir != path.Dir(dir); dir = path.Dir(dir) {
		if homes[dir] {
			return true
		}
	}
	return false
}

// asDeployed returns a root as its own tree deploys it, if that gives it the namespace which its file leaves out.
func (n *Node) asDeployed() *Node {
	if n.Application.Namespace != "" || n.Failure != nil {
		return n
	}
	for _, node := range spread([]*Node{n}) {
		isSame := node.File == n.File && node.At.Line == n.At.Line && node.Application.Name == n.Application.Name
		if isSame && node.content != n.content && node.Application.Namespace != "" {
			found := n.Found
			found.Object = node.Object
			return newNode(found, nil)
		}
	}
	return n
}

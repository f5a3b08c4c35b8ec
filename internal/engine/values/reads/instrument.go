package reads

import (
	"strconv"
	"text/template/parse"
)

// The functions that an instrumented template calls. Each returns its first argument as it is.
const (
	lookupHook = "_lookup"
	rangeHook  = "_range"
	printHook  = "_print"
)

// Instrument returns a copy of a template that reports what it looks up, ranges over and prints.
func Instrument(tree *parse.Tree) *parse.Tree {
	tree = tree.Copy()
	instrumentList(tree.Root)
	return tree
}

func instrumentList(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if instrumentPipe(node.Pipe); len(node.Pipe.Decl) == 0 {
				node.Pipe.Cmds = append(node.Pipe.Cmds, call(printHook))
			}
		case *parse.TemplateNode:
			instrumentPipe(node.Pipe)
		case *parse.IfNode:
			instrumentBranch(&node.BranchNode)
		case *parse.WithNode:
			instrumentBranch(&node.BranchNode)
		case *parse.RangeNode:
			instrumentBranch(&node.BranchNode)
			node.Pipe.Cmds = append(node.Pipe.Cmds, call(rangeHook))
		}
	}
}

func instrumentBranch(branch *parse.BranchNode) {
	instrumentPipe(branch.Pipe)
	instrumentList(branch.List)
	instrumentList(branch.ElseList)
}

func instrumentPipe(pipe *parse.PipeNode) {
	if pipe == nil {
		return
	}
	for _, command := range pipe.Cmds {
		for i, argument := range command.Args {
			command.Args[i] = instrumented(argument)
		}
	}
}

func instrumented(node parse.Node) parse.Node {
	switch node := node.(type) {
	case *parse.PipeNode:
		instrumentPipe(node)
	case *parse.FieldNode:
		return lookup(&parse.DotNode{NodeType: parse.NodeDot}, node.Ident)
	case *parse.ChainNode:
		// The copy of a tree shares this part with the original.
		return lookup(instrumented(node.Node.Copy()), node.Field)
	case *parse.VariableNode:
		if len(node.Ident) > 1 {
			return lookup(&parse.VariableNode{NodeType: parse.NodeVariable, Ident: node.Ident[:1]}, node.Ident[1:])
		}
	}
	return node
}

// lookup turns X.a.b into (_lookup X "a" "b").a.b, which leaves fields and methods to the library.
func lookup(receiver parse.Node, keys []string) parse.Node {
	hook := call(lookupHook)
	hook.Args = append(hook.Args, receiver)
	for _, key := range keys {
		name := &parse.StringNode{NodeType: parse.NodeString, Quoted: strconv.Quote(key), Text: key}
		hook.Args = append(hook.Args, name)
	}
	pipe := &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{hook}}
	return &parse.ChainNode{NodeType: parse.NodeChain, Node: pipe, Field: keys}
}

func call(function string) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier(function)}}
}

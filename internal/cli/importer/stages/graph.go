package stages

import (
	"fmt"
	"slices"
	"strings"
)

// Node is something that is applied after other things: a Terragrunt unit, or a Terraform resource or value.
type Node struct {
	Name  string
	After []*Node
}

// Sort returns the nodes and all that they come after, each behind those it comes after. It fails on a cycle.
func Sort(nodes []*Node) ([]*Node, error) {
	var sorted, path []*Node
	done := map[*Node]bool{}
	var visit func(node *Node) error
	visit = func(node *Node) error {
		if finished, seen := done[node]; finished {
			return nil
		} else if seen {
			return cycleError(append(path[slices.Index(path, node):], node))
		}
		done[node], path = false, append(path, node)
		for _, earlier := range node.After {
			if err := visit(earlier); err != nil {
				return err
			}
		}
		done[node], path = true, path[:len(path)-1]
		sorted = append(sorted, node)
		return nil
	}
	for _, node := range nodes {
		if err := visit(node); err != nil {
			return nil, err
		}
	}
	return sorted, nil
}

func cycleError(cycle []*Node) error {
	var names []string
	for _, node := range cycle {
		names = append(names, node.Name)
	}
	return fmt.Errorf("dependency cycle: %s. Take one of these dependencies out", strings.Join(slices.Compact(names), " -> "))
}

// graph has the members at their nodes, and the nodes in order.
type graph struct {
	nodes   []*Node
	members map[*Node][]*member
}

func newGraph(members []*member) (*graph, error) {
	g := &graph{members: map[*Node][]*member{}}
	var nodes []*Node
	for _, m := range members {
		nodes = append(nodes, m.Node)
		g.members[m.Node] = append(g.members[m.Node], m)
	}
	var err error
	g.nodes, err = Sort(nodes)
	return g, err
}

// forward visits each member after all that it depends on, through any nodes between. It passes the greatest of those
// by compare, or nil.
func (g *graph) forward(compare func(a, b *member) int, visit func(m, greatest *member)) {
	through := map[*Node]*member{}
	for _, node := range g.nodes {
		var before *member
		for _, earlier := range node.After {
			before = greater(before, through[earlier], compare)
		}
		through[node] = before
		for _, m := range g.members[node] {
			visit(m, before)
			through[node] = greater(through[node], m, compare)
		}
	}
}

// backward visits each member after all that depend on it. It passes the greatest of those by compare, or nil.
func (g *graph) backward(compare func(a, b *member) int, visit func(m, greatest *member)) {
	behind := map[*Node]*member{}
	for _, node := range slices.Backward(g.nodes) {
		through := behind[node]
		for _, m := range g.members[node] {
			visit(m, behind[node])
			through = greater(through, m, compare)
		}
		for _, earlier := range node.After {
			behind[earlier] = greater(behind[earlier], through, compare)
		}
	}
}

func greater(a, b *member, compare func(a, b *member) int) *member {
	if a == nil {
		return b
	}
	if b != nil && compare(b, a) > 0 {
		return b
	}
	return a
}

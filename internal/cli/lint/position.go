package lint

import (
	"strconv"
	"strings"

	yamlnode "go.yaml.in/yaml/v3"
)

// position is a value's place in its file.
type position struct {
	// node is nil where the place is not known more exactly than by line.
	node         *yamlnode.Node
	offset, line int
}

// move goes to a value, whose line is that of its key.
func (p position) move(key, value *yamlnode.Node) position {
	if value.Kind == yamlnode.AliasNode {
		value = value.Alias
	}
	return position{node: value, offset: p.offset, line: p.offset + key.Line}
}

// find follows a field path such as spec.stages[0].name as far as the file has it, and reports whether that was all the way.
func (p position) find(path string) (position, bool) {
	for path != "" {
		next, rest, ok := p.step(strings.TrimPrefix(path, "."))
		if !ok {
			return p, false
		}
		p, path = next, rest
	}
	return p, true
}

func (p position) step(path string) (next position, rest string, ok bool) {
	switch {
	case p.node == nil:
	case p.node.Kind == yamlnode.SequenceNode:
		number, after, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(p.node.Content) {
			return p.move(p.node.Content[i], p.node.Content[i]), after, true
		}
	case p.node.Kind == yamlnode.MappingNode:
		// Keys may hold dots, so the longest one that fits wins.
		for i := 0; i+1 < len(p.node.Content); i += 2 {
			key := p.node.Content[i]
			after, fits := cutKey(path, key.Value)
			if isLongest := !ok || len(after) < len(rest); fits && isLongest {
				next, rest, ok = p.move(key, p.node.Content[i+1]), after, true
			}
		}
	}
	return next, rest, ok
}

func cutKey(path, key string) (rest string, ok bool) {
	if rest, ok = strings.CutPrefix(path, "["+key+"]"); ok {
		return rest, true
	}
	rest, ok = strings.CutPrefix(path, key)
	isWholeKey := rest == "" || rest[0] == '.' || rest[0] == '['
	return rest, ok && key != "" && isWholeKey
}

// literal returns a scalar as it was typed, such as 1.30 for the number 1.3.
func (p position) literal() string {
	if p.node == nil || p.node.Kind != yamlnode.ScalarNode {
		return ""
	}
	return p.node.Value
}

// repeatedKeys calls found for each key that its mapping has had before. All but the last would be lost.
func (p position) repeatedKeys(found func(key string, line, firstLine int)) {
	var walk func(node *yamlnode.Node)
	walk = func(node *yamlnode.Node) {
		firstLines := map[string]int{}
		for i, child := range node.Content {
			if node.Kind != yamlnode.MappingNode || i%2 == 1 {
				walk(child)
			} else if first, seen := firstLines[child.Value]; seen {
				found(child.Value, p.offset+child.Line, p.offset+first)
			} else {
				firstLines[child.Value] = child.Line
			}
		}
	}
	if p.node != nil {
		walk(p.node)
	}
}

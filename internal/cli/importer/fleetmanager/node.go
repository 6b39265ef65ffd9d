package fleetmanager

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/capz-sluice/sluice/internal/cli/importer/eval"
)

// node is a part of a Fleet Manager resource, in any of its spellings: ARM's afterGates, PowerShell's AfterGates or
// Terraform's after_gates.
type node struct {
	value cty.Value
	// place and path say where it stands, for messages.
	place eval.Place
	path  string
}

func fold(key string) string { return strings.ToLower(strings.ReplaceAll(key, "_", "")) }

// get returns the first of the fields that is set. Terraform writes a nested block as a list of one.
func (n node) get(keys ...string) node {
	child := node{value: eval.Null, place: n.place, path: strings.TrimPrefix(n.path+"."+keys[0], ".")}
	value := n.value
	if items, _ := eval.Items(value); len(items) == 1 {
		value = items[0]
	}
	if !value.IsKnown() {
		child.value = value
		return child
	}
	fields, _ := eval.Fields(value)
	for _, key := range keys {
		for _, name := range eval.Names(fields) {
			if candidate := (node{value: fields[name]}); fold(name) == fold(key) && candidate.isSet() {
				child.value = candidate.value
				return child
			}
		}
	}
	return child
}

// isSet is false for null, and for the empty texts and lists that Terraform's state has in its place.
func (n node) isSet() bool {
	text, isText := eval.Text(n.value)
	items, isList := eval.Items(n.value)
	isEmptyText := isText && text == ""
	isEmptyList := isList && len(items) == 0
	return !n.value.IsNull() && !isEmptyText && !isEmptyList
}

// loose returns the text, or "" if there is none or it is not known.
func (n node) loose() string {
	text, _ := eval.Text(n.value)
	return strings.TrimSpace(text)
}

// text returns the text, or "" if it is not set.
func (n node) text() (string, error) {
	text, ok := eval.Text(n.value)
	if !ok && n.isSet() {
		return "", n.errorf("is not a text or a number")
	}
	return strings.TrimSpace(text), nil
}

// list returns the elements. A lone object is a list of one, as PowerShell and Terraform's JSON syntax write it.
func (n node) list() ([]node, error) {
	items, isList := eval.Items(n.value)
	if _, isObject := eval.Fields(n.value); isObject {
		items = []cty.Value{n.value}
	} else if !isList && n.isSet() {
		return nil, n.errorf("is not a list")
	}
	var nodes []node
	for i, item := range items {
		element := node{value: item, place: n.place, path: fmt.Sprintf("%s[%d]", n.path, i)}
		if _, isObject := eval.Fields(item); !isObject {
			return nil, element.errorf("is not an object")
		}
		nodes = append(nodes, element)
	}
	return nodes, nil
}

// errorf says what is wrong with the node or, if its value is not known, why that is.
func (n node) errorf(format string, args ...any) error {
	if !n.value.IsKnown() {
		return fmt.Errorf("%s: %s cannot be known offline: %s", n.place, n.path, eval.Why(n.value))
	}
	return fmt.Errorf("%s: %s %s", n.place, n.path, fmt.Sprintf(format, args...))
}

// others returns the fields that are set and are none of the known ones.
func (n node) others(known ...string) []node {
	expected := map[string]bool{}
	for _, key := range known {
		expected[fold(key)] = true
	}
	var others []node
	fields, _ := eval.Fields(n.value)
	for _, name := range eval.Names(fields) {
		if field := n.get(name); !expected[fold(name)] && field.isSet() {
			others = append(others, field)
		}
	}
	return others
}

// oneOf returns the choice that the text names, in any case.
func oneOf[Choice ~string](text string, choices ...Choice) (Choice, bool) {
	for _, choice := range choices {
		if strings.EqualFold(text, string(choice)) {
			return choice, true
		}
	}
	return "", false
}

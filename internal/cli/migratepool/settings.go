package migratepool

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// parseSettings reads the values of --set. The class's schema says whether a 1 is a number, as in maxPods, or text, as in zones.
func parseSettings(settings []string, types map[string]nodepool.VariableType) (nodepool.Variables, error) {
	variables := nodepool.Variables{}
	for _, setting := range settings {
		name, text, isPair := strings.Cut(setting, "=")
		outline, known := types[name]
		switch {
		case !isPair:
			return nil, command.Usagef("--set %q is not NAME=VALUE", setting)
		case !known:
			return nil, command.NotFound("ClusterClass variable", name, slices.Collect(maps.Keys(types)))
		case variables[name] != nil:
			return nil, command.Usagef("--set names %s twice", name)
		}
		value, err := parseValue(text, outline)
		if err == nil {
			variables[name], err = json.Marshal(value)
		}
		if err != nil {
			return nil, command.Usagef("--set %s: %v", name, err)
		}
	}
	return variables, nil
}

func parseValue(text string, outline nodepool.VariableType) (any, error) {
	switch outline.Type {
	case "array":
		if outline.Element != "string" && json.Valid([]byte(text)) && strings.HasPrefix(text, "[") {
			return json.RawMessage(text), nil
		}
		return parseList(text, outline.Element), nil
	case "object":
		return parseObject(text, outline.Element)
	case "integer", "number", "boolean":
		if !json.Valid([]byte(text)) {
			return nil, fmt.Errorf("%q is not of type %s", text, outline.Type)
		}
	}
	return parseScalar(text, outline.Type), nil
}

// parseList also takes [1,2], which is what a shell leaves of ["1","2"].
func parseList(text, element string) []any {
	items := []any{}
	for _, item := range split(strings.TrimSuffix(strings.TrimPrefix(text, "["), "]")) {
		items = append(items, parseScalar(strings.Trim(item, `"`), element))
	}
	return items
}

func parseObject(text, element string) (any, error) {
	fields := map[string]any{}
	if strings.HasPrefix(text, "{") {
		if err := json.Unmarshal([]byte(text), &fields); err != nil {
			return nil, fmt.Errorf("%q is not JSON: %w", text, err)
		}
		return fields, nil
	}
	for _, field := range split(text) {
		key, value, isPair := strings.Cut(field, "=")
		if !isPair {
			return nil, fmt.Errorf("%q is not KEY=VALUE", field)
		}
		fields[key] = parseScalar(value, element)
	}
	return fields, nil
}

func parseScalar(text, typeName string) any {
	if typeName != "string" && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return text
}

func split(text string) (parts []string) {
	for part := range strings.SplitSeq(text, ",") {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

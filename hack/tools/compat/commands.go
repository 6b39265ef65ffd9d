package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// flagLine matches the start of a flag's help, such as "  -o, --output string   ".
var flagLine = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)(?: (\S+))?(?:  |$)`)

// captureCommands asks the manager and the plugin for their commands and flags, and returns one on each line.
func captureCommands(root string) ([]byte, error) {
	bin, err := os.MkdirTemp("", "sluice-bin-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(bin)
	if _, err := run(root, "go", "build", "-ldflags=-s -w", "-o", bin, ".", "./cmd/kubectl-sluice"); err != nil {
		return nil, err
	}
	help, err := run(bin, filepath.Join(bin, "sluice"), "--help")
	if err != nil {
		return nil, err
	}
	plugin, err := pluginCommands(filepath.Join(bin, "kubectl-sluice"), nil)
	if err != nil {
		return nil, err
	}
	lines := slices.Concat(plugin, commandLines("manager", help.stdout.String()+help.stderr.String()))
	slices.Sort(lines)
	return []byte(strings.Join(slices.Compact(lines), "\n") + "\n"), nil
}

// pluginCommands returns the lines of one command, and of all those under it.
func pluginCommands(plugin string, path []string) ([]string, error) {
	help, err := run("", plugin, slices.Concat(path, []string{"--help"})...)
	if err != nil {
		return nil, err
	}
	lines := commandLines(strings.Join(slices.Concat([]string{"kubectl sluice"}, path), " "), help.stdout.String())
	// Completing the help command lists only subcommands. Completing a command itself could call a cluster.
	completions, err := run("", plugin, slices.Concat([]string{"__completeNoDesc", "help"}, path, []string{""})...)
	if err != nil {
		return nil, err
	}
	for name := range strings.FieldsSeq(completions.stdout.String()) {
		if isDirective := strings.HasPrefix(name, ":"); isDirective || name == "help" {
			continue
		}
		below, err := pluginCommands(plugin, slices.Concat(path, []string{name}))
		if err != nil {
			return nil, err
		}
		lines = append(lines, below...)
	}
	return lines, nil
}

// commandLines returns the command, and the command with each flag in its help. A flag that takes a value ends in "=".
func commandLines(command, help string) []string {
	lines := []string{command}
	for _, match := range flagLine.FindAllStringSubmatch(help, -1) {
		short, long, value := match[1], match[2], match[3]
		if isOptional := strings.Contains(value, "[="); value != "" && !isOptional {
			long += "="
		}
		lines = append(lines, command+" "+long)
		if short != "" {
			lines = append(lines, fmt.Sprintf("%s %s (%s)", command, short, match[2]))
		}
	}
	return lines
}

func compareCommands(released, current []byte) (findings []finding, _ error) {
	kept := entries(current)
	for _, line := range entries(released) {
		if !slices.Contains(kept, line) {
			findings = append(findings, finding{text: line + ": removed"})
		}
	}
	return findings, nil
}

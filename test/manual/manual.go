// Package manual finds the YAML and the commands in the docs, so that tests can validate the one and run the other.
package manual

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// Subject is what a block holds. Its first line says so, unless it holds whole objects.
type Subject int

// The subjects.
const (
	Objects Subject = iota
	StrategySpec
	Topology
	OtherTool
)

// Block is one fenced block of YAML.
type Block struct {
	// Place is the page and line.
	Place   string
	Subject Subject
	YAML    string
}

var (
	fenced   = regexp.MustCompile("(?ms)^( *)```ya?ml\n(.*?)^ *```")
	fileName = regexp.MustCompile(`^# \S+\.yaml$`)
)

// Blocks returns those of the README and of every page under docs/.
func Blocks(root string) ([]Block, error) {
	var blocks []Block
	project := os.DirFS(root)
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		paths, err := fs.Glob(project, pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			page, err := fs.ReadFile(project, path)
			if err != nil {
				return nil, err
			}
			blocks = append(blocks, blocksOf(path, string(page))...)
		}
	}
	return blocks, nil
}

func blocksOf(path, page string) (blocks []Block) {
	for _, at := range fenced.FindAllStringSubmatchIndex(page, -1) {
		text := dedent(page[at[4]:at[5]], page[at[2]:at[3]])
		place := fmt.Sprintf("%s:%d", path, strings.Count(page[:at[4]], "\n"))
		blocks = append(blocks, Block{Place: place, Subject: subjectOf(text), YAML: text})
	}
	return blocks
}

func subjectOf(text string) Subject {
	switch first, _, _ := strings.Cut(text, "\n"); {
	case first == "# In an UpdateStrategy's spec":
		return StrategySpec
	case first == "# In a Cluster's spec.topology":
		return Topology
	case fileName.MatchString(first):
		return OtherTool
	}
	return Objects
}

// Within returns the object, with the block's fields set in the map at path.
func (b Block) Within(object string, path ...string) ([]byte, error) {
	var whole, part map[string]any
	if err := yaml.Unmarshal([]byte(object), &whole); err != nil {
		return nil, err
	}
	if err := yaml.UnmarshalStrict([]byte(b.YAML), &part); err != nil {
		return nil, fmt.Errorf("%s: %w", b.Place, err)
	}
	fields, _, err := unstructured.NestedMap(whole, path...)
	if err != nil {
		return nil, err
	}
	maps.Copy(fields, part)
	if err := unstructured.SetNestedMap(whole, fields, path...); err != nil {
		return nil, err
	}
	return yaml.Marshal(whole)
}

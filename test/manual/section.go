package manual

import (
	"regexp"
	"strings"
)

var (
	heading   = regexp.MustCompile(`(?m)^##+ `)
	anyFenced = regexp.MustCompile("(?ms)^( *)```(\\w*)\n(.*?)^ *```")
)

// Section is the text of a page from one heading to the next.
type Section string

// SectionOf returns the first section whose heading starts so, or with "" the text before the first heading.
func SectionOf(page, start string) Section {
	sections := heading.Split(page, -1)
	if start == "" {
		return Section(sections[0])
	}
	for _, section := range sections[1:] {
		if strings.HasPrefix(section, start) {
			return Section(section)
		}
	}
	return ""
}

// Fenced returns the section's blocks in a language, such as "sh", less the indentation of a list.
func (s Section) Fenced(language string) (blocks []string) {
	for _, match := range anyFenced.FindAllStringSubmatch(string(s), -1) {
		if match[2] == language {
			blocks = append(blocks, dedent(match[3], match[1]))
		}
	}
	return blocks
}

func dedent(text, indent string) string { return strings.ReplaceAll("\n"+text, "\n"+indent, "\n")[1:] }

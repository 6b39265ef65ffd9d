package check

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// expandPromQL fills in the strings of a query. It also finds quotes and brackets that do not pair up.
// The rest of the grammar is left to the server, which may speak a dialect.
func expandPromQL(template string, resolve resolver) (string, error) {
	lexer := &promQL{}
	query, err := expand(template, lexer, resolve)
	switch {
	case err != nil:
		return "", err
	case lexer.quote != 0:
		return "", fmt.Errorf("a string that starts with %c is never closed", lexer.quote)
	case lexer.unpaired || len(lexer.open) > 0:
		return "", errors.New("its brackets do not pair up")
	}
	return query, nil
}

// promQL knows as much of the language as it takes to tell code, strings and regular expressions apart.
type promQL struct {
	// code is what has passed outside strings and comments, without spaces.
	code     []rune
	open     []bracket
	unpaired bool
	comment  bool
	// quote is the mark that began the current string, and backslash is true just after one in it.
	quote     rune
	backslash bool
}

type bracket struct {
	closer       rune
	labelReplace bool
	commas       int
}

var closers = map[rune]rune{'(': ')', '[': ']', '{': '}'}

func (p *promQL) pass(text string) {
	for _, r := range text {
		switch {
		case p.comment:
			p.comment = r != '\n' && r != '\r'
		case p.backslash:
			p.backslash = false
		case p.quote == r:
			p.quote = 0
		case p.quote != 0:
			p.backslash = r == '\\' && p.quote != '`'
		case r == '#':
			p.comment = true
		case r == '"', r == '\'', r == '`':
			p.quote = r
		case !unicode.IsSpace(r):
			p.passCode(r)
		}
	}
}

func (p *promQL) passCode(r rune) {
	innermost := len(p.open) - 1
	switch r {
	case '(', '[', '{':
		p.open = append(p.open, bracket{closer: closers[r], labelReplace: p.follows("label_replace")})
	case ')', ']', '}':
		p.unpaired = p.unpaired || innermost < 0 || p.open[innermost].closer != r
		p.open = p.open[:max(innermost, 0)]
	case ',':
		if innermost >= 0 {
			p.open[innermost].commas++
		}
	}
	p.code = append(p.code, r)
}

func (p *promQL) follows(code string) bool {
	return string(p.code[max(len(p.code)-len(code), 0):]) == code
}

// inLabelReplace reports whether the lexer is in that argument of label_replace, counted from 1.
func (p *promQL) inLabelReplace(argument int) bool {
	innermost := len(p.open) - 1
	return innermost >= 0 && p.open[innermost].labelReplace && p.open[innermost].commas == argument-1
}

func (p *promQL) escape(value string) (string, error) {
	const replacement, regex = 3, 5
	switch {
	case p.comment:
		return "", nil
	case p.quote == 0:
		return "", errors.New(`stands outside quotes, where its value would be code. Put it in a string, as in {cluster="…"}`)
	case p.backslash:
		return "", errors.New("follows a backslash, which would change its value")
	case p.follows("=~"), p.follows("!~"), p.inLabelReplace(regex):
		value = regexp.QuoteMeta(value)
	case p.inLabelReplace(replacement):
		value = strings.ReplaceAll(value, "$", "$$")
	}
	return quoteInside(value, p.quote)
}

// quoteInside writes a value for the inside of a string. PromQL's escapes are Go's.
func quoteInside(value string, quote rune) (string, error) {
	if quote == '`' {
		if strings.ContainsRune(value, quote) {
			return "", errors.New("holds a backquote, which a raw string cannot. Use double quotes")
		}
		return value, nil
	}
	quoted := strconv.Quote(value)
	// Each kind of string refuses the other kind's escaped quote, and both take these.
	return strings.NewReplacer(`\\`, `\\`, `\"`, `\x22`, `'`, `\x27`).Replace(quoted[1 : len(quoted)-1]), nil
}

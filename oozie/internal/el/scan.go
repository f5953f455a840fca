package el

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	tokenEnd tokenKind = iota
	tokenName
	tokenLiteral
	tokenSymbol
)

type token struct {
	kind   tokenKind
	text   string
	value  any
	offset int
}

var wordOperators = map[string]string{
	"and": "&&", "or": "||", "not": "!", "eq": "==", "ne": "!=", "lt": "<", "gt": ">",
	"le": "<=", "ge": ">=", "div": "/", "mod": "%", "empty": "empty", "instanceof": "instanceof",
}

var wordLiterals = map[string]any{"true": true, "false": false, "null": nil}

// next reads one token into p.tok.
func (p *parser) next() {
	p.pos += len(p.src[p.pos:]) - len(strings.TrimLeft(p.src[p.pos:], " \t\r\n"))
	rest := p.src[p.pos:]
	p.tok = token{offset: p.pos}
	if rest == "" || p.err != nil {
		return
	}
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case first == '\'' || first == '"':
		size = p.scanString(rest)
	case digits(rest) > 0 || first == '.' && digits(rest[1:]) > 0:
		size = p.scanNumber(rest)
	case isNameStart(first):
		size = p.scanWord(rest)
	default:
		for _, op := range [...]string{"==", "!=", "<=", ">=", "&&", "||", "+="} {
			if strings.HasPrefix(rest, op) {
				size = 2
			}
		}
		p.tok.kind, p.tok.text = tokenSymbol, rest[:size]
	}
	p.pos += size
}

func isNameStart(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) }

func nameLength(s string) int {
	for i, r := range s {
		if !isNameStart(r) && (i == 0 || !unicode.IsDigit(r)) {
			return i
		}
	}
	return len(s)
}

func digits(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }

func (p *parser) scanWord(s string) int {
	word := s[:nameLength(s)]
	p.tok.kind, p.tok.text = tokenName, word
	if op, ok := wordOperators[word]; ok {
		p.tok.kind, p.tok.text = tokenSymbol, op
	} else if value, ok := wordLiterals[word]; ok {
		p.tok.kind, p.tok.value = tokenLiteral, value
	}
	return len(word)
}

func (p *parser) scanNumber(s string) int {
	whole := digits(s)
	n := whole
	if n < len(s) && s[n] == '.' {
		n += 1 + digits(s[n+1:])
	}
	if n < len(s) && (s[n] == 'e' || s[n] == 'E') {
		e := n + 1
		if e < len(s) && (s[e] == '+' || s[e] == '-') {
			e++
		}
		if d := digits(s[e:]); d > 0 {
			n = e + d
		}
	}
	p.tok.kind, p.tok.text = tokenLiteral, s[:n]
	if i, err := strconv.ParseInt(s[:n], 10, 64); err == nil {
		p.tok.value = i
	} else {
		// Out of range gives infinity, as in Java.
		p.tok.value, _ = strconv.ParseFloat(s[:n], 64)
	}
	return n
}

func (p *parser) scanString(s string) int {
	var b strings.Builder
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] == s[0]:
			p.tok.kind, p.tok.text, p.tok.value = tokenLiteral, s[:i+1], b.String()
			return i + 1
		case s[i] == '\\' && i+1 < len(s):
			i++
			if !strings.ContainsRune(`\'"`, rune(s[i])) {
				p.fail("a backslash in a string may only precede a quote or a backslash")
				return len(s)
			}
		}
		b.WriteByte(s[i])
	}
	p.fail("a string is not closed")
	return len(s)
}

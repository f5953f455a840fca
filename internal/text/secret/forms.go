package secret

import (
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

const (
	// sure are the words that end the name of a secret, and hardly any other.
	sure = `(?:pass(?:word|wd|phrase)|secret|(?:secret|access|account|api|private|encryption)[._-]?key|(?:access|auth|session|api)[._-]?token)`
	// word may stand anywhere in such a name.
	word = `(?:` + sure + `|pass\b|pwd|token|credential\b|\.sas\.|zk[._-]auth\b)`
	name = `[\w.-]*` + word + `[\w.-]*`

	quoted = `\\"(.*?)\\"|&quot;(.*?)&quot;|"([^"\n]*)"?|'([^'\n]*)'?`
	value  = `(?:` + quoted + `|([^\s"'<&;]+))`
	// argument is a value on a command line, where & and ; can be part of it.
	argument = `(?:` + quoted + `|([^\s"'<]+))`

	// These stop at their first end. A lazy .*? could go past it, so that each search read all the rest.
	comment = `<!--(?:-?[^-]|--+[^->])*--+>`
	cdata   = `<!\[CDATA\[(?:\]?[^\]]|\]\]+[^\]>])*\]\]+>`

	// Tags are matched loosely, since it is the mistyped ones that get quoted.
	openTag  = `<[\w:-]+(?:\s[^<>]*)?>`
	closeTag = `</?[\w:-]*>`
	anyText  = `(?:` + cdata + `|` + comment + `|[^<])*`
	xmlText  = `(` + anyText + `)`
	// aside are the other elements of a property, in Hadoop's files and Ambari's.
	aside   = `(?:description|final|source|tag|type|display-name|property-type)`
	between = `(?:\s|` + comment + `|<[\w:-]+(?:\s[^<>]*)?/>|<` + aside + `>` + anyText + `</` + aside + `>)*`
)

// hints are parts of every word, in lower case.
var hints = []string{"pass", "pwd", "secret", "token", "credential", "key", ".sas.", "auth"}

// form is one way in which a secret is written. Its groups are the secrets.
type form struct {
	// hints spare most text the pattern, which is slow: a match holds one of them.
	hints   []string
	pattern *lazyregexp.Regexp
}

func newForm(pattern string, hints ...string) form {
	return form{hints, lazyregexp.New(`(?i)` + pattern)}
}

func (f form) mayBeIn(lower string) bool {
	return slices.ContainsFunc(f.hints, func(hint string) bool { return strings.Contains(lower, hint) })
}

func (f form) matches(s string) bool {
	return f.mayBeIn(strings.ToLower(s)) && f.pattern.MatchString(s)
}

var (
	secretName = newForm(word+`|credential`, hints...)
	sureName   = newForm(`(?:`+sure+`|pwd|[._-]pass)$`, hints...)
	// aboutSecret is a name whose value says where a secret is, or how it is handled.
	aboutSecret = lazyregexp.New(`(?i)(file|path|dir|class|classes|impl|provider|alias|type|enabled|interval|lifetime|ms|secs|count)$`)

	secretStatement = newForm(word+`|credential|identified\s+by|crypt\w*\s*\(|authorization|[?&]sig=`,
		append(hints, "identified", "crypt", "sig=")...)
	literal = lazyregexp.New(`(?s)'(?:[^'\\]|\\.)*(?:'|\\?$)|"(?:[^"\\]|\\.)*(?:"|\\?$)`)
)

// inText are the forms that a secret takes anywhere.
var inText = []form{
	// A password with a slash in it is told from a port by its first character.
	// A URL that was taken for a path has lost a slash.
	newForm(`://?[^\s/:@]*:(?:([^\s/]+)|([a-z+][^\s"'<@]*))@|\bs3[an]?://[^\s/:@]*:([^\s@]+)@|\bhttps?://([\w-]{16,})@`, "@"),
	newForm(`(?:jdbc:oracle:\w+:|\bsqlplus (?:-\w+ )*)[^\s/@]+/([^\s@]+)@`, "oracle", "sqlplus"),
	newForm(`[?&;](?:sig|signature|x-amz-signature|delegation|key|auth)=`+value, "sig", "delegation=", "key=", "auth="),

	newForm(word+`[\w.-]*(?:=|[ \t]+=[ \t]*)`+value, hints...),
	newForm(sure+`[ \t]*(?::|=>?|->)[ \t]*`+value+`|`+sure+`[ \t]+'([^'\n]*)'`, hints...),
	newForm(word+`[\w.-]*\\?["'\x60][ \t]*(?:(?::|=>?|->)[ \t]*`+value+`|,[ \t]*(?:`+quoted+`))`, hints...),
	newForm(`(?:^|[\s>"'[])--?(?:[\w-]*-)?(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:secret|access|api)-key),?\s+`+argument, hints...),

	newForm(`\bauthorization["']?[:=][ \t]*["']?\w+ `+value+`|\bbearer `+value, "authorization", "bearer"),
	newForm(`identified\s+by\s+`+value, "identified"),
	newForm(`\b(?:beeline|sqlline|sshpass)\b[^\n]*? -p +`+argument, "beeline", "sqlline", "sshpass"),
	newForm(`\bmysql(?:dump)? (?:[^\n]*? )?(?-i:-p)`+argument, "mysql"),
	newForm(`\bcurl\b[^\n]*? (?:-u|--user) +[^\s:]+:`+argument, "curl"),
}

// inFiles adds those of XML, properties and YAML files.
var inFiles = append([]form{
	newForm(openTag+`\s*`+name+`\s*`+closeTag+between+openTag+xmlText+`(?:</value>`+between+`<value>`+xmlText+`)?`, hints...),
	newForm(`<(?:arg|argument)>\s*-p\s*</\w+>`+between+openTag+xmlText, "-p"),
	newForm(`<value>`+xmlText+`</value>`+between+`<name>\s*`+name+`\s*</name>`, hints...),
	newForm(`name\s*=\s*["']`+name+`["'][^<>]*?\svalue\s*=\s*(?:`+quoted+`)|value\s*=\s*(?:`+quoted+`)[^<>]*?\sname\s*=\s*["']`+name, hints...),
	newForm(`<(?:\w+:)?`+name+`>`+xmlText, hints...),
	newForm(`(?m)(?:^|\r)[ \t#!-]*`+name+`[ \t]*[=: \t][ \t]*((?:\\\r?\n|[|>][+-]?(?:\r?\n[ \t]+[^\r\n]*)+|[^\r\n])*)`, hints...),
	newForm(`[{,]\s*"?`+name+`"?\s*:\s*("[^"]*"|[^,}\n]*)`, hints...),
}, inText...)

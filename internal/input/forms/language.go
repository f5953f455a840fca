package forms

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/filetree"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/input/yamlfile"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// language is one in which forms are written.
type language struct {
	// names matches the files that are written in it.
	names *lazyregexp.Regexp
	// holds matches a line that sets something in one of the forms. Only a
	// file with such a line is parsed, or is reported if it is malformed.
	holds *lazyregexp.Regexp
	parse func(*source.File) (source.Value, error)
}

const (
	keyMark      = `yarn\.(?:resourcemanager|nodemanager|scheduler)\.`
	envMark      = `(?:YARN|CAPACITY\w*)_CONF_yarn_|(?i:(?:yarn-site|capacity-scheduler)\.xml_)`
	dataprocMark = `(?:yarn|capacity-scheduler)\\?:` + keyMark
	emrMark      = `(?i:classification)\\?"?\s*[:=]\s*\\?["']?(?:yarn-site|capacity-scheduler)`
	clouderaMark = `"(?:serviceType|type)"\s*:\s*"YARN"`
	ambariMark   = `"(?:yarn-site|capacity-scheduler)"\s*:\s*\{`
	jsonMapMark  = `(?:yarn-site|-scheduler)\.xml"\s*:\s*"(?:<|\\u003c)`
	yamlMark     = `(?m)^[^#\n]*(?:` + keyMark + `[^\s=]*["']?\s*(?::|$|,\s*value)|` + envMark + `|(?:-site|-scheduler)\.xml"?:)`
)

// templated is the ending that a template of a file may have.
const templated = `(\.(j2|jinja2?|tm?pl|tftpl|template))?$`

var (
	asYAML      = &language{lazyregexp.New(`\.ya?ml` + templated), lazyregexp.New(yamlMark), parseYAML}
	asJSON      = &language{lazyregexp.New(`\.(json|bp|template)` + templated), lazyregexp.New(emrMark + "|" + dataprocMark + "|" + clouderaMark + "|" + jsonMapMark), parseJSON}
	asTerraform = &language{lazyregexp.New(`\.(tf|tfvars|hcl)$`), lazyregexp.New(emrMark + "|" + dataprocMark), parseTerraform}
	asScript    = &language{lazyregexp.New(`\.(sh|bash)$`), lazyregexp.New(emrMark + "|" + dataprocMark), parseScript}
	asBlueprint = &language{lazyregexp.New(`^[^.]*\.(j2|jinja2?)$`), lazyregexp.New(ambariMark), parseBlueprint}
	asLines     = &language{
		lazyregexp.New(`\.(env|properties|conf|txt)` + templated + `|^\.?env\b|^[^.]*(config|env)[^.]*$`),
		lazyregexp.New(`(?m)^[ \t]*(?:export )?(?:` + envMark + `|` + dataprocMark + `)`), parseLines,
	}
	languages = []*language{asYAML, asJSON, asTerraform, asScript, asLines, asBlueprint}
)

// MayHold reports whether a file of this name is worth reading for a form.
func MayHold(path string) bool { return languageNamed(path) != nil }

func languageNamed(path string) *language {
	name := strings.ToLower(filepath.Base(path))
	if i := slices.IndexFunc(languages, func(s *language) bool { return s.names.MatchString(name) }); i >= 0 {
		return languages[i]
	}
	return nil
}

// languageOf returns nil for a file that shows no sign of a form.
func languageOf(f *source.File) *language {
	s := languageNamed(f.Path)
	has := func(word string) bool { return strings.Contains(f.Text, word) }
	switch {
	case s == asYAML && has("env_file"):
		return s
	// The plain search is far quicker than the patterns, and settles most files.
	case s == nil, !has("yarn") && !has("YARN") && !has("-scheduler"):
		return nil
	case s == asJSON && has("AWSTemplateFormatVersion:"):
		s = asYAML
	// A blueprint that is JSON as it stands is one of Hadoop's own files.
	case s == asJSON && asBlueprint.holds.MatchString(f.Text) && outsideStrings.MatchString(f.Text):
		s = asBlueprint
	}
	if !s.holds.MatchString(f.Text) {
		return nil
	}
	return s
}

// Owns reports whether a file is of a form, or is written in a language of theirs
// other than plain lines.
func Owns(f *source.File) bool {
	named := languageNamed(f.Path)
	return languageOf(f) != nil || named == asYAML || named == asTerraform
}

// Ending returns that of a file's name, for a text of a form that came with no name.
func Ending(data []byte) (ending string, ok bool) {
	for _, ending := range []string{".env", ".json", ".tf", ".yaml"} {
		if configs, _ := Read("stdin"+ending, data, filetree.Reader{}); len(configs) > 0 {
			return ending, true
		}
	}
	text := source.DecodeText("", data).Text
	return ".yaml", asYAML.holds.MatchString(text) && !strings.HasPrefix(strings.TrimSpace(text), "{")
}

func list(members ...source.Value) source.Value {
	return source.Value{Shape: source.List, Members: members}
}

func parseJSON(f *source.File) (source.Value, error) {
	v, err := source.ParseJSON(f)
	if err != nil && hadoopconf.HasPlaceholder(f.Text) {
		// JSON is YAML too, where a placeholder needs no quotes.
		if masked, ok := parseTemplate(f); ok && outsideStrings.MatchString(f.Text) {
			placeIn(f, &masked)
			return masked, nil
		}
	}
	return list(v), err
}

// placeIn turns lines and columns of a text into those of the file that holds it.
func placeIn(text *source.File, root *source.Value) {
	// columns has the offset of each column of a line, and of its end.
	columns := map[int][]int{}
	var place func(v *source.Value)
	place = func(v *source.Value) {
		for _, at := range []*finding.Origin{&v.At, &v.NameAt} {
			if at.Line > 0 {
				if columns[at.Line] == nil {
					columns[at.Line] = columnsOf(text, at.Line)
				}
				offsets := columns[at.Line]
				*at = text.Origin(offsets[min(max(at.Column-1, 0), len(offsets)-1)])
			}
		}
		for i := range v.Members {
			place(&v.Members[i])
		}
	}
	place(root)
}

func columnsOf(f *source.File, n int) (offsets []int) {
	line, _ := f.Line(n)
	start := f.LineOffset(n)
	for i := range line {
		offsets = append(offsets, start+i)
	}
	return append(offsets, start+len(line))
}

var outsideStrings = lazyregexp.New(`(?m)(?:^|"\s*:)\s*(?:[$%]\{|\{[{%#]|\(\(computed)`)

func parseYAML(f *source.File) (source.Value, error) {
	if isTemplate(f) {
		if masked, ok := parseTemplate(f); ok {
			return masked, nil
		}
	}
	return yamlValues(f)
}

// isTemplate reports whether marks stand where they would change what YAML reads.
func isTemplate(f *source.File) bool {
	return actionLine.MatchString(f.Text) || unquotedMark.MatchString(f.Text)
}

func yamlValues(f *source.File) (source.Value, error) {
	docs, err := yamlfile.Documents(f)
	root := list()
	for _, doc := range docs {
		root.Members = append(root.Members, yamlfile.ValueOf(f, doc))
	}
	return root, err
}

var (
	// actionLine holds only a template's marks, as a condition or a loop does.
	actionLine   = lazyregexp.New(`(?m)^[ \t]*(?:(?:\{\{.*\}\}|\{%.*%\}|\{#.*#\}|%\{.*\})[ \t]*)+\r?$`)
	unquotedMark = lazyregexp.New(`[:-] +\{\{`)
	anyMark      = lazyregexp.New(`\{\{.*?\}\}|\{%.*?%\}|\$\{[^{}\n]*\}`)
)

// parseTemplate reads YAML that Helm or Jinja has yet to render, with
// placeholders for its marks. Every line stays where it is. What a condition
// or a loop encloses is computed.
func parseTemplate(f *source.File) (source.Value, bool) {
	text := anyMark.ReplaceAllLiteralString(actionLine.ReplaceAllLiteralString(f.Text, ""), placeholder)
	root, err := yamlValues(f.WithText(text))
	blocks := hadoopconf.FindBlocks(f.Text)
	var doubt func(v *source.Value)
	doubt = func(v *source.Value) {
		switch {
		case v.Inner != nil:
			v.Inner = linesOf(f, v.Inner)
			v.Text = v.Inner.Text
		case v.Shape == source.Scalar && strings.Contains(v.Name, ".") && blocks.Enclose(f.LineOffset(v.At.Line)):
			v.Shape = source.Computed
		}
		for i := range v.Members {
			doubt(&v.Members[i])
		}
	}
	doubt(&root)
	return root, err == nil
}

// linesOf returns the lines that hold a block scalar, with their marks.
func linesOf(f, block *source.File) *source.File {
	if block.Text == "" {
		return block
	}
	first, last := block.Origin(len(block.Text)-len(strings.TrimLeft(block.Text, " \r\n"))), block.Origin(len(block.Text))
	start := len(f.Text) - len(strings.TrimLeft(f.Text[f.LineOffset(first.Line):], " "))
	return f.Part(source.Span{Start: start, End: max(start, f.LineEnd(f.LineOffset(last.Line)))})
}

// assignment is a line of an environment file, or of Dataproc's properties.
var assignment = lazyregexp.New(`^[ \t]*(?:export[ \t]+)?([^\s=]+?)(?:[ \t]*=|:[ \t])[ \t]*(?:"(.*)"|'(.*)'|(.*?))(?:[ \t]+#.*)?[ \t]*$`)

// parseLines reads name=value lines as one mapping. A line that assigns nothing
// is an error only if it starts as a setting does.
func parseLines(f *source.File) (source.Value, error) {
	all := source.Value{Shape: source.Mapping}
	for start := 0; start < len(f.Text); start = f.LineEnd(start) + 1 {
		line := f.Text[start:f.LineEnd(start)]
		m := assignment.FindStringSubmatchIndex(line)
		switch {
		case strings.HasPrefix(strings.TrimSpace(line), "#"):
			continue
		case m == nil && settingLine.MatchString(line):
			return list(), &source.Error{Origin: f.Origin(start), Cause: "this line is not name=value"}
		case m == nil:
			continue
		}
		value := m[4:]
		for value[0] < 0 {
			value = value[2:]
		}
		all.Members = append(all.Members, source.Value{
			Shape: source.Scalar, Name: strings.ReplaceAll(line[m[2]:m[3]], `\:`, ":"), NameAt: f.Origin(start + m[2]),
			Text: line[value[0]:value[1]], At: f.Origin(start + value[0]),
		})
	}
	return list(all), nil
}

var settingLine = lazyregexp.New(`^\s*(?:` + envMark + `|` + dataprocMark + `)\S*[\s\x{A0}]+\S`)

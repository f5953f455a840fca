package ansible

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/yarndoc/yarndoc/internal/input/jinja"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/input/yamlfile"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// variables are those of one place, such as a role's defaults.
type variables map[string]jinja.Value

func variablesOf(v jinja.Value) variables {
	all := variables{}
	// A play's vars may also be a list of mappings.
	list, _ := v.V.([]jinja.Value)
	for _, item := range list {
		maps.Copy(all, variablesOf(item))
	}
	dict, _ := v.V.(jinja.Dict)
	for _, e := range dict {
		if name, ok := e.Key.V.(string); ok {
			all[name] = e.Value
		}
	}
	return all
}

// doubted returns the same names, with unknown values.
func (vs variables) doubted() variables {
	all := variables{}
	for name := range vs {
		all[name] = jinja.Value{}
	}
	return all
}

func merged(layers ...variables) variables {
	all := variables{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}

// extended adds to a place, which may be nil, and returns it.
func extended(place, more variables) variables {
	if place == nil {
		place = variables{}
	}
	maps.Copy(place, more)
	return place
}

// layered lays each of some places over those before it, as the project's Ansible does.
func (p *project) layered(layers ...variables) variables {
	all := variables{}
	for _, layer := range layers {
		for name, v := range layer {
			p.lay(all, name, v)
		}
	}
	return all
}

// lay sets one variable over what a place has.
func (p *project) lay(place variables, name string, v jinja.Value) {
	if over, isDict := v.V.(jinja.Dict); isDict && p.mergesDicts {
		if under, given := place[name]; given && under.V == nil {
			v = jinja.Value{}
		} else {
			v.V = entries(under).With(over, true)
		}
	}
	place[name] = v
}

// document reads a YAML file, which need not be there.
func (p *project) document(path string) (jinja.Value, error) {
	data, err := p.tree.Read(path)
	if err != nil {
		return jinja.Value{}, nil //nolint:nilerr // Most of the places where Ansible looks are empty.
	}
	docs, err := yamlfile.Documents(source.DecodeText(path, data))
	if err != nil || len(docs) == 0 {
		return jinja.Value{}, err
	}
	return valueOf(path, docs[0]), nil
}

var endings = []string{"", ".yml", ".yaml", ".json"}

// found returns the first of NAME, NAME.yml and the like that is there, or "".
func (p *project) found(path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	for _, ending := range endings {
		if p.has(dir, name+ending) {
			return path + ending
		}
	}
	return ""
}

// variablesAt reads NAME, NAME.yml or all the files of the folder NAME.
func (p *project) variablesAt(path string) variables {
	if all, ok := p.read[path]; ok {
		return all
	}
	var layers []variables
	for _, file := range p.filesAt(p.found(path), 0) {
		v, err := p.document(file)
		if err != nil {
			p.problems = append(p.problems, source.Problem(file, nil, err))
		}
		// A file that is encrypted reads as one text.
		_, encrypted := v.V.(string)
		p.incomplete = p.incomplete || encrypted || err != nil
		layers = append(layers, variablesOf(v))
	}
	p.read[path] = p.layered(layers...)
	return p.read[path]
}

// maxDepth is how far folders of variables or tasks are followed.
const maxDepth = 4

// filesAt lists a file, or the YAML files under a folder.
func (p *project) filesAt(path string, depth int) (files []string) {
	if path == "" {
		return nil
	}
	names, isFolder := p.tree.List(path)
	if !isFolder {
		return []string{path}
	}
	for _, name := range names {
		if depth < maxDepth && !strings.HasPrefix(name, ".") && slices.Contains(endings, filepath.Ext(name)) {
			files = append(files, p.filesAt(filepath.Join(path, name), depth+1)...)
		}
	}
	return files
}

func valueOf(path string, n *yaml.Node) jinja.Value {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	v := jinja.Value{At: yamlfile.Place(path, n)}
	truth, isBool := yamlfile.Bool(n)
	switch {
	case yamlfile.Custom(n):
	case n.Kind == yaml.MappingNode:
		dict := jinja.Dict{}
		for _, p := range yamlfile.Entries(n) {
			dict = append(dict, jinja.Entry{Key: valueOf(path, p.Key), Value: valueOf(path, p.Value)})
		}
		v.V = dict
	case n.Kind == yaml.SequenceNode:
		list := []jinja.Value{}
		for _, item := range n.Content {
			list = append(list, valueOf(path, item))
		}
		v.V = list
	case n.Tag == "!!null":
		v.V = jinja.None{}
	case isBool:
		v.V = truth
	case n.Style == 0:
		v.V = plainValue(n.Value)
	default:
		v.V = textValue(n.Value)
	}
	return v
}

// These are the numbers of YAML 1.1.
var (
	wholeNumber = lazyregexp.New(`^[-+]?(0|[1-9][\d_]*|0[0-7_]+|0x[\da-fA-F_]+)$`)
	fraction    = lazyregexp.New(`^([-+]?\d+\.\d*|\.\d+)([eE][-+]\d+)?$`)
	inBase60    = lazyregexp.New(`^[1-9]\d*(:[0-5]?\d)+$`)
)

// plainValue reads a value that has no quotes.
func plainValue(text string) any {
	if n, err := strconv.ParseInt(text, 0, 0); err == nil && wholeNumber.MatchString(text) {
		return int(n)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && fraction.MatchString(text) {
		return f
	}
	if inBase60.MatchString(text) {
		return nil
	}
	return textValue(text)
}

func textValue(text string) any {
	if strings.Contains(text, "{{") || strings.Contains(text, "{%") {
		return jinja.Lazy(text)
	}
	return text
}

package threads

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/input/unpack"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// maxTree bounds the bytes of a dependency tree.
const maxTree = 32 << 20

// dependency matches a line of `mvn dependency:tree` or `gradle dependencies`.
var dependency = lazyregexp.New(`^(?:\[INFO\] )?([|+\\ -]*)(project \S+|[\w.-]+:[\w.-]+(?::[^\s:]+)*)(?: -> (\S+))?(?: \(.*\))*$`)

// Dependencies is a build's tree of artifacts.
type Dependencies []artifact

type artifact struct {
	// label is group:name:version, and jar the start of its file's name.
	label, jar string
	// parent is an index, or -1.
	parent, indent int
}

// ReadDependencies reads a saved Maven or Gradle dependency tree.
func ReadDependencies(name string, r io.Reader) (Dependencies, error) {
	data, err := unpack.ReadAll(r, maxTree)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var tree Dependencies
	nested := false
	for line := range strings.Lines(string(data)) {
		m := dependency.FindStringSubmatch(strings.TrimRight(line, " \r\n"))
		if m == nil {
			continue
		}
		a := parseArtifact(m[2], m[3])
		a.indent, a.parent = len(m[1]), len(tree)-1
		for a.parent >= 0 && tree[a.parent].indent >= a.indent {
			a.parent = tree[a.parent].parent
		}
		tree, nested = append(tree, a), nested || strings.Contains(m[1], "-")
	}
	if !nested {
		return nil, fmt.Errorf("%s holds no tree; save the output of `mvn dependency:tree` or `gradle dependencies`", name)
	}
	return tree, nil
}

// parseArtifact takes Maven's group:name:type[:classifier]:version[:scope], or
// Gradle's group:name:version with the version that won.
func parseArtifact(text, resolved string) artifact {
	parts := strings.Split(text, ":")
	version, classifier := resolved, ""
	switch n := len(parts); {
	case n < 2 || strings.HasPrefix(text, "project "):
		return artifact{label: text}
	case n >= 6:
		version, classifier = parts[4], "-"+parts[3]
	case n >= 4:
		version = parts[3]
	case n == 3 && resolved == "":
		version = parts[2]
	}
	return artifact{label: parts[0] + ":" + parts[1] + ":" + version, jar: parts[1] + "-" + version + classifier}
}

// Path lists the artifacts that lead to a jar, from the top. Gradle shows no
// classifiers, so a jar that has one also matches the artifact without it.
func (d Dependencies) Path(jar string) []string {
	best := -1
	for i, a := range d {
		matches := a.jar != "" && (jar == a.jar+".jar" || strings.HasPrefix(jar, a.jar+"-"))
		if matches && (best < 0 || len(a.jar) > len(d[best].jar)) {
			best = i
		}
	}
	var path []string
	for ; best >= 0; best = d[best].parent {
		path = append(path, d[best].label)
	}
	slices.Reverse(path)
	return path
}

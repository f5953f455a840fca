package yamlfile

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// outline is all that a reader takes from nodes. Where an empty value lies is of no account.
func outline(nodes []*yaml.Node) (text string) {
	for _, n := range nodes {
		if n = resolve(n); isNull(n) {
			text += "(null)"
		} else {
			text += fmt.Sprintf("(%d:%d %s %q %s)", n.Line, n.Column, n.Tag, n.Value, outline(n.Content))
		}
	}
	return text
}

// The files are made up, of lines that look like items and keys and often are not.
func TestAListInPiecesMeansWhatItDoesWhole(t *testing.T) {
	usual := []string{"- a", "- {b: 1, c: [2, 3]}", "- d: 1\n  e:\n  - 2", "# - f", "", "- |+\n  - g\n"}
	odd := []string{
		`- "open`, `- shut"`, "- [open,", "- shut]", "- &x 1", "- *x", "-", "  more", "\t- tab", "- a\r- b", "- a\u2028- b",
		"\nafter: 1", "\nafter: *x", "\nlist:", "\n---", "\n key: 1", "\nkey: \"open", "\nshut\"", "- a\u00a0b", "- \xff",
	}
	random, inPieces := rand.New(rand.NewPCG(1, 1)), 0
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 5000 {
		text, indent := pick("", "before: &x 0\n", "before: |\n", "before: \"\n", "{\n")+"list:\n", pick("", "  ")
		for range 2 + random.IntN(5) {
			line := pick(pick(usual...), pick(usual...), pick(usual...), pick(odd...))
			if outside, ok := strings.CutPrefix(line, "\n"); ok {
				text += outside + "\n"
			} else {
				text += indent + strings.ReplaceAll(line, "\n", "\n"+indent) + "\n"
			}
		}
		text = strings.ReplaceAll(text, "\n", pick("\n", "\r\n"))
		r, root, items, err := openInPieces("f", text, "list", 1, 100)
		if err != nil {
			continue
		}
		at := slices.IndexFunc(root.Content, func(n *yaml.Node) bool { return n.Value == "list" }) + 1
		root.Content[at].Content = slices.Collect(items)
		if r.Err != nil {
			continue
		}
		inPieces++
		_, whole, err := Open("f", []byte(text), "")
		if err != nil {
			t.Fatalf("%q is read in pieces, and is refused whole: %v", text, err)
		}
		got := outline(root.Content[:at]) + outline(root.Content[at].Content) + outline(root.Content[at+1:])
		if want := outline(whole.Content[:at]) + outline(whole.Content[at].Content) + outline(whole.Content[at+1:]); got != want {
			t.Fatalf("%q gives\n%s, and whole\n%s", text, got, want)
		}
	}
	if inPieces < 500 {
		t.Errorf("only %d files were read in pieces", inPieces)
	}
}

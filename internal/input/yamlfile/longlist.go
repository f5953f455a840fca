package yamlfile

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/parallel"
)

// Parsed YAML takes thirty times the memory of its text. So a file that is
// mostly one list is cut between items, and no more than a few pieces are
// parsed at a time. A cut that falls inside a value leaves a piece that does not
// parse, so the pieces never mean anything else than the whole.

// pieceBytes is the least text of a piece, but for the last.
const pieceBytes = 16 << 10

// ErrWhole says that a file has to be read by Open.
var ErrWhole = errors.New("the list cannot be read in pieces")

// TooManyItems is the error for a list of more items than its reader takes.
type TooManyItems struct {
	// Line is that of the first item too many.
	Line int
}

func (TooManyItems) Error() string { return "the list has too many items" }

// piece is some items of a list, after so many lines of the file.
type piece struct {
	text        string
	linesBefore int
}

// OpenLong is Open for a file with a long list under a top-level key. That key is
// empty in the root, and its items must be read once. After ErrWhole, here or in
// the Reader, read the file with Open: it takes more layouts, and names the fault.
// A list of more than most items may be refused at once, with TooManyItems.
func OpenLong(path string, data []byte, key string, most int) (*Reader, *yaml.Node, iter.Seq[*yaml.Node], error) {
	return openInPieces(path, source.DecodeText(path, data).Text, key, pieceBytes, most)
}

func openInPieces(path, text, key string, size, most int) (*Reader, *yaml.Node, iter.Seq[*yaml.Node], error) {
	rest, pieces, itemLines := cutList(text, key, size)
	if len(pieces) < 2 || tooManySeparators(text) {
		return nil, nil, nil, ErrWhole
	}
	r, root, err := open(&source.File{Path: path, Text: rest}, "")
	if err != nil || !endsAtKey(root, key, pieces[0].linesBefore) {
		return nil, nil, nil, ErrWhole
	}
	if len(itemLines) > most {
		return nil, nil, nil, TooManyItems{itemLines[most]}
	}
	parse := func(p piece) []*yaml.Node { return p.items(path) }
	return r, root, func(yield func(*yaml.Node) bool) {
		if r.Err != nil {
			// Only the pieces could show that the rest was cut in the right place.
			r.Err = ErrWhole
			return
		}
		for items := range parallel.Ahead(slices.Values(pieces), parse) {
			if items == nil {
				r.Err = ErrWhole
				return
			}
			for _, item := range items {
				if !yield(item) {
					return
				}
			}
		}
	}, nil
}

// cutList takes out the lines of the list that follows the line "key:". In the
// rest they are blank, so that the others keep their numbers.
func cutList(text, key string, size int) (rest string, pieces []piece, itemLines []int) {
	// YAML counts these as line ends too.
	if strings.ContainsAny(text, "\u0085\u2028\u2029") || strings.Count(text, "\r") != strings.Count(text, "\r\n") {
		return text, nil, nil
	}
	var dash string
	start, from, at, lines := -1, 0, 0, 0
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		matters := content != "" && content[0] != '#'
		if start >= 0 && matters && dash == "" {
			dash = indent + "- "
		}
		isItem := dash != "" && strings.HasPrefix(line, dash)
		if start >= 0 && matters && !isItem && len(indent)+len("- ") <= len(dash) {
			break
		}
		if isItem && at-from >= size {
			pieces[len(pieces)-1].text = text[from:at]
			from, pieces = at, append(pieces, piece{linesBefore: lines})
		}
		at, lines = at+len(line), lines+1
		if isItem {
			itemLines = append(itemLines, lines)
		}
		if start < 0 && indent == "" && content == key+":" {
			start, from, pieces = at, at, []piece{{linesBefore: lines}}
		}
	}
	if start < 0 {
		return text, nil, nil
	}
	pieces[len(pieces)-1].text = text[from:at]
	return text[:start] + strings.Repeat("\n", lines-pieces[0].linesBefore) + text[at:], pieces, itemLines
}

// endsAtKey reports whether the line that cutList took for the key is one, and
// nothing that follows the list has become its value.
func endsAtKey(root *yaml.Node, key string, line int) bool {
	if root.Kind != yaml.MappingNode || root.Style&yaml.FlowStyle != 0 {
		return false
	}
	for kv := range slices.Chunk(root.Content, 2) {
		if kv[0].Line == line && kv[0].Value == key {
			return isNull(kv[1]) && kv[1].Value == ""
		}
	}
	return false
}

// items is nil if the piece cannot stand alone.
func (p piece) items(path string) []*yaml.Node {
	_, list, err := open(&source.File{Path: path, Text: p.text}, "")
	if err != nil || list.Kind != yaml.SequenceNode || !p.place(list) {
		return nil
	}
	return list.Content
}

// place gives nodes their lines in the file. It is false at an anchor, which
// another piece may refer to.
func (p piece) place(n *yaml.Node) bool {
	n.Line += p.linesBefore
	return n.Anchor == "" && !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !p.place(child) })
}

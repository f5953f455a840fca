package edit

import (
	"maps"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/yarndoc/yarndoc/internal/input/source"
)

// Files opens each file once.
type Files struct {
	contents map[string][]byte
	open     map[string]*File
}

// NewFiles makes a set in which contents stand in for the files at their paths.
func NewFiles(contents map[string][]byte) *Files { return &Files{contents, map[string]*File{}} }

// With makes a set with other contents, which keeps the files that stay the same.
func (s *Files) With(contents map[string][]byte) *Files {
	next := &Files{contents, maps.Clone(s.open)}
	for _, standIns := range []map[string][]byte{s.contents, contents} {
		for path := range standIns {
			delete(next.open, path)
		}
	}
	return next
}

// Get returns nil for a file that cannot be read.
func (s *Files) Get(path string) *File {
	f, seen := s.open[path]
	if seen || path == "" {
		return f
	}
	if data, ok := s.contents[path]; ok {
		f = NewFile(path, data)
	} else if data, err := source.Read(path); err == nil {
		f = NewFile(path, data)
	}
	s.open[path] = f
	return f
}

// File is a decoded file, which is parsed when it is first needed.
type File struct {
	*source.File
	Data []byte

	parsed bool
	root   *source.Element
	lines  []int
	// named has the <property> elements of each parent, by their names.
	named map[*source.Element]map[string][]*source.Element
	// properties is the file, read as lines of settings.
	properties *source.Properties
}

// NewFile decodes a file of any kind.
func NewFile(path string, data []byte) *File {
	return &File{File: source.Decode(path, data), Data: data}
}

// IsXML reports whether the file looks like XML, well-formed or not.
func (f *File) IsXML() bool { return strings.HasPrefix(strings.TrimSpace(f.Text), "<") }

// Root is nil unless the file is well-formed XML.
func (f *File) Root() *source.Element {
	if !f.parsed && f.IsXML() {
		if doc, err := source.Parse(f.File); err == nil {
			f.root = doc.Root
		}
	}
	f.parsed = true
	return f.root
}

func (f *File) lineStarts() []int {
	if f.lines == nil {
		f.lines = []int{0}
		for i := range len(f.Text) {
			if c := f.Text[i]; c == '\n' || c == '\r' && !strings.HasPrefix(f.Text[i+1:], "\n") {
				f.lines = append(f.lines, i+1)
			}
		}
	}
	return f.lines
}

// Offset returns the offset of a line and column. Both count from 1; with no
// column it is that of the line's first word.
func (f *File) Offset(line, column int) (int, bool) {
	starts := f.lineStarts()
	if line < 1 || line > len(starts) {
		return 0, false
	}
	offset := starts[line-1]
	if column == 0 {
		return len(f.Text) - len(strings.TrimLeft(f.Text[offset:], " \t")), true
	}
	for ; column > 1 && offset < len(f.Text); column-- {
		_, size := utf8.DecodeRuneInString(f.Text[offset:])
		offset += size
	}
	return offset, true
}

// LineStart returns the start of the line that holds an offset.
func (f *File) LineStart(offset int) int {
	starts := f.lineStarts()
	return starts[sort.SearchInts(starts, offset+1)-1]
}

// ElementAt returns the innermost element that holds an offset, or nil.
func (f *File) ElementAt(offset int) *source.Element {
	if f.Root() == nil {
		return nil
	}
	var found *source.Element
	for level := []*source.Element{f.root}; ; level = found.Children {
		i := sort.Search(len(level), func(i int) bool { return level[i].Outer.End > offset })
		if i == len(level) || level[i].Outer.Start > offset {
			return found
		}
		found = level[i]
	}
}

// elementStart is where the innermost element that holds an offset starts, or 0.
func (f *File) elementStart(offset int) int {
	if e := f.ElementAt(offset); e != nil {
		return e.Outer.Start
	}
	return 0
}

// propertiesNamed lists the <property> elements of a parent that set a key.
func (f *File) propertiesNamed(parent *source.Element, key string) []*source.Element {
	if f.named == nil {
		f.named = map[*source.Element]map[string][]*source.Element{}
	}
	if f.named[parent] == nil {
		byName := map[string][]*source.Element{}
		for _, p := range parent.All("property") {
			byName[field(p, "name")] = append(byName[field(p, "name")], p)
		}
		f.named[parent] = byName
	}
	return f.named[parent][key]
}

// entries are the settings of a file of lines.
func (f *File) entries() ([]source.Property, error) {
	if f.properties == nil {
		properties, err := source.ParseProperties(f.Path, f.Data)
		if err != nil {
			return nil, err
		}
		f.properties = properties
	}
	return f.properties.Entries, nil
}

// Package edit makes findings' edits in files. It splices the decoded text, so
// every other byte stays: the encoding, the line ends, the comments, the layout.
package edit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/forms"
	"github.com/yarndoc/yarndoc/internal/input/source"
)

// splice replaces a span of a file's text. The zero value changes nothing.
type splice struct {
	source.Span
	text string
}

// job is an edit whose place is an offset, or nowhere for the file as a whole.
type job struct {
	finding.Edit
	offset int
	// rivals are the keys that other edits of the file rename to the same name.
	rivals []string
}

const (
	nowhere = -1
	removed = -2
)

// Apply returns the new content of each file that the edits change. If one of
// them cannot be made, it returns only the reason.
func Apply(set *Files, edits []finding.Edit) (map[string][]byte, error) {
	byFile := map[string][]finding.Edit{}
	seen := map[finding.Edit]bool{}
	for _, e := range edits {
		if !seen[e] {
			seen[e], byFile[e.At.File] = true, append(byFile[e.At.File], e)
		}
	}
	changed := map[string][]byte{}
	for path, edits := range byFile {
		f := set.Get(path)
		if f == nil {
			return nil, fmt.Errorf("%s cannot be read", path)
		}
		data, err := applyTo(f, edits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if !bytes.Equal(data, f.Data) {
			changed[path] = data
		}
	}
	return changed, nil
}

func applyTo(f *File, edits []finding.Edit) ([]byte, error) {
	if same, err := f.Bytes(); err != nil || !bytes.Equal(same, f.Data) {
		return nil, fmt.Errorf("its bytes would not survive being written again as %s", f.Encoding)
	}
	jobs, err := locate(f, edits)
	if err != nil {
		return nil, err
	}
	wellFormed := f.Root() != nil
	for len(jobs) > 0 {
		splices, n, err := independent(f, jobs)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(splices, func(a, b splice) int { return a.Start - b.Start })
		var text strings.Builder
		from := 0
		for _, s := range splices {
			text.WriteString(f.Text[from:s.Start] + s.text)
			from = s.End
		}
		data, err := f.WithText(text.String() + f.Text[from:]).Bytes()
		if err != nil {
			return nil, err
		}
		f, jobs = NewFile(f.Path, data), jobs[n:]
		if wellFormed && f.Root() == nil {
			return nil, errors.New("the edit would leave it malformed")
		}
		for _, s := range slices.Backward(splices) {
			for i := range jobs {
				jobs[i].offset = s.moved(jobs[i].offset)
			}
		}
		jobs = slices.DeleteFunc(jobs, func(j job) bool { return j.offset == removed })
	}
	return f.Data, nil
}

// independent gives the splices of the first n jobs, none of which bears on
// another. The file is then parsed again once for them all.
func independent(f *File, jobs []job) (splices []splice, n int, err error) {
	// A replacement may have changed the value of any key.
	lines, names, replaced := map[int]bool{}, map[string]bool{}, false
	for _, j := range jobs {
		s, err := j.splice(f)
		// An insertion is laid out by its neighbours, and a rename that meets another setting compares values.
		alone := s.Start == s.End || j.Op == finding.OpRename && (s.text == "" || len(j.rivals) > 1)
		if n == 0 && (err != nil || alone) {
			return []splice{s}, 1, err
		}
		if err != nil || alone {
			break
		}
		touched := []int{f.LineStart(max(j.offset, 0))}
		for at := s.Start; at < s.End; at = f.LineEnd(at) + 1 {
			touched = append(touched, f.LineStart(at))
		}
		needs := j.Op == finding.OpSet && names[j.Key] || j.Op == finding.OpRename && (names[j.Key] || names[j.New] || replaced)
		if needs || slices.ContainsFunc(touched, func(line int) bool { return lines[line] }) {
			break
		}
		for _, line := range touched {
			lines[line] = true
		}
		names[j.Key], names[j.Old], names[j.New] = true, true, true
		replaced = replaced || j.Op == finding.OpReplace
		splices, n = append(splices, s), n+1
	}
	return splices, n, nil //nolint:nilerr // A later job that fails is tried again on the edited text.
}

func locate(f *File, edits []finding.Edit) ([]job, error) {
	renamed := map[string][]string{}
	for _, e := range edits {
		if e.Op == finding.OpRename && !slices.Contains(renamed[e.New], e.Key) {
			renamed[e.New] = append(renamed[e.New], e.Key)
		}
	}
	jobs := make([]job, len(edits))
	for i, e := range edits {
		jobs[i] = job{e, nowhere, renamed[e.New]}
		if offset, ok := f.Offset(e.At.Line, e.At.Column); ok {
			jobs[i].offset = offset
		} else if e.At.Line > 0 || e.Op != finding.OpSet {
			return nil, fmt.Errorf("it has no line %d", e.At.Line)
		}
	}
	return jobs, nil
}

// moved returns where an offset is after the splice.
func (s splice) moved(offset int) int {
	switch {
	case offset < s.Start:
		return offset
	case offset >= s.End:
		return offset + len(s.text) - (s.End - s.Start)
	case s.text == "":
		return removed
	}
	return s.Start
}

func (j job) splice(f *File) (splice, error) {
	switch {
	case j.Op == finding.OpReplace:
		return j.replace(f)
	case !f.IsXML() && forms.Owns(f.File):
		return j.inForm(f)
	case !f.IsXML():
		return j.inLines(f)
	case f.Root() == nil:
		return splice{}, errors.New("it is not well-formed")
	case j.Op == finding.OpSet && f.Root().Name == "allocations":
		return j.setAllocation(f)
	case j.Op == finding.OpSet:
		return j.setProperty(f)
	}
	return j.changeProperty(f)
}

func (j job) replace(f *File) (splice, error) {
	rest, replacement := f.Text[j.offset:f.LineEnd(j.offset)], j.New
	spellings := []string{j.Old}
	if f.IsXML() && !inCDATA(f.Text[f.elementStart(j.offset):j.offset]) {
		spellings, replacement = []string{escape(j.Old), j.Old}, escape(j.New)
	}
	for _, old := range spellings {
		if i := strings.Index(rest, old); i >= 0 {
			return splice{source.Span{Start: j.offset + i, End: j.offset + i + len(old)}, replacement}, nil
		}
	}
	return splice{}, fmt.Errorf("the text to replace is not written out on line %d", j.At.Line)
}

func inCDATA(before string) bool {
	return strings.LastIndex(before, "<![CDATA[") > strings.LastIndex(before, "]]>")
}

var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", "]]>", "]]&gt;").Replace

// clashes reports whether a property of this name and value stands in the way
// of renaming one of another value. Then a person must choose between them.
func (j job) clashes(name, value, own string) bool {
	return (name == j.New || slices.Contains(j.rivals, name)) && strings.TrimSpace(value) != strings.TrimSpace(own)
}

// lineBreak is the file's own.
func lineBreak(f *File) string {
	end := f.LineEnd(0)
	switch rest := f.Text[end:]; {
	case strings.HasPrefix(rest, "\r\n"):
		return "\r\n"
	case strings.HasPrefix(rest, "\r"):
		return "\r"
	}
	return "\n"
}

// removal deletes a span, and its lines if nothing else is on them.
func removal(f *File, s source.Span) splice {
	start, end := f.LineStart(s.Start), f.LineEnd(s.End)
	if strings.TrimSpace(f.Text[start:s.Start]+f.Text[s.End:end]) != "" {
		return splice{Span: s}
	}
	rest := strings.TrimPrefix(strings.TrimPrefix(f.Text[end:], "\r"), "\n")
	return splice{Span: source.Span{Start: start, End: len(f.Text) - len(rest)}}
}

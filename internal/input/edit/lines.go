package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/source"
)

// inLines edits a properties file, or the scheduler's settings as Ambari shows them.
func (j job) inLines(f *File) (splice, error) {
	if text := strings.TrimSpace(f.Text); strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		return splice{}, errors.New("yarndoc does not edit JSON")
	}
	if strings.ContainsAny(j.New, "\\\r\n") {
		return splice{}, errors.New("the new text would need escapes")
	}
	entries, err := f.entries()
	if err != nil {
		return splice{}, err
	}
	if j.Op == finding.OpSet {
		return j.setLine(f, entries), nil
	}
	i := slices.IndexFunc(entries, func(p source.Property) bool { return j.offset <= p.Outer.End })
	if i < 0 || entries[i].Key != j.Key {
		return splice{}, fmt.Errorf("line %d does not set %s", j.At.Line, j.Key)
	}
	own, twice := entries[i], false
	for _, p := range entries {
		if j.Op == finding.OpRename && j.clashes(p.Key, p.Value, own.Value) {
			return splice{}, nil
		}
		twice = twice || p.Key == j.New
	}
	if j.Op == finding.OpRemove || twice {
		return removal(f, own.Outer), nil
	}
	return job{Edit: finding.Edit{At: j.At, Old: j.Key, New: j.New}, offset: own.Outer.Start}.replace(f)
}

func (j job) setLine(f *File, entries []source.Property) splice {
	for _, p := range slices.Backward(entries) {
		if p.Key != j.Key {
			continue
		}
		if p.Inner.Start == p.Inner.End {
			return splice{p.Outer, j.Key + "=" + j.New}
		}
		return splice{p.Inner, j.New}
	}
	end, line := source.Span{Start: len(f.Text), End: len(f.Text)}, j.Key+"="+j.New
	if f.LineStart(end.Start) == end.Start {
		return splice{end, line + lineBreak(f)}
	}
	return splice{end, lineBreak(f) + line}
}

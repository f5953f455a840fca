package secret

import (
	"slices"

	"github.com/yarndoc/yarndoc/finding"
)

// MaskFindings returns masked copies of findings. The result is never nil.
func MaskFindings(findings []finding.Finding) []finding.Finding {
	return new(Values).MaskFindings(findings)
}

// MaskFindings is the package's MaskFindings, and also hides the values.
func (v *Values) MaskFindings(findings []finding.Finding) []finding.Finding {
	out := make([]finding.Finding, len(findings))
	for i, f := range findings {
		f.Message, f.Notes = v.Mask(f.Message), each(f.Notes, v.Mask)
		f.Facts, f.Fixes = each(f.Facts, v.fact), each(f.Fixes, v.fix)
		out[i] = f
	}
	return out
}

func (v *Values) fact(f finding.Fact) finding.Fact {
	f.Label, f.Value = v.Mask(f.Label), v.Mask(f.Value)
	return f
}

func (v *Values) fix(f finding.Fix) finding.Fix {
	f.Summary, f.Result, f.Cost = v.Mask(f.Summary), v.Mask(f.Result), v.Mask(f.Cost)
	f.Commands, f.Edits = each(f.Commands, v.Mask), each(f.Edits, v.edit)
	return f
}

func (v *Values) edit(e finding.Edit) finding.Edit {
	e.Old, e.New = v.Mask(e.Old), v.Mask(e.New)
	return e
}

// each returns a changed copy of a list.
func each[T any](list []T, change func(T) T) []T {
	list = slices.Clone(list)
	for i := range list {
		list[i] = change(list[i])
	}
	return list
}

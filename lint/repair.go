package lint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/atomicfile"
	"github.com/yarndoc/yarndoc/internal/edit"
	"github.com/yarndoc/yarndoc/internal/tree"
)

// Repair is the safe fixes for what lint found, made in memory.
type Repair struct {
	// Before and After are lint's results without the changes, and with them.
	Before, After *Result
	// Changes are in order of path.
	Changes []Change
	// Fixed are the findings that the changes mend, each with the fix that was used.
	Fixed []finding.Finding
	// Declined says why some fixes that have edits were not made.
	Declined []string
}

// Change is one file's content before and after a repair.
type Change struct {
	Path string
	// Old and New are the whole file, in its own encoding.
	Old, New []byte
}

// maxTrials bounds how often a repair lints the files again.
const maxTrials = 200

// Fix works out the safe fixes, and writes nothing. It lints the files again
// after each, and keeps a fix only if it mends its finding and breaks nothing
// else. It goes on until none is left, so a second repair changes nothing.
// Only files under the given paths and configuration are changed.
func Fix(ctx context.Context, opts Options) (*Repair, error) {
	if opts.UpdateBaseline {
		return nil, errors.New("fix first, and update the baseline in a run of its own")
	}
	s, err := newSetup(opts)
	if err != nil {
		return nil, err
	}
	defer s.close()
	first, err := look(ctx, s)
	if err != nil {
		return nil, err
	}
	r := &repairer{state: first, declined: map[string]string{}}
	for progress := true; progress; {
		if progress, err = r.step(ctx); err != nil {
			return nil, err
		}
	}
	repair := &Repair{Before: first.result, After: r.result, Fixed: r.fixed}
	for _, path := range slices.Sorted(maps.Keys(r.Contents)) {
		if old := first.files.Get(path).Data; !bytes.Equal(old, r.Contents[path]) {
			repair.Changes = append(repair.Changes, Change{path, old, r.Contents[path]})
		}
	}
	for _, c := range candidates(r.result) {
		if why := r.declined[c.key()]; why != "" {
			repair.Declined = append(repair.Declined, fmt.Sprintf("%s at %s: %s", c.Rule, finding.Origin{File: c.File, Line: c.Line}, why))
		}
	}
	return repair, nil
}

// state is lint's view of the files at one stage of a repair.
type state struct {
	*survey
	result *Result
}

func look(ctx context.Context, s *setup) (state, error) {
	v, err := s.survey(ctx)
	if err != nil {
		return state{}, err
	}
	result, err := v.result(ctx)
	return state{v, result}, err
}

type repairer struct {
	state
	fixed    []finding.Finding
	declined map[string]string
	trials   int
}

// candidate is a finding with just one of its fixes.
type candidate struct{ finding.Finding }

func (c candidate) fix() finding.Fix { return c.Fixes[0] }
func (c candidate) key() string      { return fmt.Sprint(c.Rule, c.File, c.Message, c.fix().Summary) }

// candidates lists the fixes that have edits: first those that are not
// simulated, since they may change what a simulation finds.
func candidates(r *Result) []candidate {
	var plain, simulated []candidate
	for _, f := range r.Findings {
		for _, fix := range f.Fixes {
			c := candidate{f}
			switch c.Fixes = []finding.Fix{fix}; {
			case len(fix.Edits) == 0:
			case fix.Checked:
				simulated = append(simulated, c)
			default:
				plain = append(plain, c)
			}
		}
	}
	return append(plain, simulated...)
}

// step makes one or more fixes, and reports whether there were any to make.
func (r *repairer) step(ctx context.Context) (bool, error) {
	open := slices.DeleteFunc(candidates(r.result), func(c candidate) bool { return r.declined[c.key()] != "" })
	// Small fixes seldom bear on each other, so they are tried together first.
	var batch []candidate
	for i, c := range open {
		if alternative := i > 0 && open[i-1].Message == c.Message && open[i-1].File == c.File && open[i-1].Line == c.Line; !c.fix().Checked && !alternative {
			batch = append(batch, c)
		}
	}
	for ; len(batch) > 1; batch = batch[:len(batch)/2] {
		if why, err := r.try(ctx, batch); err != nil || why == "" {
			return err == nil, err
		}
	}
	for _, c := range open {
		why, err := r.try(ctx, []candidate{c})
		if err != nil || why == "" {
			return err == nil, err
		}
		r.declined[c.key()] = why
	}
	return false, nil
}

// try makes some fixes, or says why not.
func (r *repairer) try(ctx context.Context, batch []candidate) (why string, err error) {
	var edits []finding.Edit
	for _, c := range batch {
		edits = append(edits, c.fix().Edits...)
	}
	for _, e := range edits {
		if !r.mayChange(e.At.File) {
			return e.At.File + " is not among the files that lint was given", nil
		}
	}
	changed, refusal := edit.Apply(r.files, edits)
	switch r.trials++; {
	case refusal != nil:
		return refusal.Error(), nil //nolint:nilerr // It is this fix that fails, not the repair.
	case len(changed) == 0:
		return "it takes a choice between settings that disagree", nil
	case r.trials > maxTrials:
		return "there are too many fixes for one run; run it again", nil
	}
	s := *r.setup
	s.Contents = maps.Clone(s.Contents)
	maps.Copy(s.Contents, changed)
	next, err := look(ctx, &s)
	if err != nil {
		return "", err
	}
	if why = r.harm(next, batch); why == "" {
		r.state = next
		for _, c := range batch {
			r.fixed = append(r.fixed, c.Finding)
		}
	}
	return why, nil
}

func (r *repairer) mayChange(path string) bool {
	if r.Only != "" {
		return tree.Abs(path) == tree.Abs(r.Only)
	}
	return r.holds(path) && !r.skips(path)
}

// harm says what is wrong with the state that some fixes lead to, or "".
func (r *repairer) harm(next state, batch []candidate) string {
	was, is := r.tally(), next.tally()
	// An error in a file can hide others, which come to light once it is mended.
	uncovers := !slices.ContainsFunc(batch, func(c candidate) bool { return c.Severity != finding.Error || c.fix().Checked })
	for _, c := range batch {
		if is[c.Rule].places >= was[c.Rule].places && is[c.Rule].errors >= was[c.Rule].errors {
			return "the finding would remain"
		}
	}
	for _, rule := range slices.Sorted(maps.Keys(is)) {
		if is[rule].errors > was[rule].errors && !uncovers {
			return "it would bring the error " + rule
		}
	}
	return ""
}

type count struct{ places, errors int }

// tally counts the places of each rule's findings, on each cluster.
func (s state) tally() map[string]count {
	counts := map[string]count{}
	for _, p := range s.report.Parts() {
		n := counts[p.Rule]
		if n.places += 1 + len(p.Related); p.Severity == finding.Error {
			n.errors++
		}
		counts[p.Rule] = n
	}
	return counts
}

// Write makes the changes on disk. No file changes unless all can be written,
// and each is replaced in one step.
func (r *Repair) Write() error {
	contents := map[string][]byte{}
	for _, c := range r.Changes {
		now, err := os.ReadFile(c.Path)
		if err != nil {
			return err
		}
		if !bytes.Equal(now, c.Old) {
			return fmt.Errorf("%s changed while it was being linted, so nothing was written", c.Path)
		}
		if info, err := os.Stat(c.Path); err == nil && info.Mode().Perm()&0o222 == 0 {
			return fmt.Errorf("%s is read-only, so nothing was written", c.Path)
		}
		contents[c.Path] = c.New
	}
	return atomicfile.WriteAll(contents)
}

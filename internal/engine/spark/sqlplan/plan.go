// Package sqlplan reads the physical plan of a Spark SQL query, and says which
// of its operators a stage ran.
//
// It keeps the names of tables, paths and columns, and none of a plan's literals.
package sqlplan

import (
	"iter"
	"slices"
)

// Kind is what an operator does, where that matters to a diagnosis.
type Kind uint8

// The kinds of operator.
const (
	Other Kind = iota
	// Project stands for those that pass every row on, and cost little.
	Project
	Scan
	// CacheScan reads a cached DataFrame. Its child is the plan that fills the cache.
	CacheScan
	Shuffle
	Broadcast
	Subquery
	Join
	Filter
	Sort
	Window
	Coalesce
	Write
)

// Unmeasured is the value of a figure that the log does not have.
const Unmeasured = -1

// Operator is a node of a plan. One that Spark reuses is the child of several.
type Operator struct {
	Kind Kind
	// Name is as Spark's SQL tab has it, such as "SortMergeJoin" or "Scan parquet".
	Name     string
	Children []*Operator
	// Columns are a filter's, a shuffle's keys, or the left keys of a join.
	Columns []string
	// Data is set for a Scan and a Write.
	Data *Data
	// JoinType is "Inner", "LeftOuter" and so on. EveryPair is true of a join with no keys.
	JoinType  string
	EveryPair bool
	// Terms counts the alternatives of a filter, and Equalities its tests with =.
	Terms, Equalities int
	// Partitions is what a Shuffle or a Coalesce was planned to give. Asked is
	// true if the code gave that number, and Placed if it asked for the shuffle at all.
	Partitions    int
	Asked, Placed bool

	// Rows came out of it. Bytes is the size in memory of a Shuffle or a
	// Broadcast, and of the files of a Scan or a Write.
	Rows, Bytes int64
	// Millis is a Scan's own time in all tasks, or the driver's time on a Broadcast or a Write's commit.
	Millis int64
}

// Data is what a scan reads or a write makes.
type Data struct {
	// Table and Path may each be empty. Format is in lower case.
	Table, Path, Format string
	// PartitionColumns are empty if it has none, or if the plan is cut before them.
	PartitionColumns []string
	// Pruned is true if a filter chose among the partitions. Scans with the same
	// Selection chose alike, and those with the same Projection read the same columns.
	Pruned                bool
	Selection, Projection uint64
	Files, Partitions     int64
	// Period is the shortest stretch of time to which a filter that Spark pushed into the scan holds a column.
	Period Period
}

// Name is the table, or else the path, or else the format.
func (d *Data) Name() string {
	switch {
	case d.Table != "":
		return d.Table
	case d.Path != "":
		return d.Path
	}
	return d.Format
}

// InputRows is how many rows an operator gave, going by those below it if it does not count them.
func (o *Operator) InputRows() int64 {
	for o.Rows == Unmeasured && o.keepsRows() && len(o.Children) > 0 {
		o = o.Children[0]
	}
	return o.Rows
}

func (o *Operator) keepsRows() bool {
	return slices.Contains([]Kind{Project, Shuffle, Broadcast, Sort, Window, Coalesce}, o.Kind)
}

// Exchange is the shuffle or broadcast that an operator passes on, but for sorting, or nil.
func (o *Operator) Exchange() *Operator {
	for (o.Kind == Sort || o.Kind == Project) && len(o.Children) > 0 {
		o = o.Children[0]
	}
	if o.Kind == Shuffle || o.Kind == Broadcast {
		return o
	}
	return nil
}

// Part is the piece of a plan that runs as one stage.
type Part struct {
	// Operators are in the plan's order, the last to run first. If the stage
	// writes a shuffle or a broadcast, that is the first.
	Operators []*Operator
	// Shuffles are those that it reads.
	Shuffles []*Operator
	// number is its place among the parts of its plan.
	number int
}

// All gives the operators of a kind. A nil Part has none.
func (p *Part) All(kind Kind) iter.Seq[*Operator] {
	return func(yield func(*Operator) bool) {
		if p == nil {
			return
		}
		for _, o := range p.Operators {
			if o.Kind == kind && !yield(o) {
				return
			}
		}
	}
}

// First is the last operator of a kind to run, or nil.
func (p *Part) First(kind Kind) *Operator {
	for o := range p.All(kind) {
		return o
	}
	return nil
}

// Plan is a query's last plan.
type Plan struct {
	// Operators has each once, parents first.
	Operators []*Operator

	parts []*Part
	// ranIn gives the part in which an accumulator is updated.
	ranIn map[int64]*Part
	// byShape has the one part of each shape, or nil if there are several.
	byShape map[shape]*Part
}

// shape is how many shuffles a part reads, and whether it scans.
type shape struct {
	shuffles int
	scans    bool
}

func (p *Plan) indexShapes() {
	p.byShape = map[shape]*Part{}
	for _, part := range p.parts {
		s := shape{len(part.Shuffles), part.First(Scan) != nil}
		if _, several := p.byShape[s]; several {
			p.byShape[s] = nil
		} else {
			p.byShape[s] = part
		}
	}
}

// Evidence is what a stage's events show of the operators that it ran.
type Evidence struct {
	Accumulators []int64
	// Shuffles counts its parents, and Scans is true if it read from storage.
	Shuffles int
	Scans    bool
}

// Tie finds what a stage ran, or nil. A stage that fills a cache runs several
// parts, which come as one. With no accumulator to go by, it takes the one part
// that has the stage's shape.
func (p *Plan) Tie(e Evidence) *Part {
	var found []*Part
	for _, id := range e.Accumulators {
		if part := p.ranIn[id]; part != nil {
			found = append(found, part)
		}
	}
	slices.SortFunc(found, func(a, b *Part) int { return a.number - b.number })
	switch found = slices.Compact(found); len(found) {
	case 0:
		return p.byShape[shape{e.Shuffles, e.Scans}]
	case 1:
		return found[0]
	}
	whole := &Part{}
	for _, part := range found {
		whole.Operators, whole.Shuffles = append(whole.Operators, part.Operators...), append(whole.Shuffles, part.Shuffles...)
	}
	return whole
}

package sparkjob

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sqlplan"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

var (
	keptShare       = measure.Define(rules.UnprunedPartitions.ID, "kept", 0.2, "the part of the rows at or below which a filter is selective")
	leastPartitions = measure.Define(rules.UnprunedPartitions.ID, "partitions", 5, "the fewest partitions read")
	leastTerms      = measure.Define(rules.LongFilter.ID, "terms", 50, "the fewest conditions joined by OR")
)

const day = 24 * time.Hour

// grains are the words that name a date or a time, each with the most that a partition by it holds.
var grains = map[string]time.Duration{
	"hour": time.Hour, "hr": time.Hour, "day": day, "date": day, "dt": day, "ds": day, "ymd": day,
	"time": day, "timestamp": day, "ts": day, "week": 7 * day, "month": 31 * day, "year": 366 * day,
}

// nameWord is a word of a name in snake or camel case.
var nameWord = lazyregexp.New(`[A-Z]?[a-z]+|[A-Z]+`)

// grain is 0 for a column that is not named like a date or a time.
func grain(column string) (longest time.Duration) {
	for _, word := range nameWord.FindAllString(column, -1) {
		longest = max(longest, grains[strings.ToLower(word)])
	}
	return longest
}

func namesTime(column string) bool { return grain(column) > 0 || strings.HasSuffix(column, "_at") }

// partitionsInPeriod is how many partitions a scan's period fills. It is 0 unless
// time alone makes the partitions, and they were counted.
func partitionsInPeriod(d *sqlplan.Data) int64 {
	finest := time.Duration(math.MaxInt64)
	for _, column := range d.PartitionColumns {
		finest = min(finest, grain(column))
	}
	if finest == 0 || d.Period.Column == "" || d.Partitions <= 0 {
		return 0
	}
	return int64(math.Ceil(ratio(d.Period.Length, finest)))
}

// filteredScan is the scan whose rows a filter is given, or nil.
func filteredScan(filter *sqlplan.Operator) *sqlplan.Operator {
	for o := filter; len(o.Children) > 0; {
		o = o.Children[0]
		if o.Kind == sqlplan.Scan {
			return o
		}
		// A function in Python is worked out between the two.
		if o.Kind != sqlplan.Project && !strings.Contains(o.Name, "EvalPython") {
			break
		}
	}
	return nil
}

func (r *run) unprunedScans() (faults []planFault) {
	r.operators(sqlplan.Filter, func(step int, s *eventlog.Stage, filter *sqlplan.Operator) {
		scan := filteredScan(filter)
		if scan == nil || s.Call.Library != "" || len(filter.Columns) == 0 {
			return
		}
		d := scan.Data
		few := d.Partitions >= 0 && float64(d.Partitions) < r.Thresholds.Of(leastPartitions)
		if d.Pruned || len(d.PartitionColumns) == 0 || few {
			return
		}
		which := "every partition"
		if d.Partitions > 0 {
			which = fmt.Sprintf("all %d partitions", d.Partitions)
		}
		by, selective := words.List(d.PartitionColumns), r.Thresholds.Of(keptShare)
		f := rules.UnprunedPartitions.New(nowhere, "%s read %s of %s", s.Title(), which, short(d.Name()))
		f.Facts = []finding.Fact{fact("partitioned by", "%s", by), fact("filtered on", "%s", words.Some(filter.Columns, 6))}
		kept, timeColumn := ratio(filter.Rows, scan.Rows), d.Period.Column
		switch needed := partitionsInPeriod(d); {
		case scan.Rows > 0 && filter.Rows >= 0 && kept <= selective:
			f.Message += " and kept " + words.FinePercent(kept) + " of the rows"
			f.Facts = append(f.Facts, fact("rows", "%d read, %d kept", scan.Rows, filter.Rows))
		// Rows that the scan drops itself are not counted, so the filter's bounds have to tell.
		case needed > 0 && ratio(needed, d.Partitions) <= selective:
			kept = ratio(needed, d.Partitions)
			f.Message += fmt.Sprintf(" for a period of %s that would fill %d", timeColumn, needed)
		default:
			return
		}
		if at := slices.IndexFunc(filter.Columns, namesTime); at >= 0 {
			timeColumn = cmp.Or(timeColumn, filter.Columns[at])
		}
		isPartition := func(column string) bool { return slices.Contains(d.PartitionColumns, column) }
		var how string
		switch {
		case slices.ContainsFunc(filter.Columns, isPartition):
			how = " alone, joined to the rest by AND"
		case timeColumn != "" && slices.ContainsFunc(d.PartitionColumns, namesTime):
			how = " for the same period, if the partitions go by " + timeColumn
		default:
			f.Severity, how = finding.Info, ", if the rows that are kept lie in a few partitions"
		}
		f.Fixes = []finding.Fix{measure.Fix("Add a condition on %s%s", by, how)}
		// A format of columns skips most of a file by its statistics, so what was read may be far less than the files.
		size := s.Total.InputBytes
		if scan.Bytes > 0 {
			size = min(size, scan.Bytes)
		}
		faults = append(faults, inStep(step, atMostOf(s, (1-kept)/scansIn(s), float64(size)/slowestParse+perFile*float64(max(d.Files, 0))), f))
	})
	return faults
}

// scansIn is the number of scans that share a stage's time.
func scansIn(s *eventlog.Stage) float64 {
	return float64(max(len(slices.Collect(s.Plan.All(sqlplan.Scan))), 1))
}

// perTerm is the most, in milliseconds, that one condition is taken to cost a row.
// In the recorded run, a test of a short string took a third of it on the CPU.
const perTerm = 100e-6

func (r *run) longFilters() (faults []planFault) {
	r.operators(sqlplan.Filter, func(step int, s *eventlog.Stage, o *sqlplan.Operator) {
		if float64(o.Terms) < r.Thresholds.Of(leastTerms) || len(o.Children) == 0 || s.Call.Library != "" {
			return
		}
		rows := o.Children[0].InputRows()
		if rows <= 0 {
			return
		}
		f := rules.LongFilter.New(nowhere, "%s tries up to %d conditions on each of %d rows", s.Title(), o.Terms, rows)
		f.Facts = []finding.Fact{fact("filtered on", "%s", words.Some(o.Columns, 6))}
		switch {
		case o.Equalities < o.Terms:
			f.Fixes = []finding.Fix{measure.Fix("Put a cheap test before them that most rows fail; patterns can also be made one regular expression")}
		case o.Equalities < 2*o.Terms:
			f.Fixes = []finding.Fix{measure.Fix("Put the values in one IN list, or in a small table that is joined with a broadcast")}
		default:
			f.Fixes = []finding.Fix{measure.Fix("Put the combinations of values in a small table that is joined with a broadcast")}
		}
		faults = append(faults, inStep(step, atMostOf(s, 0.5, float64(rows)*float64(o.Terms)*perTerm), f))
	})
	return faults
}

package sparkjob

import (
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sqlplan"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

var (
	manyRead     = measure.Define(rules.SmallFilesRead.ID, "files", 100, "the fewest files")
	smallRead    = measure.Define(rules.SmallFilesRead.ID, "mean-mb", 3, "the mean size below which they are small")
	manyWritten  = measure.Define(rules.SmallFilesWritten.ID, "files", 100, "the fewest files")
	smallWritten = measure.Define(rules.SmallFilesWritten.ID, "mean-mb", 3, "the mean size below which they are small")
)

const (
	// perFile is the most, in milliseconds, that opening or creating a file is taken to cost.
	perFile = 100
	// goodFile is the size to aim for, which is HDFS's block.
	goodFile = 128 << 20
)

// onFiles is the task time that went on a stage's files, and not on the bytes in them.
func onFiles(s *eventlog.Stage, files, bytes int64) eventlog.Millis {
	return atMostOf(s, 0.9, min(float64(files)*perFile, float64(s.Total.Run)-float64(bytes)/usualRate))
}

func filesFact(d *sqlplan.Data, bytes int64) finding.Fact {
	f := fact("files", "%s in all", words.Bytes(bytes))
	if d.Partitions > 0 {
		f.Value += ", in " + words.Count(int(d.Partitions), "partition")
	}
	if len(d.PartitionColumns) > 0 {
		f.Value += " by " + words.List(d.PartitionColumns)
	}
	return f
}

// overPartitioned is true if merging the files of each partition would leave most of them.
func overPartitioned(d *sqlplan.Data) bool { return d.Partitions*2 > d.Files }

func (r *run) smallFilesRead() (faults []planFault) {
	var listings []int
	for i, step := range r.plan.steps {
		if listsFiles(step.stage) {
			listings = append(listings, i)
		}
	}
	r.operators(sqlplan.Scan, func(step int, s *eventlog.Stage, o *sqlplan.Operator) {
		d, bytes := o.Data, o.Bytes
		if bytes < 0 {
			bytes = s.Total.InputBytes // Spark 2 does not size the files
		}
		if float64(d.Files) < max(r.Thresholds.Of(manyRead), 1) || ratio(bytes, d.Files) >= r.Thresholds.Of(smallRead)*(1<<20) {
			return
		}
		f := rules.SmallFilesRead.New(nowhere, "%s read %d files of about %s from %s", s.Title(), d.Files, words.Bytes(bytes/d.Files), short(d.Name()))
		f.Facts = []finding.Fact{filesFact(d, bytes)}
		f.Fixes = []finding.Fix{measure.Fix("Merge them into %s, and have what writes them write larger ones", words.Count(int(max(bytes/goodFile+1, d.Partitions)), "file"))}
		if overPartitioned(d) {
			f.Fixes = []finding.Fix{measure.Fix("Rewrite it with fewer, larger partitions: each now holds about %s", words.Bytes(bytes/d.Partitions))}
		}
		fault := inStep(step, onFiles(s, d.Files, bytes), f)
		for _, i := range listings {
			if listing := r.plan.steps[i].stage; d.Path != "" && strings.Contains(listing.Job.Description, d.Path) {
				fault.saved[i] = listing.Total.Run
			}
		}
		faults = append(faults, fault)
	})
	return faults
}

func (r *run) smallFilesWritten() (faults []planFault) {
	r.operators(sqlplan.Write, func(step int, s *eventlog.Stage, o *sqlplan.Operator) {
		d, bytes := o.Data, max(o.Bytes, s.Total.OutputBytes)
		many := float64(d.Files) >= max(r.Thresholds.Of(manyWritten), 1)
		if !many || ratio(bytes, d.Files) >= r.Thresholds.Of(smallWritten)*(1<<20) {
			return
		}
		f := rules.SmallFilesWritten.New(nowhere, "%s wrote %d files of about %s", s.Title(), d.Files, words.Bytes(bytes/d.Files))
		if d.Name() != "" {
			f.Message += " to " + short(d.Name())
		}
		f.Facts = []finding.Fact{filesFact(d, bytes), fact("written by", "%s", words.Count(s.Succeeded, "task"))}
		files := bytes/goodFile + 1
		switch asked := askedShuffle(s); {
		case s.Call.Library != "":
			note(&f, "The stage is inside %s. Look for its own setting for the size of files.", s.Call.Library)
		case overPartitioned(d):
			f.Fixes = []finding.Fix{measure.Fix("Partition the output by something coarser: each partition now holds about %s", words.Bytes(bytes/d.Partitions))}
		case d.Partitions > 0:
			by := "the partition columns"
			if len(d.PartitionColumns) > 0 {
				by = strings.Join(d.PartitionColumns, ", ")
			}
			f.Fixes = []finding.Fix{measure.Costing(measure.Fix("Call repartition(%s) just before the write, so that one task writes each partition", by), "a shuffle of the output")}
		case asked != nil:
			f.Fixes = []finding.Fix{renumber("repartition", asked.Partitions, files)}
		default:
			f.Fixes = []finding.Fix{measure.Costing(measure.Fix("Call repartition(%d) just before the write", files), "a shuffle of the output")}
		}
		fault := inStep(step, onFiles(s, d.Files, bytes), f)
		fault.driver = eventlog.Millis(max(o.Millis, 0))
		faults = append(faults, fault)
	})
	return faults
}

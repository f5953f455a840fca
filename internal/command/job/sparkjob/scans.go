package sparkjob

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sqlplan"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// slowestParse is a rate, in bytes a millisecond, below which a task is taken to be busy with more than its input.
const slowestParse = 1 << 10

// infersSchema reports whether a stage ran while a DataFrame was only being defined.
func infersSchema(s *eventlog.Stage) bool {
	if listsFiles(s) || s.Total.OutputBytes+s.Total.ShuffleWriteBytes+s.Total.ShuffleReadBytes > 0 {
		return false
	}
	// Inference reads its input as text. Delta Lake also runs stages then, to read its own log.
	scansTyped := slices.ContainsFunc(s.RDDs, func(d eventlog.StageRDD) bool {
		return strings.HasPrefix(d.Scope, "Scan ") && !strings.HasPrefix(d.Scope, "Scan text")
	})
	if s.Call.API != "" {
		return strings.HasPrefix(s.Call.API, "DataFrameReader.") && s.Call.Library == "" && !scansTyped
	}
	// With no stack, a reader's method is told from a writer's by having no query.
	return s.Query() == nil && (strings.HasPrefix(s.Name, "json at ") || strings.HasPrefix(s.Name, "csv at "))
}

func listsFiles(s *eventlog.Stage) bool {
	return s.Job != nil && strings.HasPrefix(s.Job.Description, "Listing leaf files")
}

func (r *run) schemaPasses() (faults []planFault) {
	for i, step := range r.plan.steps {
		s := step.stage
		// One task reads a CSV file's header, or one Parquet footer.
		glance := s.NumTasks == 1 && s.Total.InputRecords <= 1
		if !ranWhole(s) || !infersSchema(s) || glance {
			continue
		}
		f := rules.SchemaInference.New(nowhere, "%s read %s only to work out its schema", s.Title(), words.Bytes(s.Total.InputBytes))
		f.Fixes = []finding.Fix{measure.Fix("Give the reader the schema, with .schema(...); df.schema of this run has it")}
		if s.Total.InputBytes == 0 && (s.Call.API == "DataFrameReader.json" || s.Call.API == "DataFrameReader.csv") {
			f.Message = s.Title() + " computed its input only to work out its schema"
		} else if s.Total.InputBytes == 0 {
			f.Message = s.Title() + " opened every file only to work out their schema"
			f.Fixes[0].Summary += ", or turn mergeSchema off if the files are alike"
		}
		f.Facts = []finding.Fact{fact("it took", "%s, in %s", span(step.to-step.from), words.Count(s.Succeeded, "task"))}
		faults = append(faults, inStep(i, s.Total.Run, f))
	}
	return faults
}

// reading is a stage's passes over one input.
type reading struct {
	step, passes int
	// bytes and time are for one pass. Time is the scan's own, if Spark timed it.
	bytes int64
	time  eventlog.Millis
	timed bool
}

// input tells apart what stages read. Without a plan, only the size is known.
type input struct {
	name      string
	selection uint64
	// bytes are in the key where nothing else says that two reads are of the same files.
	bytes int64
	// writes counts the times that the path or the table had been written.
	writes int
}

// readingOf is false if a stage reads no storage, or several inputs whose sizes cannot be told apart.
func readingOf(s *eventlog.Stage, writes map[string]int) (input, reading, bool) {
	names := s.Reads()
	if !ranWhole(s) || s.Persists() || len(names) == 0 || s.Total.InputBytes < 1<<20 || infersSchema(s) {
		return input{}, reading{}, false
	}
	in := input{name: words.List(names), bytes: s.Total.InputBytes}
	read := reading{passes: 1, bytes: s.Total.InputBytes, time: s.Total.Run}
	scans := slices.Collect(s.Plan.All(sqlplan.Scan))
	if len(scans) == 0 {
		return in, read, true
	}
	first := scans[0].Data
	in.selection, in.writes = first.Selection, writes[first.Path]+writes[first.Table]
	differs := func(o *sqlplan.Operator) bool {
		// A format of rows is read whole, whatever the columns.
		sameColumns := o.Data.Projection == first.Projection || slices.Contains([]string{"csv", "json", "text", "avro", "xml"}, first.Format)
		return o.Data.Name() != first.Name() || o.Data.Selection != first.Selection || !sameColumns
	}
	if slices.ContainsFunc(scans, differs) {
		return in, read, true
	}
	read.passes = len(scans)
	read.bytes, read.time = read.bytes/int64(read.passes), read.time/eventlog.Millis(read.passes)
	if own := eventlog.Millis(scans[0].Millis); own >= 0 {
		read.time, read.timed = min(own, read.time), true
	}
	// A path that Spark cut may be the start of several.
	if first.Table != "" || first.Path != "" && !strings.HasSuffix(first.Path, "...") {
		in.bytes = 0
	}
	return in, read, true
}

func (r *run) repeatedScans() (faults []planFault) {
	readings, writes := map[input][]reading{}, map[string]int{}
	var inputs []input
	for i, step := range r.plan.steps {
		if in, read, ok := readingOf(step.stage, writes); ok {
			if readings[in] == nil {
				inputs = append(inputs, in)
			}
			read.step = i
			readings[in] = append(readings[in], read)
		}
		if w := step.stage.Plan.First(sqlplan.Write); w != nil {
			writes[w.Data.Path]++
			writes[w.Data.Table]++
			delete(writes, "")
		}
	}
	for _, in := range inputs {
		// Reads of other columns of the same table differ in size.
		all := readings[in]
		slices.SortStableFunc(all, func(a, b reading) int { return cmp.Compare(a.bytes, b.bytes) })
		for len(all) > 0 {
			n := 1
			for n < len(all) && all[n].bytes <= all[0].bytes+all[0].bytes/50 {
				n++
			}
			if n > 1 || all[0].passes > 1 {
				faults = append(faults, r.repeatedScan(in, all[:n]))
			}
			all = all[n:]
		}
	}
	return faults
}

func (r *run) repeatedScan(in input, reads []reading) planFault {
	slices.SortFunc(reads, func(a, b reading) int { return a.step - b.step })
	// The quickest stage bounds what reading takes.
	quickest := slices.MinFunc(reads, func(a, b reading) int { return cmp.Compare(a.time, b.time) })
	each := min(quickest.time, eventlog.Millis(quickest.bytes/slowestParse)) / 2
	fault := planFault{step: reads[0].step, saved: map[int]eventlog.Millis{}}
	var numbers []string
	var took eventlog.Millis
	passes := 0
	for _, read := range reads {
		step := r.plan.steps[read.step]
		fault.saved[read.step] = each * eventlog.Millis(read.passes)
		numbers, took, passes = append(numbers, step.stage.Number()), took+step.to-step.from, passes+read.passes
	}
	fault.saved[fault.step] -= each
	first, last := r.plan.steps[fault.step].stage, r.plan.steps[reads[len(reads)-1].step].stage
	size := words.Bytes(quickest.bytes)
	f := rules.RepeatedScan.New(nowhere, "stages %s each read the same %s of %s", words.Some(numbers, 5), size, short(in.name))
	if passes > len(reads) {
		f.Message = fmt.Sprintf("the same %s of %s is read %d times, in %s", size, short(in.name), passes, words.Count(len(reads), "stage"))
	}
	f.Facts = []finding.Fact{fact("they took", "%s in all", span(took))}
	if last.Code() != first.Code() {
		f.Facts = append(f.Facts, fact("the last", "%s", words.OneLine(last.Code(), 200)))
	}
	f.Notes = []string{"The cost takes a read from the cache to save half of the quickest of these reads."}
	if in.bytes > 0 && strings.HasSuffix(in.name, " files") {
		f.Notes = append(f.Notes, "The log does not name the files. They are taken to be the same, as their sizes agree to the byte.")
	}
	what, when := "the DataFrame", "once it is read and filtered"
	if !isSQL(first) {
		what = "the RDD"
	}
	if first.Call.Library != "" {
		when = "before it is passed to " + first.Call.Library
	}
	f.Fixes = []finding.Fix{measure.Costing(measure.Fix("Persist %s at MEMORY_AND_DISK %s, and unpersist it after stage %d", what, when, last.ID),
		"memory or local disk for the rows and columns that are kept")}
	if !quickest.timed && isSQL(first) && !strings.Contains(in.name, "parquet") {
		f.Fixes = append(f.Fixes, measure.Fix("If it is text, or too large to keep, write it once as Parquet and read that"))
	}
	fault.finding = f
	return fault
}

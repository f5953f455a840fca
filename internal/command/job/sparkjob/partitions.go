package sparkjob

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sqlplan"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

const (
	defaultParallelism = "spark.default.parallelism"
	shufflePartitions  = "spark.sql.shuffle.partitions"
	advisorySize       = "spark.sql.adaptive.advisoryPartitionSizeInBytes"
	leastPartition     = "spark.sql.adaptive.coalescePartitions.minPartitionSize"
	splitSize          = "spark.sql.files.maxPartitionBytes"
	listingTasks       = "spark.sql.sources.parallelPartitionDiscovery.parallelism"
)

// askedShuffle is the shuffle that a stage reads, if the code chose its number of partitions.
func askedShuffle(s *eventlog.Stage) *sqlplan.Operator {
	if s.Plan != nil {
		for _, o := range s.Plan.Shuffles {
			if o.Asked && o.Partitions == s.NumTasks {
				return o
			}
		}
	}
	return nil
}

// coalesced reports whether a call of coalesce, with no shuffle, gave the stage its tasks.
func (s *stage) coalesced() bool {
	if o := s.Plan.First(sqlplan.Coalesce); o != nil {
		return o.Partitions == s.NumTasks
	}
	return slices.ContainsFunc(s.RDDs, func(d eventlog.StageRDD) bool {
		return d.Name == "CoalescedRDD" && strings.EqualFold(d.Scope, "coalesce") && d.Partitions == s.NumTasks
	})
}

// repartitioned reports whether a call of repartition did.
func (s *stage) repartitioned() bool {
	return askedShuffle(s.Stage) != nil || slices.ContainsFunc(s.RDDs, func(d eventlog.StageRDD) bool {
		return d.Name == "CoalescedRDD" && d.Scope == "repartition" && d.Partitions == s.NumTasks
	})
}

// unsplit reports whether a task read a file that Spark would have cut up if it could.
func (r *run) unsplit(s *stage) bool {
	if slices.ContainsFunc(s.Reads(), func(name string) bool { return strings.HasSuffix(name, ".gz") }) {
		return true
	}
	if !s.has("FileScanRDD") || s.coalesced() || s.Persists() {
		return false
	}
	// Spark cuts at an even share for each slot, between the cost of opening a file and the setting.
	const openCost = 4 << 20
	size, _ := r.conf.Bytes(splitSize, 1)
	size = min(size, max(openCost, s.Total.InputBytes/int64(max(r.slots, 1))))
	return slices.ContainsFunc(s.tasks, func(t task) bool { return float64(t.read) > 1.5*float64(size) })
}

// cause says what gave a stage its number of tasks, if that is more than a setting.
func (r *run) cause(s *stage) string {
	switch {
	case s.coalesced():
		return fmt.Sprintf("coalesce(%d)", s.NumTasks)
	case s.repartitioned():
		return fmt.Sprintf("repartition(%d)", s.NumTasks)
	case s.wholeWindow():
		return "a window with no PARTITION BY"
	case s.has("JDBCRDD"):
		return "a JDBC read"
	case s.Total.ShuffleReadBytes == 0 && r.unsplit(s):
		return "input that cannot be split"
	}
	return ""
}

func (s *stage) wholeWindow() bool {
	return s.NumTasks == 1 && len(s.Parents) > 0 && (s.Plan.First(sqlplan.Window) != nil || s.has("Window"))
}

// either puts a setting before a change to the code. Where the setting is
// already in force, the stage's size comes from the code.
func (r *run) either(inCode finding.Fix, settings ...string) finding.Fix {
	if set := r.set(settings...); set != "" {
		inCode.Summary = set + ", or " + words.LowerFirst(inCode.Summary)
	}
	return inCode
}

// renumber changes the number in a call of repartition or coalesce.
func renumber(call string, from int, to int64) finding.Fix {
	return replaceCall(fmt.Sprintf("%s(%d)", call, from), call, to)
}

func replaceCall(old, call string, n int64) finding.Fix {
	return measure.Fix("Change %s to %s(%d)", old, call, n)
}

// partitions says how to give a stage so many tasks.
func (r *run) partitions(s *stage, n int64) finding.Fix {
	more := n > int64(s.NumTasks)
	switch {
	case listsFiles(s.Stage):
		return measure.Fix("Set %s=%d: the stage only lists folders, a task for each", listingTasks, n)
	case s.Call.Library != "":
		f := measure.Fix("Call repartition(%d) on the data before it is passed to %s", n, s.Call.Library)
		if s.Total.ShuffleReadBytes > 0 {
			f.Summary += ", or set its own parameter for partitions if it has one"
		}
		return f
	case s.coalesced() && more:
		return measure.Fix("Change coalesce(%d) to repartition(%d), so that the work before it keeps its tasks, or drop it", s.NumTasks, s.NumTasks)
	case s.coalesced():
		return renumber("coalesce", s.NumTasks, n)
	case s.repartitioned():
		return renumber("repartition", s.NumTasks, n)
	case s.wholeWindow():
		return measure.Fix("Give the window a PARTITION BY: with none, one task gets every row")
	case s.Total.ShuffleReadBytes > 0 && s.sql():
		return r.shufflePartitions(s, n)
	case s.Total.ShuffleReadBytes > 0:
		return r.orParallelism(s, n, measure.Fix("Give %d partitions to the shuffle before this stage", n))
	}
	return r.inputPartitions(s, n)
}

// orParallelism also offers spark.default.parallelism, if the stage can have its tasks from that.
func (r *run) orParallelism(s *stage, n int64, inCode finding.Fix) finding.Fix {
	if r.ignoresParallelism(s) {
		return inCode
	}
	return r.either(inCode, pair(defaultParallelism, n))
}

// ignoresParallelism is true if the stage cannot have its number of tasks from spark.default.parallelism.
// Unset, that gives new data a partition for each core, and a shuffle as many as its input has.
func (r *run) ignoresParallelism(s *stage) bool {
	if _, given := r.conf.Given(defaultParallelism); given {
		n, ok := r.conf.Int(defaultParallelism)
		return ok && n != int64(s.NumTasks)
	}
	makesData := s.Total.ShuffleReadBytes == 0 && s.has("ParallelCollectionRDD")
	return makesData && !r.Figures.SlotsInferred && s.NumTasks > max(r.slots*r.cpus, 2)
}

func (r *run) shufflePartitions(s *stage, n int64) finding.Fix {
	more := n > int64(s.NumTasks)
	// The code may have changed the setting, so the plan's number comes first.
	planned, _ := r.conf.Int(shufflePartitions)
	if s.Plan != nil && len(s.Plan.Shuffles) > 0 && s.Plan.Shuffles[0].Partitions > 0 {
		planned = int64(s.Plan.Shuffles[0].Partitions)
	} else if s.NumTasks == 1 {
		planned = 1
	}
	switch {
	case more && planned == 1:
		return measure.Fix("Avoid the single partition (a global limit or aggregate), or call repartition(%d) before the costly step", n)
	case !more || planned <= int64(s.NumTasks):
		return r.either(measure.Fix("Call repartition(%d) before this stage", n), pair(shufflePartitions, n))
	case !r.adaptive():
		return replaceCall("the repartition or coalesce before this stage", "repartition", n)
	}
	// Adaptive execution merged the partitions, going by their size alone.
	size := fmt.Sprintf("%dk", max((s.Total.ShuffleReadBytes/n)>>10, 1))
	settings := []string{pair(advisorySize, size)}
	if s.Total.ShuffleReadBytes/n < 1<<20 && !r.version.Ignores(leastPartition) {
		settings = append(settings, pair(leastPartition, size))
	}
	if planned < n {
		settings = append(settings, pair(shufflePartitions, n))
	}
	return r.either(measure.Fix("Call repartition(%d): adaptive execution merged the partitions of this stage", n), settings...)
}

// adaptive reports whether adaptive execution, as Spark has had it since 3.0, is on.
func (r *run) adaptive() bool {
	const key = "spark.sql.adaptive.enabled"
	if _, given := r.conf.Given(key); given {
		return r.conf.True(key) && !r.version.Ignores(advisorySize)
	}
	return r.version.Behaviour().Adaptive
}

func (r *run) inputPartitions(s *stage, n int64) finding.Fix {
	more := n > int64(s.NumTasks)
	afterReading := measure.Fix("Call repartition(%d) right after reading", n)
	switch {
	case s.has("JDBCRDD"):
		f := measure.Fix("Read the table with numPartitions=%d", n)
		if more {
			f.Summary += ", and a partitionColumn with its lowerBound and upperBound"
		}
		return f
	case s.Total.InputBytes == 0 || s.Persists():
		inCode := measure.Fix("Make this data in %d partitions, in place of %d", n, s.NumTasks)
		f := r.orParallelism(s, n, inCode)
		if f.Summary != inCode.Summary {
			f.Summary += ", if the code gives that number" // which the setting would not override
		}
		return f
	case !more:
		return measure.Fix("Merge the input's small files, or call coalesce(%d) after reading them", n)
	case r.unsplit(s):
		return measure.Fix("Store the input as %d or more files, or in a format that can be split; until then, call repartition(%d) right after reading", n, n)
	case s.has("FileScanRDD"):
		// The log does not say whether files this small can be split, so what always works comes first.
		size := fmt.Sprintf("%dk", max((s.Total.InputBytes/n)>>10, 1))
		afterReading.Summary += fmt.Sprintf("; if the files can be split, as gzip cannot, %s needs no shuffle", pair(splitSize, size))
		return afterReading
	case s.sql():
		// A Hive table, or a source with splits of its own, takes no notice of that setting.
		return afterReading
	}
	return measure.Fix("Read the input with minPartitions=%d, or call repartition(%d) right after reading if the files cannot be split", n, n)
}

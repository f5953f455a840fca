package sparkjob

import (
	"strconv"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/failure"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/memkill"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sparkconf"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

var (
	kryoNeed = lazyregexp.New(`required: (\d+)`)
	rpcNeed  = lazyregexp.New(`was (\d+) bytes`)
)

// above is a limit in MB that is at least twice the one in force, and above the bytes that a message names.
func above(now int64, need *lazyregexp.Regexp, message string) int64 {
	if m := need.FindStringSubmatch(message); m != nil {
		bytes, _ := strconv.ParseInt(m[1], 10, 64)
		now = max(now, bytes>>20+1)
	}
	return min(2*max(now, 1), 2047)
}

// remedies are the limits in force that bear on a cause, and the values to set.
func (r *run) remedies(cause mishap) (keys []string, fixes []finding.Fix) {
	const noBroadcast, broadcastWait = "spark.sql.autoBroadcastJoinThreshold", "spark.sql.broadcastTimeout"
	const timeout, retries, retryWait = "spark.network.timeout", "spark.shuffle.io.maxRetries", "spark.shuffle.io.retryWait"
	heapKey, heap := r.heap()
	switch cause.Name {
	case failure.OutOfMemory:
		if cause.executor == nil && !strings.Contains(cause.message, "Lost task") {
			heapKey = sparkconf.DriverMemory
			heap, _ = r.conf.MB(heapKey)
		}
		if strings.Contains(cause.message, "MemoryError") && !strings.Contains(cause.message, "OutOfMemoryError") {
			return []string{"spark.executor.pyspark.memory"}, nil
		}
		return []string{heapKey}, []finding.Fix{doubled(heapKey, heap)}
	// A lack of direct memory is not here, as the JVM's limit on that does not follow the overhead.
	case failure.MemoryKill, failure.Exit137, failure.PythonWorker:
		c, ok := r.container(sparkconf.Executor)
		if !ok || c.OverheadMB == 0 || cause.executor == nil {
			return nil, nil
		}
		// Twice as much may still be less than it held when it was killed.
		need := 2 * c.OverheadMB
		for _, k := range memkill.Parse(cause.message) {
			need = max(need, k.Size()-c.HeapMB-c.OtherMB)
		}
		more := measure.Fix("Set %s=%s (it is %d MB), for more room above the heap", r.version.Behaviour().OverheadKey, sparkconf.Size(roundUp(need, 512)), c.OverheadMB)
		if cause.Name == failure.Exit137 || cause.Name == failure.PythonWorker {
			more.Summary += ", if memory was the cause"
		}
		return []string{heapKey}, []finding.Fix{more}
	case failure.KryoBuffer:
		now, _ := r.conf.MB(sparkconf.KryoMax)
		return []string{sparkconf.KryoMax}, []finding.Fix{measure.Fix("Set %s=%dm, to allow larger objects", sparkconf.KryoMax, max(above(now, kryoNeed, cause.message), 64))}
	case failure.RPCSize:
		key := sparkconf.RPCMax
		if strings.Contains(cause.message, "spark.akka.frameSize") {
			key = "spark.akka.frameSize"
		}
		now, _ := r.conf.Int(key)
		return []string{key}, []finding.Fix{measure.Fix("Set %s=%d, to allow larger messages", key, max(above(now, rpcNeed, cause.message), 128))}
	case failure.ResultSize:
		now, _ := r.conf.Bytes(sparkconf.MaxResult, 1)
		// The job stopped at the limit, so the whole result is scaled from the tasks that had ended.
		if s := cause.stage; s != nil && s.Succeeded > 0 {
			now = max(now, int64(float64(s.Total.ResultBytes)*ratio(s.NumTasks, s.Succeeded)*0.6))
		}
		return []string{sparkconf.MaxResult, sparkconf.DriverMemory},
			[]finding.Fix{measure.Fix("Set %s=%s, with a heap in the driver that holds it", sparkconf.MaxResult, sparkconf.Size(max(roundUp(now>>19, 512), 1024)))}
	case failure.BroadcastSize:
		return []string{noBroadcast, sparkconf.DriverMemory}, []finding.Fix{measure.Fix("Set %s=-1, and remove any broadcast hint", noBroadcast)}
	case failure.BroadcastWait:
		now, _ := r.conf.Int(broadcastWait)
		return []string{broadcastWait}, []finding.Fix{measure.Fix("Set %s=%d, to wait longer for it", broadcastWait, max(3*now, 300))}
	case failure.Heartbeat:
		return []string{timeout, heapKey}, nil
	case failure.FetchFailed:
		now, _ := r.conf.Int(retries)
		return []string{retries, retryWait}, []finding.Fix{measure.Fix("Set %s=%d, to outlast a pause on the other side", retries, max(2*now, 10))}
	}
	return nil, nil
}

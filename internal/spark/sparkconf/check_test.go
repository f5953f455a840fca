package sparkconf

import (
	"strings"
	"testing"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/internal/job/measure"
	"github.com/yarndoc/yarndoc/internal/project"
	"github.com/yarndoc/yarndoc/sim"
)

func judged(c Context, pairs string) string {
	s := Settings{}
	for pair := range strings.FieldsSeq(pairs) {
		key, value, _ := strings.Cut(pair, "=")
		s["spark."+key] = Value{Text: value}
	}
	var out []string
	for _, f := range Check(s, c) {
		out = append(out, string(f.Severity)+" "+f.Rule+": "+f.Fixes[0].Summary)
	}
	return strings.Join(out, "\n")
}

func TestSettings(t *testing.T) {
	defaults, err := cluster.Load(cluster.Options{})
	if err != nil {
		t.Fatal(err)
	}
	yarn, err := sim.New(defaults)
	if err != nil {
		t.Fatal(err)
	}
	strict, err := measure.NewThresholds(map[string]map[string]project.Threshold{"executor-size": {"max-cores": {Value: 4}}})
	if err != nil {
		t.Fatal(err)
	}
	const dynamic = "dynamicAllocation.enabled=true dynamicAllocation.maxExecutors=5 "
	for _, c := range []struct {
		context     Context
		pairs, want string
	}{
		{Context{}, "executor.memory=4G executor.cores=4 executor.memoryOverhead=${x}", ""},
		{Context{}, "executor.memory=1.5g", "error invalid-spark-setting: Set spark.executor.memory=1536m"},
		{Context{}, "executor.extraJavaOptions=-Xmx4g", "error invalid-spark-setting: Remove -Xmx4g"},
		{Context{}, dynamic + "dynamicAllocation.minExecutors=9", "error invalid-spark-setting: Set spark.dynamicAllocation.minExecutors=5"},
		{Context{Version: Version{3, 5}}, dynamic, ""},
		{Context{Version: Version{2, 4}}, dynamic, "error invalid-spark-setting: Set spark.shuffle.service.enabled=true"},
		{Context{Version: Version{2, 4}, Open: true}, dynamic, "warning invalid-spark-setting"},
		{Context{Version: Version{1, 5}}, "shuffle.memoryFraction=0.3", ""},
		{Context{Version: Version{2, 4}}, "shuffle.memoryFraction=0.3", "warning dead-spark-setting: Remove it"},
		{Context{}, "executors.memory=2g", "warning dead-spark-setting: Rename it to spark.executor.memory"},
		{Context{}, "executor.cores=9", "info executor-size: Set spark.executor.cores=8"},
		{Context{Thresholds: strict}, "executor.cores=5", "warning executor-size: Set spark.executor.cores=4"},
		// 2048 + 384 rounds up to 3072, and 1664 + 384 is 2048.
		{Context{YARN: yarn}, "executor.memory=2g", "info container-rounded-up: Set spark.executor.memory=1664m"},
		// 7424 + 742 is the last step of 64 below 8192.
		{Context{YARN: yarn}, "executor.memory=8g", "error request-above-maximum-allocation: Set spark.executor.memory=7424m"},
	} {
		if got := judged(c.context, c.pairs); !strings.HasPrefix(got, c.want) || c.want == "" && got != "" || strings.Contains(got, "\n") {
			t.Errorf("%s: %q, not %q", c.pairs, got, c.want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("executor.memory=999999999999p executor.memoryOverheadFactor=NaN dynamicAllocation.enabled=true")
	f.Fuzz(func(_ *testing.T, pairs string) { judged(Context{}, pairs) })
}

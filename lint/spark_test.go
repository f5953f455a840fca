package lint_test

import (
	"strings"
	"testing"
)

func TestSparkSettingsOfActionsAndDefaults(t *testing.T) {
	const action = `<spark xmlns="uri:oozie:spark-action:0.2"><job-tracker>rm</job-tracker><name-node>nn</name-node>` +
		`<master>yarn</master><name>a</name><jar>a.jar</jar><spark-opts>`
	const defaults = "yarn.scheduler.maximum-allocation-mb=8192\n# file: spark-defaults.conf\n"
	for _, c := range []struct {
		example, rule string
		want          int
	}{
		{action + "--executor-memory 1.5g</spark-opts></spark>", "invalid-spark-setting", 1},
		{action + "--executor-memory ${size}</spark-opts></spark>", "invalid-spark-setting", 0},
		{action + "--executor-memory 100g</spark-opts></spark>", "request-above-maximum-allocation", 1},
		// 4096 + 409 + 4096 MB is above the maximum of 8192.
		{action + "--executor-memory 4g --conf spark.memory.offHeap.enabled=true --conf spark.memory.offHeap.size=4g</spark-opts></spark>", "request-above-maximum-allocation", 1},
		{action + "--executor-memory 4g --conf spark.memory.offHeap.size=4g</spark-opts></spark>", "request-above-maximum-allocation", 0},
		{`<action name="a">` + action + `--executor-memory 20g</spark-opts></spark><ok to="b"/><error to="fail"/></action>` +
			`<action name="b">` + action + `--executor-memory 30g</spark-opts></spark><ok to="end"/><error to="fail"/></action>`, "executor-size", 1},
		{defaults + "spark.executor.memory   8g", "request-above-maximum-allocation", 1},
		{defaults + "spark.executor.memory {{ size }}", "invalid-spark-setting", 0},
		{defaults + "spark.executor.memory 4g\nspark.executor.extraJavaOptions -XX:MaxDirectMemorySize=4g", "off-heap-exceeds-container", 1},
	} {
		t.Run(c.rule, func(t *testing.T) {
			if r := lintExample(t, c.example); len(ofRule(r, c.rule)) != c.want {
				t.Errorf("%s: want %d, got\n%s", c.example, c.want, show(r))
			}
		})
	}
}

func TestAFindingPointsAtItsSparkOption(t *testing.T) {
	workflow := fork(2, `<spark xmlns="uri:oozie:spark-action:0.2"><job-tracker>rm</job-tracker><name-node>nn</name-node>
<master>yarn</master><name>a</name><jar>a.jar</jar><spark-opts>
  --queue default
  --executor-memory 1g
  --conf spark.executor.cores=16
  --executor-memory 20g
</spark-opts></spark>`)
	in(t, files{"app/workflow.xml": workflow})
	r, lines := run(t, ""), strings.Split(workflow, "\n")
	at := map[string]bool{}
	for _, f := range ofRule(r, "executor-size") {
		at[lines[f.Line-1][f.Column-1:]] = true
	}
	if len(at) != 2 || !at["spark.executor.cores=16"] || !at["--executor-memory 20g"] {
		t.Errorf("the findings point at %v:\n%s", at, show(r))
	}
}

package lint_test

import (
	"context"
	"fmt"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/lint"
)

func ExampleRun() {
	const workflow = `<workflow-app xmlns="uri:oozie:workflow:1.0" name="orders">
  <global><resource-manager>rm:8032</resource-manager><name-node>hdfs://nn</name-node></global>
  <start to="import"/>
  <action name="import">
    <sqoop xmlns="uri:oozie:sqoop-action:1.0"><command>import --table orders</command></sqoop>
    <ok to="end"/><error to="end"/>
  </action>
  <end name="end"/>
</workflow-app>`
	const queues = `yarn.scheduler.capacity.root.queues=default
yarn.scheduler.capacity.root.default.capacity=100
yarn.scheduler.capacity.maximum-am-resource-percent=0.2`

	result, err := lint.Run(context.Background(), lint.Options{
		Paths:    []string{"workflow.xml"},
		Contents: map[string][]byte{"workflow.xml": []byte(workflow)},
		Runs:     4,
		Cluster: cluster.Options{
			Files: map[string][]byte{"queues.txt": []byte(queues)},
			Nodes: []cluster.NodeGroup{{Count: 5, Size: cluster.Resource{MemoryMB: 8192, VCores: 8}}},
		},
	})
	if err != nil {
		panic(err)
	}
	f := result.Findings[0]
	fmt.Printf("%s:%d: %s: %s\n", f.File, f.Line, f.Severity, f.Message)
	// Output:
	// workflow.xml:4: error: 4 launchers leave no room in root.default's AM share, so their jobs can never start
}

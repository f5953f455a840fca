package lint_test

import (
	"context"
	"fmt"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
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

func ExampleFix() {
	const site = `<configuration>
  <property><name>yarn.scheduler.maximum-allocation-mb</name><value>16g</value></property>
</configuration>`
	repair, err := lint.Fix(context.Background(), lint.Options{
		Paths:    []string{"yarn-site.xml"},
		Contents: map[string][]byte{"yarn-site.xml": []byte(site)},
	})
	if err != nil {
		panic(err)
	}
	// Nothing is on disk until repair.Write is called.
	fmt.Println("fails before:", repair.Before.Fails(finding.Error), "after:", repair.After.Fails(finding.Error))
	fmt.Printf("%s\n", repair.Changes[0].New)
	// Output:
	// fails before: true after: false
	// <configuration>
	//   <property><name>yarn.scheduler.maximum-allocation-mb</name><value>16384</value></property>
	// </configuration>
}

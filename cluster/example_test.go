package cluster_test

import (
	"fmt"

	"github.com/yarndoc/yarndoc/cluster"
)

func ExampleLoad() {
	c, err := cluster.Load(cluster.Options{
		Files: map[string][]byte{"yarn-site.xml": []byte(`<configuration>
  <property><name>slot</name><value>512</value></property>
  <property><name>yarn.scheduler.minimum-allocation-mb</name><value>${slot}</value></property>
</configuration>`)},
		Hadoop: cluster.Version{Major: 3, Minor: 4},
	})
	if err != nil {
		panic(err)
	}
	for _, key := range []string{"yarn.scheduler.minimum-allocation-mb", "yarn.scheduler.maximum-allocation-mb"} {
		s, _ := c.Get(key)
		fmt.Println(s.Value, "from", s.Origin)
	}
	// Output:
	// 512 from yarn-site.xml:3
	// 8192 from Hadoop 3.4 default
}

func ExampleCluster_With() {
	today, err := cluster.Load(cluster.Options{})
	if err != nil {
		panic(err)
	}
	const key = "yarn.resourcemanager.scheduler.class"
	tomorrow := today.With(cluster.Change{Key: key, Value: cluster.Fair.Class()})
	fmt.Println(today.Scheduler().Kind, tomorrow.Scheduler().Kind)
	// Output: capacity fair
}

func ExampleParseNodes() {
	group, err := cluster.ParseNodes("3x8g:4")
	if err != nil {
		panic(err)
	}
	c, err := cluster.Load(cluster.Options{Nodes: []cluster.NodeGroup{group}})
	if err != nil {
		panic(err)
	}
	fmt.Println(c.Size())
	// Output: 3 24576 MB, 12 vcores
}

func ExampleParseHadoop() {
	for _, text := range []string{"2.7", "2.6.0-cdh5.16.2"} {
		fmt.Println(cluster.ParseHadoop(text))
	}
	// Output:
	// 2.7.7 <nil>
	// 2.6.0 <nil>
}

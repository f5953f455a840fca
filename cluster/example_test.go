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

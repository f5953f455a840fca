package oozie_test

import (
	"fmt"
	"log"
	"time"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/oozie"
)

func Example() {
	project, err := oozie.Load([]string{"nightly.xml"}, oozie.Options{
		Properties: map[string]string{"queue": "etl"},
		Contents: map[string][]byte{"nightly.xml": []byte(`
			<workflow-app xmlns="uri:oozie:workflow:1.0" name="nightly">
			  <global>
			    <resource-manager>rm:8032</resource-manager><name-node>hdfs://nn</name-node>
			    <launcher><queue>${queue}</queue></launcher>
			  </global>
			  <start to="orders"/>
			  <action name="orders">
			    <sqoop xmlns="uri:oozie:sqoop-action:1.0"><command>import --table orders</command></sqoop>
			    <ok to="end"/><error to="fial"/>
			  </action>
			  <kill name="fail"><message>failed</message></kill>
			  <end name="end"/>
			</workflow-app>`)},
	})
	if err != nil {
		log.Fatal(err)
	}
	c, err := cluster.Load(cluster.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, a := range project.Apps[0].Plan(c, nil).Actions {
		fmt.Printf("%s holds %d MB in %s while its job needs an AM of %d MB in %s\n", a.Name,
			a.Launcher.AM.MemoryMB.Value, a.Launcher.Queue.Value, a.Child.AM.MemoryMB.Value, a.Child.Queue.Value)
	}
	for _, f := range project.Check(c, time.Now()).Findings {
		fmt.Printf("line %d: %s\n", f.Line, f.Message)
	}
	// Output:
	// orders holds 2048 MB in etl while its job needs an AM of 1536 MB in default
	// line 10: no node is named fial; did you mean fail? (E0708)
}

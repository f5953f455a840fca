package oozie_test

import (
	"fmt"
	"log"
	"time"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/oozie"
)

const nightly = `<workflow-app xmlns="uri:oozie:workflow:1.0" name="nightly">
  <global>
    <resource-manager>rm:8032</resource-manager><name-node>hdfs://nn</name-node>
    <launcher><queue>${queue}</queue></launcher>
  </global>
  <start to="load"/>
  <fork name="load"><path start="orders"/><path start="users"/></fork>
  <action name="orders">
    <sqoop xmlns="uri:oozie:sqoop-action:1.0"><command>import --table orders</command></sqoop>
    <ok to="loaded"/><error to="fail"/>
  </action>
  <action name="users">
    <shell xmlns="uri:oozie:shell-action:1.0"><exec>users.sh</exec></shell>
    <ok to="loaded"/><error to="fial"/>
  </action>
  <join name="loaded" to="end"/>
  <kill name="fail"><message>failed</message></kill>
  <end name="end"/>
</workflow-app>`

// open reads one definition from memory, for a cluster at Hadoop's defaults.
func open(definition string) (*oozie.Project, *cluster.Cluster) {
	project, err := oozie.Load([]string{"app.xml"}, oozie.Options{
		Properties: map[string]string{"queue": "etl"},
		Contents:   map[string][]byte{"app.xml": []byte(definition)},
	})
	if err != nil {
		log.Fatal(err)
	}
	c, err := cluster.Load(cluster.Options{})
	if err != nil {
		log.Fatal(err)
	}
	return project, c
}

func Example() {
	project, err := oozie.Load([]string{"nightly.xml"}, oozie.Options{
		Properties: map[string]string{"queue": "etl"},
		Contents:   map[string][]byte{"nightly.xml": []byte(nightly)},
	})
	if err != nil {
		log.Fatal(err)
	}
	c, err := cluster.Load(cluster.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, a := range project.Apps[0].Plan(c, nil).Actions {
		fmt.Printf("%s holds %d MB in %s; a job: %v\n", a.Name, a.Launcher.AM.MemoryMB.Value, a.Launcher.Queue.Value, a.Submits)
	}
	// Output:
	// orders holds 2048 MB in etl; a job: certain
	// users holds 2048 MB in etl; a job: maybe
}

func ExampleProject_Check() {
	project, c := open(nightly)
	for _, f := range project.Check(c, time.Now()).Findings {
		fmt.Printf("line %d: %s\n", f.Line, f.Message)
	}
	// Output:
	// line 14: no node is named fial; did you mean fail? (E0708)
}

// An overlay tries a change without editing the workflow.
func ExampleApp_Plan() {
	project, c := open(nightly)
	for _, overlay := range []map[string]string{nil, {"oozie.launcher.memory.mb": "512"}} {
		memory := project.Apps[0].Plan(c, overlay).Actions[0].Launcher.AM.MemoryMB
		fmt.Printf("%d MB, %v (%v)\n", memory.Value, memory.Certainty, memory.Origin)
	}
	// Output:
	// 2048 MB, known (Oozie 5.2 default)
	// 512 MB, known (proposed)
}

func ExampleGroup_Widest() {
	project, c := open(nightly)
	actions, mb := project.Apps[0].Plan(c, nil).Together.Widest(func(a *oozie.Action) int64 {
		return a.Launcher.AM.MemoryMB.Value
	})
	fmt.Printf("%d launchers ask for %d MB at once\n", len(actions), mb)
	// Output:
	// 2 launchers ask for 4096 MB at once
}

// Berlin's clocks go forward on 31 March 2030.
func ExampleSchedule_Times() {
	project, _ := open(`<coordinator-app xmlns="uri:oozie:coordinator:0.4" name="daily" frequency="${coord:days(1)}"
	    start="2030-03-30T05:00Z" end="2030-04-02T00:00Z" timezone="Europe/Berlin">
	  <action><workflow><app-path>/apps/nightly</app-path></workflow></action>
	</coordinator-app>`)
	s := project.Apps[0].Schedule
	for t := range s.Times(s.Start, s.End) {
		fmt.Println(t.Format(time.RFC3339))
	}
	// Output:
	// 2030-03-30T05:00:00Z
	// 2030-03-31T04:00:00Z
	// 2030-04-01T04:00:00Z
}

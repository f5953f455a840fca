package oozie_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/oozie"
)

// All files in these tests are made up.
type files = map[string]string

func write(tb testing.TB, tree files) string {
	tb.Helper()
	dir := tb.TempDir()
	for name, content := range tree {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

func load(tb testing.TB, paths ...string) *oozie.Project {
	tb.Helper()
	p, err := oozie.Load(paths, oozie.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

// on gives the clusters on which the facts were observed: Oozie 4 on Hadoop
// 2.7.2 and Oozie 5 on 2.10.2. With no version, nothing is known.
func on(tb testing.TB, version string, settings ...string) *cluster.Cluster {
	tb.Helper()
	var o cluster.Options
	if version != "" {
		var err error
		if o.Oozie, err = cluster.ParseOozie(version); err != nil {
			tb.Fatal(err)
		}
		o.Hadoop = map[int]cluster.Version{4: {Major: 2, Minor: 7, Patch: 2}, 5: {Major: 2, Minor: 10, Patch: 2}}[o.Oozie.Major]
	}
	for _, s := range settings {
		key, value, _ := strings.Cut(s, "=")
		o.Set = append(o.Set, cluster.Change{Key: key, Value: value})
	}
	c, err := cluster.Load(o)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func plan(tb testing.TB, c *cluster.Cluster, tree files) *oozie.Plan {
	tb.Helper()
	p := load(tb, write(tb, tree))
	if len(p.Apps) != 1 {
		tb.Fatalf("%d apps, want 1; findings: %v", len(p.Apps), p.Findings)
	}
	return p.Apps[0].Plan(c, nil)
}

// conf makes a <configuration> of key=value pairs.
func conf(pairs ...string) string {
	if len(pairs) == 0 {
		return ""
	}
	text := "<configuration>\n"
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		text += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>\n", key, value)
	}
	return text + "</configuration>"
}

// workflow starts at the node "a". global goes after the servers in <global>.
func workflow(global string, nodes ...string) string {
	return `<workflow-app xmlns="uri:oozie:workflow:0.5" name="test">
<global><job-tracker>rm:8032</job-tracker><name-node>hdfs://nn</name-node>` + global + `</global>
<start to="a"/>
` + strings.Join(nodes, "\n") + `
<kill name="fail"><message>failed</message></kill><end name="end"/></workflow-app>`
}

func action(name, body, ok, onError string) string {
	return fmt.Sprintf(`<action name=%q>%s<ok to=%q/><error to=%q/></action>`, name, body, ok, onError)
}

func single(global, body string) files {
	return files{"workflow.xml": workflow(global, action("a", body, "end", "fail"))}
}

func element(name, content string) string { return "<" + name + ">" + content + "</" + name + ">" }

const java = "<java><main-class>Main</main-class></java>"

func step(name, ok string) string { return action(name, java, ok, "fail") }

func fork(name, next string, paths ...string) string {
	return fmt.Sprintf(`<fork name=%q><path start="%s"/></fork><join name="%s-join" to=%q/>`, name, strings.Join(paths, `"/><path start="`), name, next)
}

func decision(name, predicate, yes, no string) string {
	return fmt.Sprintf(`<decision name=%q><switch><case to=%q>%s</case><default to=%q/></switch></decision>`, name, yes, predicate, no)
}

func call(path, rest string) string { return element("sub-workflow", element("app-path", path)+rest) }

func coordinator(attributes, controls, path, configuration string) string {
	return `<coordinator-app xmlns="uri:oozie:coordinator:0.4" name="coord" ` + attributes + `>` + element("controls", controls) +
		element("action", element("workflow", element("app-path", path)+configuration)) + `</coordinator-app>`
}

const daily = `frequency="${coord:days(1)}" start="2030-01-01T00:00Z" end="2031-01-01T00:00Z" timezone="UTC"`

func expect[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

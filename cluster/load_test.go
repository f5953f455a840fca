package cluster_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
)

const (
	minimum = "yarn.scheduler.minimum-allocation-mb"
	queues  = "yarn.scheduler.capacity.root.queues"
)

type files = map[string]string

func prop(key, value string) string {
	return fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", key, value)
}

func final(value, word string) string {
	return strings.Replace(prop(minimum, value), "</property>", "<final>"+word+"</final></property>", 1)
}

func conf(body ...string) string {
	return `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + "\n" + strings.Join(body, "\n") + "\n</configuration>\n"
}

func write(t *testing.T, all files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range all {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t *testing.T, hadoop string, paths ...string) *cluster.Cluster {
	t.Helper()
	o := cluster.Options{Paths: paths}
	var err error
	if hadoop != "" {
		if o.Hadoop, err = cluster.ParseHadoop(hadoop); err != nil {
			t.Fatal(err)
		}
	}
	c, err := cluster.Load(o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// shown is a value, with a question mark after it if it is not known.
func shown(c *cluster.Cluster, key string) string {
	s, _ := c.Get(key)
	if s.Unknown {
		return s.Value + "?"
	}
	return s.Value
}

// The expected values follow Configuration.java of 2.7.7 and 3.4.1.
func TestValuesAreHadoops(t *testing.T) {
	site := func(body ...string) files { return files{"yarn-site.xml": conf(body...)} }
	for _, tc := range []struct {
		name     string
		files    files
		key      string
		old, new string
	}{
		{"a default by version", site(), "yarn.scheduler.maximum-allocation-vcores", "32", "4"},
		{"a default with a reference", site(prop("yarn.resourcemanager.hostname", "rm")), "yarn.resourcemanager.webapp.address", "rm:8088", "rm:8088"},
		{"the last wins", site(prop(minimum, "1"), prop(minimum, "2")), minimum, "2", "2"},
		{"final", site(final("1", "true"), prop(minimum, "2")), minimum, "1", "1"},
		{"final is exact", site(final("1", "TRUE"), prop(minimum, "2")), minimum, "2", "2"},
		{"empty keeps the earlier", site(prop(minimum, "1"), prop(minimum, "")), minimum, "1", "1"},
		{"empty and final locks the default", site(final("", "true"), prop(minimum, "2")), minimum, "1024", "1024"},
		{"a blank is a value", site(prop(minimum, " ")), minimum, " ", " "},
		{"a name is trimmed", site(prop(" "+minimum+"\n", "1")), minimum, "1", "1"},
		{"first node or all text", site(prop(minimum, "1<![CDATA[2]]>")), minimum, "1", "12"},
		{"a comment splits nothing", site(prop(minimum, "1<!-- c -->2")), minimum, "12", "12"},
		{"attributes", site(`<property name="` + minimum + `" value="1"/>`), minimum, "1024", "1"},
		{"any child of the root", site("<prop><name>" + minimum + "</name><value>1</value></prop>"), minimum, "1", "1024"},
		{"any depth", site("<group>" + prop(minimum, "1") + "</group>"), minimum, "1024", "1"},
		{"a nested configuration", site(conf(prop(minimum, "1"))), minimum, "1", "1"},
		{"a reference to a later key", site(prop(minimum, "${a}${a}"), prop("a", "${b}"), prop("b", "7")), minimum, "77", "77"},
		{"the first unresolved ends it", site(prop(minimum, "${b}${no}${b}"), prop("b", "7")), minimum, "7${no}${b}?", "7${no}${b}?"},
		{"no reference has a space", site(prop("yarn.x", "${a b}")), "yarn.x", "${a b}", "${a b}"},
		{"the environment", site(prop(minimum, "${env.MB:-512}")), minimum, "${env.MB:-512}?", "512?"},
		{"a loop", site(prop(minimum, "${a}"), prop("a", "${a}")), minimum, "${a}?", "${a}?"},
		{"a deprecated key", files{"mapred-site.xml": conf(prop("mapreduce.job.queuename", "a"), prop("mapred.job.queue.name", "b"))}, "mapreduce.job.queuename", "b", "b"},
		{"read by the deprecated key", files{"mapred-site.xml": conf(prop("mapreduce.job.queuename", "a"))}, "mapred.job.queue.name", "a", "a"},
		{"the scheduler's file wins", files{"yarn-site.xml": conf(prop(queues, "a")), "capacity-scheduler.xml": conf(prop(queues, "b"))}, queues, "b", "b"},
		{"the server reads no mapred-site", files{"mapred-site.xml": conf(prop(minimum, "1"))}, minimum, "1024", "1024"},
		{"the server reads core-site", files{"core-site.xml": conf(prop(minimum, "1"))}, minimum, "1", "1"},
		{"mapred-default beats core-site", files{"core-site.xml": conf(prop("mapreduce.job.queuename", "a"))}, "mapreduce.job.queuename", "default", "default"},
		{"resource types", files{"resource-types.xml": conf(prop("yarn.resource-types", "gpu"))}, "yarn.resource-types", "", "gpu"},
		{"an include in its place", files{
			"yarn-site.xml": conf(prop(minimum, "1"), `<xi:include href="sub/a.xml"/>`),
			"sub/a.xml":     conf(`<xi:include href="b.xml"/>`), "sub/b.xml": conf(prop(minimum, "2")),
		}, minimum, "2", "2"},
		{"a fallback", site(`<xi:include href="no.xml"><xi:fallback>` + prop(minimum, "3") + `</xi:fallback></xi:include>`), minimum, "3", "3"},
		{"a Jinja value", site(prop(minimum, "{{ mb }}")), minimum, "{{ mb }}?", "{{ mb }}?"},
		{"a Jinja condition", site("{% if big %}", prop(minimum, "1"), "{% endif %}"), minimum, "1?", "1?"},
		{"after a Jinja condition", site("{% if big %}", prop("a", "1"), "{% endif %}", prop(minimum, "2")), minimum, "2", "2"},
		{"YARN's own braces", site(prop("yarn.application.classpath", "{{PWD}}/*")), "yarn.application.classpath", "{{PWD}}/*", "{{PWD}}/*"},
		{"an ERB file hides its keys", files{"yarn-site.xml.erb": conf("<% if x %>")}, minimum, "1024?", "1024?"},
		{"but not another file's", files{"yarn-site.xml": "<"}, "mapreduce.job.queuename", "default", "default"},
		{"an Ambari stack", site("<property><name>" + minimum + "</name><value>1</value><depends-on><property><name>x</name></property></depends-on></property>"), minimum, "1", "1"},
		{"Ambari's text", files{"queues.txt": "capacity-scheduler=null\r\n" + queues + "=a,b\r\nyarn.scheduler.capacity.root.acl_submit_applications= \r\n"}, "yarn.scheduler.capacity.root.acl_submit_applications", " ", " "},
		{"a blueprint", files{"b.json": `{"configurations": [{"yarn-site": {"properties": {"` + minimum + `": 512}}}, {"hive-site": {"` + minimum + `": "1"}}]}`}, minimum, "512", "512"},
	} {
		dir := write(t, tc.files)
		if got := shown(load(t, "2.7", dir), tc.key); got != tc.old {
			t.Errorf("%s: 2.7 gives %q, want %q", tc.name, got, tc.old)
		}
		if got := shown(load(t, "2.7", dir).WithVersions(cluster.Version{Major: 3, Minor: 4}, cluster.Version{}), tc.key); got != tc.new {
			t.Errorf("%s: 3.4 gives %q, want %q", tc.name, got, tc.new)
		}
	}
}

func TestPlacesSurviveEncodings(t *testing.T) {
	text := conf("<!-- 最小 -->", "<property><name>"+minimum+"</name>", "  <!--值--><value> 512</value></property>")
	gbk, _ := simplifiedchinese.GBK.NewEncoder().String(`<?xml version="1.0" encoding="GBK"?>` + text)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, data := range (files{"UTF-8": text, "BOM and CRLF": "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), "GBK": gbk, "UTF-16": utf16}) {
		dir := write(t, files{"yarn-site.xml": data})
		s, _ := load(t, "", dir).Get(minimum)
		if want := (finding.Origin{Source: finding.FromFile, File: filepath.Join(dir, "yarn-site.xml"), Line: 4, Column: 19}); s.Value != " 512" || s.Origin != want {
			t.Errorf("%s: %+v", name, s)
		}
	}
	for name, data := range (files{"a.json": "{\"yarn-site\":\n  {\"" + minimum + "\": \"1\"}}", "a.txt": "# mine\n" + strings.Repeat(" ", 7) + minimum + "=1"}) {
		if s, _ := load(t, "", filepath.Join(write(t, files{name: data}), name)).Get(minimum); s.Origin.Line != 2 || s.Origin.Column != 45 {
			t.Errorf("%s: %+v", name, s.Origin)
		}
	}
}

func TestProblemsNameTheCause(t *testing.T) {
	outside := filepath.Join(write(t, files{"secret.xml": conf(prop(minimum, "666"))}), "secret.xml")
	include := func(href string) string { return conf(`<xi:include href="` + href + `"/>`) }
	bomb := files{"yarn-site.xml": include("1.xml"), "30.xml": conf()}
	for i := 1; i < 30; i++ {
		bomb[fmt.Sprint(i, ".xml")] = conf(strings.Repeat(fmt.Sprintf(`<xi:include href="%d.xml"/>`, i+1), 10))
	}
	for _, tc := range []struct {
		files        files
		hadoop, want string
	}{
		{files{"yarn-site.xml": conf("<property>")}, "", "error malformed-file: </configuration> comes while <property>"},
		{files{"yarn-site.xml": conf("<!-- \xd6\xd0 -->")}, "", "error malformed-file: byte 0xD6 is not UTF-8"},
		{files{"yarn-site.xml": conf("<%= x %>")}, "", "warning unrendered-template: this is an unrendered ERB"},
		{files{"yarn-site.xml": include("http://config.invalid/a.xml")}, "", "opens no URL"},
		{files{"yarn-site.xml": include(filepath.ToSlash(outside))}, "", "outside the folders"},
		{files{"yarn-site.xml": include("../" + filepath.Base(filepath.Dir(outside)) + "/secret.xml")}, "", "outside the folders"},
		{files{"yarn-site.xml": include("no.xml")}, "", "error malformed-file: the include \"no.xml\" names no file"},
		{files{"yarn-site.xml": include("a.xml"), "a.xml": include("yarn-site.xml")}, "", "error malformed-file: the includes go round in a circle"},
		{files{"yarn-site.xml": include("a.xml"), "a.xml": conf()}, "2.7", "error malformed-file: before Hadoop 2.9"},
		{bomb, "", "past yarndoc's limit"},
		{files{"fair-scheduler.xml": "<!DOCTYPE allocations><allocations/>"}, "3.4", "refuses a file with a DOCTYPE"},
		{files{"README": ""}, "", "warning unread-configuration: this folder holds no"},
		{files{"a.xml": "<allocations/>", "b.xml": "<allocations/>"}, "", "info unread-configuration: 2 files here"},
	} {
		c := load(t, tc.hadoop, write(t, tc.files))
		if p := c.Problems(); len(p) != 1 || !strings.Contains(fmt.Sprintf("%s %s: %s", p[0].Severity, p[0].Rule, p[0].Message), tc.want) {
			t.Errorf("want %q, got %+v", tc.want, p)
		}
		if s, _ := c.Get(minimum); s.Value == "666" {
			t.Errorf("%s: read a file outside the tree", tc.want)
		}
	}
}

func TestLinksStayInsideTheRoots(t *testing.T) {
	top := write(t, files{"common/site.xml": conf(prop(minimum, "1")), "prod/core-site.xml": conf()})
	prod := filepath.Join(top, "prod")
	if err := os.Symlink("../common/site.xml", filepath.Join(prod, "yarn-site.xml")); err != nil {
		t.Skip(err)
	}
	if c := load(t, "", prod); shown(c, minimum) != "1024?" || len(c.Problems()) != 1 {
		t.Errorf("followed a link out of the folder: %v", c.Problems())
	}
	if c, err := cluster.Load(cluster.Options{Paths: []string{prod}, Roots: []string{top}}); err != nil || shown(c, minimum) != "1" {
		t.Errorf("did not follow a link inside a root: %v", err)
	}
}

func TestOrderOfPaths(t *testing.T) {
	a := write(t, files{"yarn-site.xml": conf(prop(queues, "site")), "capacity-scheduler.xml": conf(prop(queues, "own"))})
	b := write(t, files{"yarn-site.xml": conf(prop(queues, "later"))})
	if got := shown(load(t, "", a, b), queues); got != "later" {
		t.Errorf("a later folder lost to %q", got)
	}
	if got := shown(load(t, "", filepath.Join(a, "capacity-scheduler.xml"), filepath.Join(a, "yarn-site.xml")), queues); got != "own" {
		t.Errorf("files of one folder left Hadoop's order: %q", got)
	}
	c, err := cluster.Load(cluster.Options{Paths: []string{a}, Contents: map[string][]byte{filepath.Join(a, "capacity-scheduler.xml"): []byte(conf(prop(queues, "edited")))}})
	if err != nil || shown(c, queues) != "edited" {
		t.Errorf("the contents did not stand in: %v", err)
	}
	if _, err := cluster.Load(cluster.Options{Paths: []string{filepath.Join(a, "absent")}}); err == nil {
		t.Error("a missing path loads")
	}
}

func TestChanges(t *testing.T) {
	c := load(t, "", write(t, files{"yarn-site.xml": conf(final("1", "true"))}))
	server := finding.Origin{Source: finding.FromServer, Note: "rm"}
	next := c.With(cluster.Change{Key: minimum, Value: "2"}, cluster.Change{Key: "fair.root.a.weight", Value: "3", Origin: server})
	if shown(c, minimum) != "1" || shown(next, minimum) != "2" || shown(next.With(cluster.Change{Key: minimum}), minimum) != "1024" {
		t.Error("a change must beat final, leave the original alone, and be able to remove")
	}
	if e := next.Allocations().Children[0].Children[0]; e.Name != "weight" || e.Raw != "3" || e.Origin != server {
		t.Errorf("%+v", e)
	}
}

func TestAllocationFile(t *testing.T) {
	dir := write(t, files{
		"yarn-site.xml":      conf(prop("yarn.scheduler.fair.allocation.file", "/etc/hadoop/conf/pools.xml")),
		"fair-scheduler.xml": "<allocations/>",
		"pools.xml":          "<allocations>\n<queue name='a'><aclSubmitApps> ops</aclSubmitApps></queue></allocations>",
	})
	if e := load(t, "", dir).Allocations().Children[0].Children[0]; e.Raw != " ops" || e.Text != "ops" || e.Origin.Line != 2 {
		t.Errorf("%+v", e)
	}
	if s := load(t, "", filepath.Join(dir, "pools.xml")).Scheduler(); s.Kind != cluster.Fair || s.Origin.Source != finding.Assumed {
		t.Errorf("an allocation file alone gives %+v", s)
	}
}

func TestOozieFiles(t *testing.T) {
	c := load(t, "", write(t, files{
		"oozie-site.xml":          conf(prop("oozie.launcher.default.memory.mb", "512")),
		"action-conf/default.xml": conf(prop("a", "default"), prop("b", "default"), prop("c", "default")),
		"action-conf/hive/x.xml":  conf(prop("a", "folder"), prop("b", "folder")),
		"action-conf/hive.xml":    conf(prop("a", "file")),
	}))
	var got []string
	for _, s := range c.OozieActionConf("hive") {
		got = append(got, s.Value)
	}
	if s, _ := c.OozieSite("oozie.launcher.default.memory.mb"); s.Value != "512" || !slices.Equal(got, []string{"file", "folder", "default"}) {
		t.Errorf("%q, %q", s.Value, got)
	}
}

func TestDetection(t *testing.T) {
	for _, tc := range []struct{ value, want string }{
		{"/opt/hadoop-2.7.3/share/*", "2.7.3 true 5.2.1 false"},
		{"/opt/hadoop-2.7.3/a,/opt/oozie-4.3.1/b", "2.7.3 true 4.3.1 true"},
		{"/usr/hdp/2.6.5.0-292/hadoop/*", "2.7.3 false 4.2.0 true"},
		{"/opt/cloudera/parcels/CDH-5.16.2-1/lib", "2.6.0 false 4.1.0 true"},
		{"/usr/lib/hadoop-lzo-0.6.0/*", "3.5.0 false 5.2.1 false"},
	} {
		c := load(t, "", write(t, files{"yarn-site.xml": conf(prop("yarn.application.classpath", tc.value))}))
		if got := fmt.Sprint(c.Hadoop().Version, c.Hadoop().Known, c.Oozie().Version, c.Oozie().Known); got != tc.want {
			t.Errorf("%s: %s, want %s", tc.value, got, tc.want)
		}
	}
	c := load(t, "", write(t, files{"yarn-site.xml": conf(prop("a", "/hadoop-2.7.3/a"), prop("b", "/hadoop-3.1.3/b"))}))
	if c.Hadoop().Known {
		t.Error("two versions that disagree settle the version")
	}
}

func TestKindOf(t *testing.T) {
	for name, tc := range map[string]struct {
		text string
		want cluster.FileKind
	}{
		"yarn-site.xml":        {"anything", cluster.YarnSite},
		"oozie-site.xml.j2":    {"", cluster.OozieSiteFile},
		"prod-mapred-site.xml": {conf(), cluster.MapredSite},
		"pools.xml":            {"<!-- x --><allocations/>", cluster.FairFile},
		"queues.xml":           {conf(prop(queues, "a")), cluster.CapacityFile},
		"scheduler.properties": {queues + "=a\n", cluster.CapacityFile},
		"emr.json":             {`[{"Classification": "yarn-site"}]`, cluster.MixedFile},
		"config-default.xml":   {conf(prop(minimum, "1")), ""},
		"hive-site.xml":        {conf(prop("mapreduce.job.queuename", "a")), ""},
		"job.properties":       {"nameNode=x\nqueue=y\n", ""},
	} {
		if got, ok := cluster.KindOf(filepath.Join(write(t, files{name: tc.text}), name)); got != tc.want || ok != (got != "") {
			t.Errorf("%s: %q, want %q", name, got, tc.want)
		}
	}
}

func TestNodes(t *testing.T) {
	const memory = "yarn.nodemanager.resource.memory-mb"
	if size, at := load(t, "", write(t, files{"yarn-site.xml": conf(prop(memory, "4096"))})).NodeSize(); size.MemoryMB != 4096 || at.Line != 2 {
		t.Errorf("%v from %v", size, at)
	}
	detected := conf(prop(memory, "-1"), prop("yarn.nodemanager.resource.detect-hardware-capabilities", "true"))
	if _, at := load(t, "", write(t, files{"yarn-site.xml": detected})).NodeSize(); at.Source != finding.Assumed {
		t.Errorf("a size that nodes detect comes from %v", at)
	}
	if g, err := cluster.ParseNodes("3x1.5g:4"); err != nil || g.Count != 3 || g.Size != (cluster.Resource{MemoryMB: 1536, VCores: 4}) {
		t.Errorf("%v, %v", g, err)
	}
	for _, bad := range []string{"", "0", "3x", "3x8q", "3x8g:0", "999999999"} {
		if _, err := cluster.ParseNodes(bad); err == nil {
			t.Errorf("%q is taken as nodes", bad)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(conf(final("${a}", "true"), `<xi:include href="yarn-site.xml"/>`, "{% if a %}"))
	f.Add("<allocations><queue name='a'> <![CDATA[x]]><weight>{{ w }}</weight></queue></allocations>")
	f.Add(`[{"type": "yarn-site", "properties": {"yarn.a": [1, {"b.c": null}]}}]`)
	f.Add(queues + " = a\n#\n")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := cluster.Load(cluster.Options{Files: map[string][]byte{"yarn-site.xml": []byte(text), "fair-scheduler.xml": []byte(text), "any": []byte(text)}})
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range []*cluster.Cluster{c, c.WithVersions(cluster.Version{Major: 2, Minor: 7}, cluster.Version{})} {
			for _, key := range c.Keys("") {
				if s, ok := c.Get(key); ok && s.Origin.Line < 1 {
					t.Errorf("%s has no place", key)
				}
			}
		}
	})
}

package lint_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/filetree"
	"github.com/yarndoc/yarndoc/internal/input/forms"
	"github.com/yarndoc/yarndoc/internal/testkit/testenv"
	"github.com/yarndoc/yarndoc/lint"
)

// These files are made up. In each, a minimum allocation of MIN stands against a maximum of 8192.
var boundsInForms = map[string]files{
	"underscored variables": {"hadoop.env": "YARN_CONF_DIR=/etc\nYARN_CONF_yarn_scheduler_minimum___allocation___mb=MIN\nexport YARN_CONF_yarn_scheduler_maximum___allocation___mb=\"8192\" # MB\n"},
	"Apache's variables":    {"config": "YARN-SITE.XML_yarn.scheduler.minimum-allocation-mb=MIN\r\nYARN-SITE.XML_yarn.scheduler.maximum-allocation-mb=8192\r\n"},
	"Compose over its file": {
		"hadoop.env": "YARN_CONF_yarn_scheduler_minimum___allocation___mb=99999\nYARN_CONF_yarn_scheduler_maximum___allocation___mb=8192\n",
		"compose.yaml": `services:
  namenode: {image: hadoop, env_file: hadoop.env}
  resourcemanager:
    image: hadoop
    env_file: [./hadoop.env]
    environment:
      - YARN_CONF_yarn_scheduler_minimum___allocation___mb=MIN
`},
	"a pod's variables": {"pod.yaml": `env:
  - {name: YARN_CONF_yarn_scheduler_maximum___allocation___mb, value: "8192"}
  - {name: YARN_CONF_yarn_scheduler_minimum___allocation___mb, value: "MIN"}
`},
	"ConfigMap": {"all.yaml": `kind: Service
---
kind: ConfigMap
data:
  yarn-site.xml: |

    <configuration>
      <property><name>yarn.scheduler.maximum-allocation-mb</name><value>8192</value></property>
      <property><name>yarn.scheduler.minimum-allocation-mb</name><value>MIN</value></property>
    </configuration>
`},
	"Helm's template": {"templates/map.yaml": `metadata:
  name: {{ include "name" . }}
  labels:
{{ include "labels" . | indent 4 }}
data:
  yarn-site.xml: |
    <configuration>
      <property><name>yarn.nodemanager.resource.memory-mb</name><value>{{ .Values.mb }}</value></property>
      <property><name>yarn.scheduler.maximum-allocation-mb</name><value>8192</value></property>
      <property><name>yarn.scheduler.minimum-allocation-mb</name><value>MIN</value></property>
    </configuration>
`},
	"dictionary": {"values.yml": `base: &base
  yarn.scheduler.maximum-allocation-mb: 8192
yarnSite:
  <<: *base
  yarn.scheduler.minimum-allocation-mb: MIN
`},
	"EMR in JSON": {"emr.json": `[{"Classification": "yarn-site", "Properties": {
	"yarn.scheduler.maximum-allocation-mb": "8192",
	"yarn.scheduler.minimum-allocation-mb": "MIN"}}]`},
	"CloudFormation": {"stack.yaml": `Resources:
  Cluster:
    Properties:
      Configurations:
        - Classification: yarn-site
          ConfigurationProperties:
            yarn.nodemanager.resource.memory-mb: !Ref Memory
            yarn.scheduler.maximum-allocation-mb: "8192"
            yarn.scheduler.minimum-allocation-mb: "MIN"
`},
	"Terraform's here-document": {"main.tf": `resource "aws_emr_cluster" "c" {
  configurations_json = <<-EOF
    [{"Classification": "yarn-site", "Properties": {
      "yarn.nodemanager.resource.memory-mb": "${var.mb["big"]}",
      "yarn.scheduler.maximum-allocation-mb": "8192",
      "yarn.scheduler.minimum-allocation-mb": "MIN"}}]
  EOF
}
`},
	"Terraform's jsonencode": {"main.tf": `resource "aws_emr_cluster" "c" {
  configurations_json = jsonencode([{Classification = "yarn-site", Properties = {
    "yarn.nodemanager.resource.memory-mb"  = var.mb
    "yarn.scheduler.maximum-allocation-mb" = 8192
    "yarn.scheduler.minimum-allocation-mb" = "MIN"
  }}])
}
`},
	"Dataproc's file": {"cluster.properties": "yarn:yarn.scheduler.maximum-allocation-mb=8192\nyarn:yarn.scheduler.minimum-allocation-mb=MIN\n"},
	"Dataproc's flag": {"create.sh": `gcloud dataproc clusters create c \
  --properties="^#^yarn:yarn.nodemanager.resource.memory-mb=$MB#yarn:yarn.scheduler.maximum-allocation-mb=8192#\
yarn:yarn.scheduler.minimum-allocation-mb=MIN"
`},
	"Dataproc in a variable": {"create.sh": `export PROPERTIES="yarn:yarn.scheduler.maximum-allocation-mb=8192,\
yarn:yarn.scheduler.minimum-allocation-mb=MIN"
`},
	"Dataproc in Terraform 0.11": {"main.tf": `resource "google_dataproc_cluster" "c" {
  override_properties {
    "yarn:yarn.scheduler.maximum-allocation-mb" = "8192"
    "yarn:yarn.scheduler.minimum-allocation-mb" = "MIN"
  }
}
`},
	"Terraform's merge and condition": {"main.tf": `configurations_json = var.on ? jsonencode([{Classification = "yarn-site", Properties = merge(var.base,
  {"yarn.scheduler.maximum-allocation-mb" = 8192},
  {"yarn.scheduler.minimum-allocation-mb" = "MIN"})}]) : null
`},
	"EMR's flag": {"create.sh": `id=$(aws emr create-cluster --configurations '[{"Classification":"yarn-site","Properties":{
"yarn.nodemanager.resource.memory-mb":"'$MB'","yarn.scheduler.maximum-allocation-mb":"8192","yarn.scheduler.minimum-allocation-mb":"MIN"}}]')
`},
	"EMR's flag in double quotes": {"create.sh": `aws emr create-cluster --configurations="[{\"Classification\":\"yarn-site\",\"Properties\":{\
\"yarn.scheduler.maximum-allocation-mb\":\"8192\",\"yarn.scheduler.minimum-allocation-mb\":\"MIN\"}}]"
`},
	"EMR in a here-document": {"create.sh": `cat >emr.json <<EOF
[{"Classification": "yarn-site", "Properties": {
  "yarn.nodemanager.resource.memory-mb": $MB,
  "yarn.scheduler.maximum-allocation-mb": "8192",
  "yarn.scheduler.minimum-allocation-mb": "MIN"}}]
EOF
`},
	"a blueprint's template": {"blueprint.j2": `{"configurations": [{"yarn-site": {
{# The nodes' size #}
{% if big %}
  "yarn.nodemanager.resource.memory-mb": "big",
{% else %}
  "yarn.nodemanager.resource.memory-mb": {{ mb }},
{% endif %}
  "yarn.scheduler.maximum-allocation-mb": "8192",
  "yarn.scheduler.minimum-allocation-mb": "MIN"
}}]}
`},
	"Cloudera Manager": {"export.json": `{"services": [{"serviceType": "YARN", "roleConfigGroups": [{"configs": [
 {"name": "yarn_scheduler_maximum_allocation_mb", "value": "8192"},
 {"name": "yarn_scheduler_minimum_allocation_mb", "value": "MIN"}]}]}]}`},
}

// withMinimum writes a form's files, and returns the place of the minimum.
func withMinimum(t *testing.T, form files, value string) (at string) {
	t.Helper()
	filled := files{}
	for name, text := range form {
		if before, _, found := strings.Cut(text, "MIN"); found {
			at = fmt.Sprintf("%s:%d:%d", name, 1+strings.Count(before, "\n"), len(before)-strings.LastIndex(before, "\n"))
		}
		filled[name] = strings.Replace(text, "MIN", value, 1)
	}
	in(t, filled)
	return at
}

func TestEachFormIsCheckedAndFixedWhereItIsWritten(t *testing.T) {
	for name, form := range boundsInForms {
		t.Run(name, func(t *testing.T) {
			withMinimum(t, form, "16384")
			only(t, run(t, "--hadoop 3.3"), "invalid-allocation-bounds", finding.Error)

			withMinimum(t, form, "1024")
			if r := run(t, "--hadoop 3.3"); !r.Passes() || r.Fails(finding.Warning) {
				t.Errorf("sound settings do not pass quietly:\n%s", show(r))
			}

			at := withMinimum(t, form, "1g")
			f := only(t, run(t, "--hadoop 3.3"), "invalid-value", finding.Error)
			if got := fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column); got != at {
				t.Errorf("the finding is at %s, and the value at %s", got, at)
			}
			repair, err := lint.Fix(t.Context(), with(t, "--hadoop 3.3"))
			if err != nil || len(repair.Changes) != 1 || string(repair.Changes[0].New) != strings.Replace(form[f.File], "MIN", "1024", 1) {
				t.Errorf("want only 1g written as 1024, got %q, %v", repair.Changes, err)
			}
		})
	}
}

func TestWhatAVendorMaySetIsUnknown(t *testing.T) {
	in(t, files{"emr.json": `[{"Classification": "yarn-site", "Properties": {"yarn.scheduler.minimum-allocation-mb": "16384"}},
{"Classification": "capacity-scheduler", "Properties": {"` + capacity + `root.queues": "default,a", "` + capacity + `root.a.capacity": "30"}}]`})
	if r := run(t, "--hadoop 3.3"); !r.Passes() {
		t.Errorf("EMR gives a maximum, and the default queue's share:\n%s", show(r))
	}
}

func TestAPieceOfTheQueuesIsNotSummed(t *testing.T) {
	const root = capacity + "root."
	const property = "capacity-scheduler:" + root
	for name, piece := range map[string]files{
		"shares over another file's list": {"prod.yaml": "site:\n  " + root + "default.capacity: 70\n  " + root + "a.capacity: 30\n"},
		"a list over another's shares":    {"prod.yaml": "site:\n  " + root + "queues: a,b\n  " + root + "b.capacity: 10\n"},
		"a variable that grows":           {"a.sh": "P=" + property + "queues=a\nP=$P," + property + "a.capacity=100\n"},
		"a flag with a variable":          {"a.sh": "gcloud dataproc clusters create c --properties " + property + "queues=a,$MORE\n"},
		"merged maps":                     {"a.tf": `p = merge({"` + property + `queues" = "a"}, {"` + property + `a.capacity" = 100})`},
		"a map merged with a variable":    {"a.tf": `p = merge({"` + property + `queues" = "a"}, var.shares)`},
		"YAML's grouped digits":           {"a.yml": "site:\n  yarn.scheduler.maximum-allocation-mb: 8_192\n"},
	} {
		in(t, piece)
		if r := run(t, "--hadoop 3.3"); r.Files != 1 || r.Fails(finding.Warning) {
			t.Errorf("%s:\n%s", name, show(r))
		}
	}
	in(t, files{"a.sh": "gcloud dataproc clusters create c --properties " + property + "queues=a\n"})
	only(t, run(t, "--hadoop 3.3"), "capacity-sum", finding.Error)
}

func TestAVendorsFormGivesSparksDefaults(t *testing.T) {
	for name, text := range map[string]string{
		"emr.json": `[{"Classification": "yarn-site", "Properties": {"yarn.scheduler.maximum-allocation-mb": "8192"}},
{"Classification": "spark-defaults", "Properties": {"spark.executor.memory": "SIZE"}}]`,
		"create.sh": "gcloud dataproc clusters create c --properties yarn:yarn.scheduler.maximum-allocation-mb=8192,spark:spark.executor.memory=SIZE\n",
	} {
		for size, fails := range map[string]bool{"4g": false, "${size}": false, "4.5g": true, "40g": true} {
			in(t, files{name: strings.Replace(text, "SIZE", size, 1)})
			if r := run(t, "--hadoop 3.3"); r.Fails(finding.Warning) != fails {
				t.Errorf("%s with %s:\n%s", name, size, show(r))
			}
		}
	}
}

func TestAConfigMapMayBeJSON(t *testing.T) {
	in(t, files{"map.json": fmt.Sprintf(`{"kind": "ConfigMap", "data": {"yarn-site.xml": %q}}`, site("yarn.scheduler.maximum-allocation-mb=8g"))})
	only(t, run(t, "--hadoop 3.3"), "invalid-value", finding.Error)
}

// Cloudera Manager's stock rules are these, which Hadoop refuses from 3.3.
func TestClouderasExportNamesItsRelease(t *testing.T) {
	service := exported(item("yarn_fs_scheduled_allocations", `{"queues": [{"name": "root", "queues": [{"name": "default"}, {"name": "users", "type": "parent"}]}],
"queuePlacementRules": [{"name": "specified"}, {"name": "nestedUserQueue", "rules": [{"name": "default", "queue": "users"}]}, {"name": "default"}]}`))["export.json"]
	for _, release := range []string{`"version": "CDH5"`, `"cdhVersion": "6.3.2"`} {
		in(t, files{"export.json": "{" + release + "," + service[1:]})
		if r := run(t, ""); r.Fails(finding.Warning) || !strings.Contains(r.Clusters[0].Hadoop.Why, "CDH") {
			t.Errorf("%s gives %v:\n%s", release, r.Clusters[0].Hadoop, show(r))
		}
	}
}

func TestInventoriesShareAFinding(t *testing.T) {
	in(t, files{
		"roles/yarn/tasks/main.yml": "[]",
		"roles/yarn/templates/yarn-site.xml.j2": site("yarn.nodemanager.local-dirs=/opt/hadoop-{{ release }}/local", "yarn.nodemanager.log-dirs={{ logs }}",
			"yarn.resourcemanager.hostname={{ ansible_fqdn }}", "yarn.nodemanager.linux-container-executor.group=hadoop",
			"yarn.nodemanager.resource-plugins=yarn.io/gpu"),
		"inventories/a/hosts": "[masters]\nrm.invalid release=2.7.2 logs=/logs\n",
		"inventories/b/hosts": "[masters]\nrm.invalid release=2.8.5\n",
	})
	r := run(t, "")
	only(t, r, "unrendered-template", finding.Info)
	mentions(t, only(t, r, "unknown-property", finding.Warning), "resource-plugins")
	if r := run(t, "--hadoop 3.3"); r.Fails(finding.Warning) {
		t.Errorf("the guide to secure mode asks for the executor's group:\n%s", show(r))
	}
}

func TestAppsAreCheckedOnAVendorsCluster(t *testing.T) {
	in(t, files{
		"emr.json": `[{"Classification": "capacity-scheduler", "Properties": {"` + capacity + `root.queues": "etl", "` + capacity + `root.etl.capacity": "100"}},
{"Classification": "yarn-site", "Properties": {"yarn.resourcemanager.am.max-attempts": "3"}}]`,
		"app/workflow.xml": workflow("a", action("a", shell("oozie.launcher.queue=etl", "oozie.launcher.memory.mb=12288"), "end")),
	})
	if r := run(t, "--hadoop 3.3 --oozie 5.2"); !r.Passes() {
		t.Errorf("an error rests on Hadoop's maximum of 8192 MB:\n%s", show(r))
	}
	write(t, files{"app/workflow.xml": workflow("a", action("a", shell("oozie.launcher.queue=adhoc"), "end"))})
	if r := run(t, "--hadoop 3.3 --oozie 5.2"); !r.Fails(finding.Error) {
		t.Errorf("the queue is not there:\n%s", show(r))
	}
}

const emrQueues = `[{"Classification": "capacity-scheduler", "Properties": {"` + capacity + `root.queues": "default", "` + capacity + `root.default.capacity": "100"}}]`

func TestNoVerdictRestsOnAVendorsUnseenDefaults(t *testing.T) {
	const flags = "--hadoop 3.3 --oozie 5.2 --nodes 4x8g:8"
	// Hadoop lets AMs have a tenth of a queue, which holds this launcher alone; and rounds 512 MB up to 1024.
	app := workflow("a", action("a", `<spark xmlns="uri:oozie:spark-action:1.0"><resource-manager>rm</resource-manager><name-node>nn</name-node>`+
		`<master>yarn</master><mode>cluster</mode><name>a</name><jar>a.jar</jar>`+
		`<spark-opts>--driver-memory 2g</spark-opts></spark>`, "end"))
	in(t, files{"emr.json": emrQueues, "app/workflow.xml": app})
	r := run(t, flags)
	if r.Fails(finding.Error) {
		t.Errorf("an error rests on Hadoop's AM percent:\n%s", show(r))
	}
	only(t, r, "launcher-deadlock", finding.Warning)
	gap := only(t, r, "not-modelled", finding.Info)
	mentions(t, gap, "maximum-am-resource-percent", "--set")
	if gap.Gap != finding.GapMayHide {
		t.Errorf("the gap is %q, which allows an all-clear", gap.Gap)
	}

	write(t, files{"app/workflow.xml": workflow("a", action("a", shell("oozie.launcher.memory.mb=512"), "end"))})
	if r := run(t, "--hadoop 3.3 --oozie 5.2"); !r.Passes() || r.Fails(finding.Warning) {
		t.Errorf("EMR's minimum allocation is not known:\n%s", show(r))
	}
}

func TestAbsentKeysAreUnknownOverAVendor(t *testing.T) {
	c, err := cluster.Load(cluster.Options{Files: map[string][]byte{"emr.json": []byte(emrQueues)}})
	if err != nil {
		t.Fatal(err)
	}
	for key, unknown := range map[string]bool{
		"yarn.scheduler.minimum-allocation-mb": true, "yarn.node-labels.enabled": true,
		capacity + "maximum-am-resource-percent": true, capacity + "root.default.user-limit-factor": true,
		capacity + "root.default.capacity": false, capacity + "root.own.user-limit-factor": false,
	} {
		s, _ := c.Get(key)
		if assumed, _ := c.AssumingDefaults().Get(key); s.Unknown != unknown || assumed.Unknown {
			t.Errorf("%s: unknown is %v, and %v on Hadoop's defaults", key, s.Unknown, assumed.Unknown)
		}
	}
}

// exported is a made-up export of Cloudera Manager, with the service's items and each group's.
func exported(service string, groups ...[2]string) files {
	var all []string
	for _, g := range groups {
		all = append(all, fmt.Sprintf(`{"roleType": %q, "config": {"items": [%s]}}`, g[0], g[1]))
	}
	return files{"export.json": fmt.Sprintf(`{"services": [{"name": "yarn", "type": "YARN", "config": {"items": [%s]}, "roleConfigGroups": [%s]}]}`,
		service, strings.Join(all, ",\n"))}
}

func item(name, value string) string { return fmt.Sprintf(`{"name": %q, "value": %q}`, name, value) }

func TestClouderasPoolsAreTheFairSchedulersQueues(t *testing.T) {
	pools := func(share string) string {
		return item("yarn_fs_scheduled_allocations", `{"defaultQueueSchedulingPolicy": "drf", "queueMaxAppsDefault": null, "users": [],
"queuePlacementRules": [{"create": false, "name": "specified", "queue": null, "rules": null}, {"name": "reject"}],
"queues": [{"name": "root", "aclSubmitApps": "*", "queues": [{"name": "etl", "queues": [], "schedulablePropertiesList": [
{"scheduleName": "default", "weight": 1.0, "maxAMShare": `+share+`, "maxResources": {"memory": 40960, "vcores": 20}}]}]}]}`)
	}
	inQueue := func(queue string) files {
		return files{"app/workflow.xml": workflow("a", action("a", shell("oozie.launcher.queue="+queue), "end"))}
	}
	for queue, refused := range map[string]bool{"root.etl": false, "root.adhoc": true} {
		in(t, exported(pools("0.5")).and(inQueue(queue)))
		if r := run(t, "--hadoop 3.3 --oozie 5.2"); r.Fails(finding.Warning) != refused || r.Clusters[0].Scheduler.Value != "fair" {
			t.Errorf("%s:\n%s", queue, show(r))
		}
	}
	in(t, exported(pools(`"half"`)))
	mentions(t, only(t, run(t, "--hadoop 3.3"), "invalid-value", finding.Error), "maxAMShare")
}

func TestClouderasSettingsAreLayered(t *testing.T) {
	const memory = "yarn.nodemanager.resource.memory-mb"
	valve := func(name, value string) string { return item(name, properties(memory+"="+value)) }
	named := func(value string) string { return item("yarn_nodemanager_resource_memory_mb", value) }
	nodes := func(items ...string) [2]string { return [2]string{"NODEMANAGER", strings.Join(items, ",")} }
	for want, export := range map[string]files{
		"1": exported("", nodes(named("1")), [2]string{"RESOURCEMANAGER", valve("resourcemanager_config_safety_valve", "9")}),
		"2": exported(valve("yarn_service_config_safety_valve", "2"), nodes(named("9"))),
		"3": exported(valve("yarn_service_config_safety_valve", "9"), nodes(valve("nodemanager_config_safety_valve", "3"), named("9"))),
		"":  exported("", nodes(named("4")), nodes()),
	} {
		c, err := cluster.Load(cluster.Options{Files: map[string][]byte{"export.json": []byte(export["export.json"])}})
		if err != nil {
			t.Fatal(err)
		}
		if s, _ := c.Get(memory); s.Unknown != (want == "") || !s.Unknown && s.Value != want {
			t.Errorf("want %q, got %+v", want, s)
		}
	}
}

func TestAListThatGcloudWouldSplitIsUnknown(t *testing.T) {
	in(t, files{"create.sh": "gcloud dataproc clusters create c --properties capacity-scheduler:" + capacity + "root.queues=a,b," +
		"capacity-scheduler:" + capacity + "root.a.capacity=70\n"})
	if r := run(t, "--hadoop 3.3"); r.Fails(finding.Error) {
		t.Errorf("a is not the only queue:\n%s", show(r))
	}
}

// TestLiveHook runs the hook as it is published, but on the binary that is built already.
func TestLiveHook(t *testing.T) {
	if os.Getenv("YARNDOC_LIVE") == "" {
		t.Skip("run by make hook-live")
	}
	root := testenv.Root(t)
	hooks, err := os.ReadFile(filepath.Join(root, ".pre-commit-hooks.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	config := "repos:\n- repo: local\n  hooks:\n  " + strings.ReplaceAll(strings.Replace(string(hooks), "golang", "system", 1), "\n", "\n  ")
	t.Setenv("PATH", filepath.Join(root, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("PRE_COMMIT_HOME", t.TempDir())
	all := maps.Clone(boundsInForms)
	all["Ansible's group_vars"] = yarnRole.and(files{"group_vars/all": "least: MIN\n"})
	all["Ansible's inventory"] = yarnRole.and(files{"production": "[masters]\nrm.invalid least=MIN\n"})
	for name, form := range all {
		t.Run(name, func(t *testing.T) {
			for value, want := range map[string]string{"1024": "Passed", "1g": "[invalid-value]"} {
				changed, _, _ := strings.Cut(withMinimum(t, form, value), ":")
				write(t, files{".pre-commit-config.yaml": config})
				out, err := exec.CommandContext(t.Context(), "sh", "-c", `git init -q && git add -A && pre-commit run --files "$0"`, changed).CombinedOutput()
				if !strings.Contains(string(out), want) || (err == nil) != (want == "Passed") {
					t.Errorf("with %s in %s: %v\n%s", value, changed, err, out)
				}
			}
		})
	}
}

func TestEachClusterOfAFileIsChecked(t *testing.T) {
	queues := func(name, share string) string {
		return fmt.Sprintf("%s:\n  %[3]sroot.queues: a,b\n  %[3]sroot.a.capacity: 70\n  %[3]sroot.b.capacity: %[2]s\n", name, share, capacity)
	}
	in(t, files{"queues.yml": queues("test", "30") + queues("live", "70")})
	if f := only(t, run(t, "--hadoop 3.3"), "capacity-sum", finding.Error); f.Line < 5 {
		t.Errorf("the finding is on line %d, in the sound cluster", f.Line)
	}
}

func TestUnrelatedFilesAreSilent(t *testing.T) {
	in(t, files{
		"conf/capacity-scheduler.xml": oneQueue(),
		"conf/broken.yaml":            "a: [\nyarn: install",
		"package.json":                `{"packageManager": "yarn@4",`,
		".env":                        "YARN_CONF_DIR=/etc\nYARN_CACHE_FOLDER",
		"compose.yml":                 "services: {web: {image: web, env_file: .env}}",
		"client.yml":                  "hadoop:\n  yarn.resourcemanager.address: rm:8032\n",
		"help.yml":                    "yarn.scheduler.minimum-allocation-mb: The least that a container gets\n",
	})
	if r := run(t, "--hadoop 3.3"); len(r.Findings) > 0 || r.Files != 1 {
		t.Errorf("%d files were checked:\n%s", r.Files, show(r))
	}
}

func TestMalformedFormGetsItsLineAndCause(t *testing.T) {
	const key = "yarn.scheduler.minimum-allocation-mb"
	for _, c := range []struct{ name, text, cause string }{
		{"a.yml", "site:\n\u00a0\u00a0" + key + ": 1\n", "no-break space"},
		{"a.yml", "site:\n  " + key + ":\u00a01\n  b: 2\n", "no-break space"},
		{"a.yml", "site:\n\t" + key + ": 1\n", "tabs"},
		{"a.yml", "yarn-site.xml: |\n  <configuration><a></configuration>\n", "<a>"},
		{"a.json", "[{\"Classification\": \"yarn-site\",\n}]", "not JSON"},
		{"a.tf", "a = {Classification = \"yarn-site\"}\nb c\n", "not valid Terraform"},
		{"a.env", "A=1\nYARN_CONF_yarn_acl_enable true\n", "name=value"},
	} {
		in(t, files{c.name: c.text})
		f := only(t, run(t, ""), "malformed-file", finding.Error)
		if f.Line != 2 || !strings.Contains(f.Message, c.cause) {
			t.Errorf("%q: got line %d: %s", c.text, f.Line, f.Message)
		}
	}
}

func TestAnyTemplatesMarkIsAPlaceholder(t *testing.T) {
	for _, mark := range []string{"[% MAX %]", "((max))", "#{max}", "%{max}", "%(max)s", "__MAX__", "$MAX", "$(max)", "%MAX%", "@@max@@", "[[ .Max ]]", "{max}"} {
		in(t, files{"yarn-site.xml": site("yarn.scheduler.maximum-allocation-mb=" + mark)})
		r := run(t, "")
		if only(t, r, "unrendered-template", finding.Info); !r.Passes() {
			t.Errorf("%s fails:\n%s", mark, show(r))
		}
	}
}

func FuzzForms(f *testing.F) {
	for _, form := range boundsInForms {
		for name, text := range form {
			f.Add(name, text)
		}
	}
	pools := `{"queues": [{"name": "root", "queues": [{"name": "a", "schedulablePropertiesList": [{"weight": 2, "maxResources": {"memory": 9}}]}]}]}`
	for name, text := range exported(item("yarn_fs_scheduled_allocations", pools), [2]string{"NODEMANAGER", item("nodemanager_config_safety_valve", "<property/>")}) {
		f.Add(name, text)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		configs, err := forms.Read(name, []byte(text), filetree.Reader{})
		if err != nil && len(configs) > 0 {
			t.Errorf("it is both read and refused: %v", err)
		}
		for _, c := range configs {
			for _, part := range c.Parts {
				for _, d := range part.Definitions {
					if d.Origin.Line < 1 && d.KeyOrigin.Line < 1 {
						t.Errorf("%s has no place", d.Key)
					}
				}
			}
		}
	})
}

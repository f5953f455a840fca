package forms

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/releases"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// clouderaKeys has Hadoop's keys by Cloudera Manager's names for them, most of
// which are a present or former key with underscores for its dots and hyphens.
var clouderaKeys = sync.OnceValue(func() map[string]string {
	keys := map[string]string{
		"resourcemanager_fair_scheduler_assign_multiple":       "yarn.scheduler.fair.assignmultiple",
		"resourcemanager_fair_scheduler_preemption":            "yarn.scheduler.fair.preemption",
		"resourcemanager_fair_scheduler_size_based_weight":     "yarn.scheduler.fair.sizebasedweight",
		"resourcemanager_fair_scheduler_user_as_default_queue": "yarn.scheduler.fair.user-as-default-queue",
		"yarn_resourcemanager_am_max_retries":                  "yarn.resourcemanager.am.max-attempts",
	}
	underscored := strings.NewReplacer(".", "_", "-", "_")
	for _, key := range hadoopconf.AllNames() {
		// The Manager adds the host to an address, and the heap to a JVM's options.
		if !strings.HasSuffix(key, "address") && !strings.HasSuffix(key, "opts") {
			keys[underscored.Replace(key)] = hadoopconf.Release(releases.Newest).Canonical(key)
		}
	}
	return keys
})

// safetyValves hold <property> elements that are added to the end of a file.
var safetyValves = map[string]string{
	"yarn_core_site_safety_valve":          "core-site",
	"yarn_service_config_safety_valve":     "yarn-site",
	"resourcemanager_config_safety_valve":  "yarn-site",
	"nodemanager_config_safety_valve":      "yarn-site",
	"yarn_service_mapred_safety_valve":     "mapred-site",
	"mapreduce_client_config_safety_valve": "mapred-site",
}

// cloudera reads each YARN service of a deployment or a cluster template that
// Cloudera Manager exported.
func cloudera(d document) (configs []Config) {
	walk(d.root, "", func(v source.Value, _ string) bool {
		if v.Get("serviceType").Text != "YARN" && v.Get("type").Text != "YARN" {
			return true
		}
		configs = append(configs, clouderaService(v))
		return false
	})
	if len(configs) > 0 {
		stack := clouderaRelease(d.root)
		for i := range configs {
			configs[i].Stack = stack
		}
	}
	return configs
}

var (
	clouderaLine    = lazyregexp.New(`^CDH([567])$`)
	clouderaVersion = lazyregexp.New(`^([567])\.\d+`)
)

// clouderaRelease finds the line of CDH that an export's clusters run, if they agree.
func clouderaRelease(root source.Value) (stack hadoopconf.Definition) {
	lines := map[string]bool{}
	walk(root, "", func(v source.Value, _ string) bool {
		m := clouderaLine.FindStringSubmatch(v.Text)
		if v.Name == "cdhVersion" || v.Name == "fullVersion" {
			m = clouderaVersion.FindStringSubmatch(v.Text)
		}
		if m != nil {
			lines[m[1]] = true
			stack = hadoopconf.Definition{Value: "CDH-" + m[1] + ".0", Origin: v.At}
		}
		return true
	})
	if len(lines) > 1 {
		return hadoopconf.Definition{}
	}
	return stack
}

// A scope is what the service, a group of its roles or one role sets.
type scope struct {
	roleType string
	oneRole  bool
	// named are the Manager's own settings, which the valves beat.
	named, valves []placed
	byKey         map[string]*ofKey
}

// ofKey are a scope's settings of one key.
type ofKey struct{ named, valves []placed }

func (s *scope) index() {
	s.byKey = map[string]*ofKey{}
	for i, p := range slices.Concat(s.named, s.valves) {
		of := cmp.Or(s.byKey[p.Key], &ofKey{})
		if i < len(s.named) {
			of.named = append(of.named, p)
		} else {
			of.valves = append(of.valves, p)
		}
		s.byKey[p.Key] = of
	}
}

// inForce is the setting that a scope's roles get, from the scope or the whole service.
func (s *scope) inForce(key string, whole *scope) (placed, bool) {
	own, shared := cmp.Or(s.byKey[key], &ofKey{}), cmp.Or(whole.byKey[key], &ofKey{})
	for _, layer := range [][]placed{own.valves, shared.valves, own.named, shared.named} {
		for _, p := range slices.Backward(layer) {
			if s.decides(p) {
				return p, true
			}
		}
	}
	return placed{}, false
}

// kindsOf groups the scopes that get the same where they set nothing.
func kindsOf(scopes []scope) [][]*scope {
	type kind struct {
		roleType string
		oneRole  bool
	}
	alike := map[kind][]*scope{}
	for i, s := range scopes {
		alike[kind{s.roleType, s.oneRole}] = append(alike[kind{s.roleType, s.oneRole}], &scopes[i])
	}
	return slices.Collect(maps.Values(alike))
}

// placed is a setting with the file that gets it.
type placed struct {
	hadoopconf.Definition
	fileType string
}

// decides reports whether a scope's roles are those whose reading of a setting counts.
func (s *scope) decides(p placed) bool {
	reader := "RESOURCEMANAGER"
	if p.fileType == "mapred-site" {
		reader = "GATEWAY"
	} else if strings.HasPrefix(p.Key, "yarn.nodemanager.") {
		reader = "NODEMANAGER"
	}
	return s.roleType == reader || s.roleType == ""
}

// service gathers one YARN service.
type service struct {
	Config
	// schedulers has the items that hold a scheduler's whole file, by name.
	schedulers map[string]source.Value
}

const (
	capacityItem = "resourcemanager_capacity_scheduler_configuration"
	fairItem     = "resourcemanager_fair_scheduler_configuration"
	poolsItem    = "yarn_fs_scheduled_allocations"
)

func clouderaService(v source.Value) Config {
	name := cmp.Or(v.Get("name").Text, v.Get("refName").Text)
	s := service{Config{Name: name, Open: true, Whole: true, varying: map[string]hadoopconf.Definition{}}, map[string]source.Value{}}
	scopes := s.scopesOf(v, scope{})
	whole := scopes[0]
	for _, p := range slices.Concat(whole.named, whole.valves) {
		s.define(p.fileType, p.Definition)
	}
	// setters has the scopes that set each key. Thousands of roles may, or none.
	last, setters := map[string]placed{}, map[string][]*scope{}
	for i := range scopes {
		own := &scopes[i]
		own.index()
		for _, p := range slices.Concat(own.named, own.valves) {
			setters[p.Key] = append(setters[p.Key], own)
			if own.decides(p) {
				last[p.Key], _ = own.inForce(p.Key, &scopes[0])
			}
		}
	}
	kinds := kindsOf(scopes)
	for _, key := range slices.Sorted(maps.Keys(last)) {
		p := last[key]
		differs := func(own *scope) bool {
			other, isSet := own.inForce(key, &scopes[0])
			// A role that does not override a setting has its group's.
			return own.roleType != "" && own.decides(p) && (isSet || !own.oneRole) && other.Value != p.Value
		}
		inherits := func(kind []*scope) bool {
			i := slices.IndexFunc(kind, func(own *scope) bool { return own.byKey[key] == nil })
			return i >= 0 && differs(kind[i])
		}
		if slices.ContainsFunc(setters[key], differs) || slices.ContainsFunc(kinds, inherits) {
			p.Unknown = true
			s.varying[key] = p.Definition
		}
		s.define(p.fileType, p.Definition)
	}
	s.noteVarying()
	s.addSchedulers(last[hadoopconf.SchedulerClassKey].Value)
	return s.Config
}

// scopesOf reads a scope, and lists it before those inside it.
func (s *service) scopesOf(v source.Value, own scope) []scope {
	var inner []scope
	walk(list(v.Members...), "", func(m source.Value, _ string) bool {
		item, isSetting := namedValue(m)
		switch {
		case isSetting:
			s.addItem(&own, item)
		case m.Name == "roles":
			for _, role := range m.Members {
				inner = append(inner, s.scopesOf(role, scope{roleType: role.Get("type").Text, oneRole: true})...)
			}
		case m.Name == "roleConfigGroups", m.Name == "roleTypeConfigs":
			for _, group := range m.Members {
				inner = append(inner, s.scopesOf(group, scope{roleType: group.Get("roleType").Text})...)
			}
		default:
			return true
		}
		return false
	})
	return append([]scope{own}, inner...)
}

func (s *service) addItem(to *scope, v source.Value) {
	key := clouderaKeys()[v.Name]
	holdsXML := safetyValves[v.Name] != "" || slices.Contains([]string{capacityItem, fairItem, poolsItem}, v.Name)
	switch {
	case strings.HasSuffix(key, ".memory.mb") && v.Text == "0":
		// The task's size then follows from its heap.
	case key != "":
		to.named = append(to.named, placed{definition(key, v), typeOfKey(key)})
	case !holdsXML:
	case v.Shape == source.Computed:
		s.Problems = append(s.Problems, finding.New(source.RuleUnrendered, finding.Info, v.At, "%s comes from a variable, so it was not checked", v.Name))
	case strings.TrimSpace(v.Text) == "":
	case safetyValves[v.Name] != "":
		to.valves = append(to.valves, s.readValve(v)...)
	default:
		s.schedulers[v.Name] = v
	}
}

// addSchedulers adds the schedulers' files. The Manager keeps those of both,
// and writes out only the one that is in use.
func (s *service) addSchedulers(class string) {
	if v, given := s.schedulers[capacityItem]; given && !strings.HasSuffix(class, "FairScheduler") {
		s.embed("capacity-scheduler", v.File())
	}
	xml, hasXML := s.schedulers[fairItem]
	pools, hasPools := s.schedulers[poolsItem]
	switch {
	case strings.HasSuffix(class, "CapacityScheduler"):
	case hasXML:
		s.embed("fair-scheduler", xml.File())
	case hasPools:
		s.addPools(pools)
	}
}

func typeOfKey(key string) string {
	switch {
	case strings.HasPrefix(key, "mapred"), strings.HasPrefix(key, "yarn.app."):
		return "mapred-site"
	case strings.HasPrefix(key, "yarn."):
		return "yarn-site"
	}
	return "core-site"
}

func (s *service) readValve(v source.Value) (settings []placed) {
	var b source.Builder
	b.AddAt("<configuration>"+v.Text+"</configuration>", v.At)
	f := b.File(v.At.File)
	doc, err := source.Parse(f)
	if err != nil {
		s.Problems = append(s.Problems, problemsOf(f, err)...)
		return nil
	}
	content := hadoopconf.Release(releases.Newest).ReadXML(doc, NoIncludes)
	s.Problems = append(append(s.Problems, content.Problems...), content.Slips...)
	for _, d := range content.Definitions {
		settings = append(settings, placed{d, safetyValves[v.Name]})
	}
	return settings
}

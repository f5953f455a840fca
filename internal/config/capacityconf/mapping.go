package capacityconf

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// action is what a rule does when it matches, or when its queue does not exist.
type action uint8

const (
	skip action = iota
	place
	placeDefault
	reject
	setDefault
)

// mapping is one rule that chooses a queue.
type mapping struct {
	// kind is "user", "group" or "application"; an empty source matches all.
	kind, source     string
	action, fallback action
	// target is a path whose parts may be variables.
	target string
	create bool
	origin finding.Origin
}

// subject is whom a mapping is for. It is zero for those that are for all.
type subject struct{ kind, source string }

func (l *loader) addMapping(m mapping) {
	var who subject
	if m.source != "" || m.kind == "group" {
		who = subject{m.kind, m.source}
	}
	if l.mappingsFor == nil {
		l.mappingsFor = map[subject][]int{}
	}
	l.mappings, l.mappingsFor[who] = append(l.mappings, m), append(l.mappingsFor[who], len(l.mappings))
}

func (l *loader) readMappings() {
	l.override = need(l, settings.MappingsOverride.Read(l.r))
	format := need(l, settings.MappingFormat.Read(l.r))
	switch format.V {
	case "legacy":
		l.readLegacy(settings.QueueMappings, 3)
		l.readLegacy(settings.AppNameMappings, 2)
	case "json":
		l.readJSON()
	default:
		l.invalid(format, "is neither legacy nor json")
	}
	if len(l.unknown) > 0 {
		return
	}
	d := l.Directory()
	for _, m := range l.mappings {
		if why := d.unreachable(m); why != "" {
			l.refuse(rules.QueueMapping, m.origin, "a queue mapping leads to %q, but %s", m.target, why)
		} else if q := d.Find(m.target); q != nil && m.action == place && settings.Reservable.Of(q.Path).Read(l.r).V {
			l.refuse(rules.QueueMapping, m.origin, "a queue mapping leads to %q, which as a reservable queue is no leaf", m.target)
		}
	}
}

func (l *loader) readLegacy(s *settings.Setting[[]string], fields int) {
	list := need(l, s.Read(l.r))
	for _, item := range list.V {
		parts := slices.DeleteFunc(strings.Split(item, ":"), func(s string) bool { return hadoopconf.Trim(s) == "" })
		if item == "" {
			continue
		}
		m := mapping{kind: "application", action: place, fallback: placeDefault, create: true, origin: list.Origin}
		if fields == 3 && len(parts) == 3 {
			m.kind = map[string]string{"u": "user", "g": "group"}[hadoopconf.Trim(parts[0])]
		}
		if len(parts) != fields || m.kind == "" {
			if !list.Unknown {
				l.refuse(rules.QueueMapping, list.Origin, "the queue mapping %q is not of the form %s", item,
					map[int]string{2: "NAME:QUEUE", 3: "u:USER:QUEUE or g:GROUP:QUEUE"}[fields])
			}
			continue
		}
		m.source, m.target = hadoopconf.Trim(parts[fields-2]), hadoopconf.Trim(parts[fields-1])
		if m.source == "%"+m.kind && m.kind != "group" {
			m.source = ""
		}
		l.addMapping(m)
	}
}

// jsonRule is one rule of mapping-rule-json.
type jsonRule struct {
	Type, Matches, Policy, FallbackResult string
	ParentQueue, CustomPlacement, Value   string
	Create                                *bool
}

// policyTargets gives the path that a policy appends to the rule's parent queue.
var policyTargets = map[string]string{
	"user": "%user", "primaryGroup": "%primary_group", "secondaryGroup": "%secondary_group",
	"primaryGroupUser": "%primary_group.%user", "secondaryGroupUser": "%secondary_group.%user",
	"applicationName": "%application",
}

func (l *loader) readJSON() {
	text := need(l, settings.MappingJSON.Read(l.r))
	if file := settings.MappingJSONFile.Read(l.r); text.V == "" {
		if file.V != "" {
			// The file is on the ResourceManager's host.
			l.unknown = append(l.unknown, file)
		}
		return
	}
	var all struct{ Rules []jsonRule }
	if err := json.NewDecoder(strings.NewReader(text.V)).Decode(&all); err != nil {
		l.refuse(rules.QueueMapping.About(text.Key), text.Origin, "%s is not a list of rules in JSON (%v)", text.Key, err)
		return
	}
	for i, rule := range all.Rules {
		m, why := rule.mapping()
		if why != "" {
			l.refuse(rules.QueueMapping, text.Origin, "rule %d of %s %s", i+1, text.Key, why)
			continue
		}
		m.origin = text.Origin
		l.addMapping(m)
	}
}

func (r jsonRule) mapping() (m mapping, why string) {
	fallback, known := map[string]action{"": skip, "skip": skip, "reject": reject, "placeDefault": placeDefault}[r.FallbackResult]
	m = mapping{kind: r.Type, source: r.Matches, action: place, fallback: fallback, create: r.Create == nil || *r.Create}
	switch {
	case !known:
		return m, fmt.Sprintf("has the unknown fallbackResult %q", r.FallbackResult)
	case r.Type != "user" && r.Type != "group" && r.Type != "application":
		return m, fmt.Sprintf("has the type %q, not user, group or application", r.Type)
	case r.Matches == "", r.Matches == "*" && r.Type == "group":
		return m, fmt.Sprintf("cannot match %q", r.Matches)
	case r.Matches == "*" && r.Type == "user":
		m.source = ""
	}
	switch r.Policy {
	case "reject":
		m.action = reject
	case "defaultQueue":
		m.target, m.create = "%default", false
	case "specified":
		m.target = "%specified"
	case "custom":
		m.target = r.CustomPlacement
	case "setDefaultQueue":
		m.action, m.target = setDefault, r.Value
	default:
		m.target = policyTargets[r.Policy]
		if m.target == "" {
			return m, fmt.Sprintf("has the unknown policy %q", r.Policy)
		}
		if r.ParentQueue != "" {
			m.target = r.ParentQueue + "." + m.target
		}
	}
	if m.target == "" && m.action != reject {
		return m, "names no queue"
	}
	return m, ""
}

var variables = []string{"%user", "%primary_group", "%secondary_group", "%application", "%specified", "%default"}

// unreachable says why Hadoop refuses a mapping at start, or nothing.
func (d *Directory) unreachable(m mapping) string {
	if m.action != place {
		return ""
	}
	known := variables[:[...]int{2, 2, 3, len(variables)}[d.profile.mappings]]
	parts := strings.Split(m.target, ".")
	variable := slices.IndexFunc(parts, func(part string) bool { return slices.Contains(known, part) })
	parent, leaf := splitPath(m.target)
	name := m.target
	switch d.profile.mappings {
	case mappingRules:
		return d.unreachableByRule(parts, variable)
	case parentNames:
		name = leaf
	case leafNames:
		if parent != "" {
			return d.missing(name)
		}
	case queuePaths:
	}
	switch q, above := d.Find(name), d.Find(parent); {
	case q != nil && q.Leaf, parent == "" && variable == 0:
	case q != nil, parent == "":
		return d.missing(name)
	case d.profile.mappings == queuePaths && (parent == "%primary_group" || parent == "%secondary_group"):
	case above == nil && len(d.all(parent)) > 0:
		return d.missing(parent)
	case above == nil || above.Creates.V != Managed:
		return fmt.Sprintf("%q is not a queue with %s", parent, settings.Managed.Name)
	}
	return ""
}

func (d *Directory) unreachableByRule(parts []string, variable int) string {
	if variable < 0 {
		if _, ok := d.resolve(strings.Join(parts, "."), true); !ok {
			return d.missing(strings.Join(parts, "."))
		}
		return ""
	}
	if variable == 0 {
		return ""
	}
	fixed := d.rooted(strings.Join(parts[:variable], "."))
	above, _ := splitPath(fixed)
	if q := d.Find(fixed); q != nil && q.Leaf {
		return q.Path + " is a leaf, which can have no queues under it"
	} else if p := d.Find(above); q == nil && (p == nil || p.Creates.V == NoCreation) {
		return d.missing(fixed)
	}
	return ""
}

func splitPath(path string) (parent, name string) {
	return words.BeforeLastDot(path), words.AfterLastDot(path)
}

// GroupMapping returns the origin of a mapping that depends on a user's
// groups, if there is one.
func (c *Config) GroupMapping() (finding.Origin, bool) {
	for _, m := range c.mappings {
		if m.kind == "group" || strings.Contains(m.target, "_group") {
			return m.origin, true
		}
	}
	return finding.Origin{}, false
}

// MappingsOverride reports whether a mapping beats the queue that an application names.
func (c *Config) MappingsOverride() bool { return c.override.V }

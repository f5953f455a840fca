package tocapacity

import (
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/internal/config/capacityconf"
	"github.com/yarndoc/yarndoc/internal/config/fairconf"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

const (
	// escapedDot is how Fair spells a dot of a user's or a group's name in a queue's.
	escapedDot = "_dot_"
	anyUser    = "u:%user:"
)

// unescaped is the user or group after whom the queue with this path is named.
func unescaped(path string) string {
	return strings.ReplaceAll(words.AfterLastDot(path), escapedDot, ".")
}

// queueMappings writes Fair's placement rules as the mappings of releases before
// 3.4. The first that matches decides even if its queue is missing, so a rule that
// looks for an existing queue becomes a mapping for each.
func (c *Conversion) queueMappings(placed []fairPlacement) []cluster.Change {
	var general []string
	for i := range c.fair.Rules {
		general = append(general, c.mappingsOf(&c.fair.Rules[i])...)
	}
	if last := slices.IndexFunc(general, func(m string) bool { return strings.HasPrefix(m, anyUser) }); last >= 0 {
		general = general[:last+1]
	}
	c.placing = c.mappingSettings(general)
	return c.mappingSettings(append(c.pins(placed), general...))
}

func (c *Conversion) mappingSettings(mappings []string) []cluster.Change {
	if len(mappings) == 0 {
		return nil
	}
	changes := []cluster.Change{settings.QueueMappings.To(strings.Join(mappings, ","))}
	if !c.heedsRequests() {
		changes = append(changes, settings.MappingsOverride.To("true"))
	}
	return changes
}

// heedsRequests reports whether any rule looks at the queue that a job names.
func (c *Conversion) heedsRequests() bool {
	return slices.ContainsFunc(c.fair.Rules, func(r fairconf.Rule) bool {
		return r.Name == fairconf.Specified || r.Parent != nil && r.Parent.Name == fairconf.Specified
	})
}

func (c *Conversion) mappingsOf(r *fairconf.Rule) []string {
	switch {
	case r.Name == fairconf.Default:
		if q := c.byFairPath[r.Queue]; q != nil && q.fair.Leaf {
			return []string{anyUser + c.spelling(q.path)}
		}
		return nil
	case r.Name == fairconf.Specified, r.Parent != nil && r.Parent.Name == fairconf.Specified:
		return nil
	case r.Name == fairconf.PrimaryGroup && r.Create && r.Parent == nil && c.profile.paths:
		// Without such a queue, these releases go on to the default one.
		return []string{anyUser + "%primary_group"}
	}
	kind := "u:"
	if r.Name == fairconf.PrimaryGroup || r.Name == fairconf.SecondaryGroup {
		kind = "g:"
	}
	var mappings []string
	for _, parent := range c.parentsOf(r) {
		if parent.creates == capacityconf.Managed && mapsEachUser(r) {
			who := anyUser
			if r.Parent.ByGroup() {
				who = "g:" + listable(unescaped(parent.fair.Path)) + ":"
			}
			mappings = append(mappings, who+c.spelling(parent.path)+".%user")
		}
		for _, q := range leaves(parent.children) {
			if q.fair.Path != defaultPath {
				mappings = append(mappings, kind+listable(unescaped(q.fair.Path))+":"+c.spelling(q.path))
			}
		}
	}
	if q := c.byFairPath[defaultPath]; c.takesEveryone(r) && q != nil && q.fair.Leaf {
		mappings = append(mappings, anyUser+c.spelling(q.path))
	}
	return mappings
}

// takesEveryone reports whether a rule finds or makes a queue for any user.
func (c *Conversion) takesEveryone(r *fairconf.Rule) bool {
	if r.Parent == nil {
		return createsLeaves(r)
	}
	return createsParents(r) || createsLeaves(r) && r.Parent.Name == fairconf.Default && len(c.parentsOf(r)) > 0
}

// pins are mappings for the known users whom the general ones send elsewhere.
func (c *Conversion) pins(placed []fairPlacement) []string {
	config := capacityconf.Load(c.Cluster(c.Settings(nil)))
	var pins []string
	pinned := map[string]bool{}
	for _, p := range placed {
		mapped := p.Queue == defaultName || !c.heedsRequests()
		if p.leaf == nil || !mapped || listable(p.User) != p.User {
			continue
		}
		path, queues := c.Path(p.leaf.Path), directoryOf(config)
		target := c.spelling(path)
		if !c.Declares(path) {
			target = c.spelling(words.BeforeLastDot(path)) + "." + words.AfterLastDot(path)
		}
		pin := "u:" + p.User + ":" + target
		if landing(&queues, p.Submission) != path && !pinned[pin] {
			pins, pinned[pin] = append(pins, pin), true
		}
	}
	return pins
}

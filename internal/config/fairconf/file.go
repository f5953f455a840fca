package fairconf

import (
	"errors"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// maxQueues is the most that are read.
const maxQueues = 20_000

// declaration is what the file says of one queue: only Set values count.
type declaration struct {
	Queue
	parent bool
}

func usual[T any](l *loader, e settings.Element, v T) Value[T] {
	return Value[T]{V: v, Key: e.Key(), Origin: l.unset}
}

func (l *loader) setDefaults() {
	l.anyUser = usual[int64](l, settings.UserMaxAppsDefault, Unlimited)
	l.defaults = Queue{
		Origin:             l.unset,
		Weight:             Value[float32]{V: settings.UsualWeight, Origin: l.unset},
		Policy:             usual(l, settings.PolicyDefault, Fair),
		Min:                Value[cluster.Resource]{Origin: l.unset},
		Max:                usual(l, settings.MaxResourcesDefault, Amount{Fixed: unlimited, Rest: Unlimited}),
		MaxContainer:       Value[cluster.Resource]{V: unlimited, Origin: l.unset},
		MaxApps:            usual[int64](l, settings.MaxAppsDefault, Unlimited),
		AMShare:            usual[float32](l, settings.MaxAMShareDefault, settings.UsualAMShare),
		MinShareTimeout:    usual[int64](l, settings.MinShareTimeoutDefault, Unlimited),
		FairShareTimeout:   usual[int64](l, settings.FairShareTimeoutDefault, Unlimited),
		FairShareThreshold: usual[float32](l, settings.FairShareThresholdDefault, settings.UsualFairShareThreshold),
		Preemptable:        Value[bool]{V: true, Origin: l.unset},
	}
}

func (l *loader) readFile() {
	c := l.reader.Cluster()
	l.unset = finding.Origin{Source: finding.FromDefault, Note: "Hadoop default"}
	if !c.Has(cluster.FairFile) && (l.AllocationFile.Set || l.AllocationFile.Unknown) {
		l.unset = finding.Origin{Source: finding.Assumed, Note: "Hadoop default; the allocation file was not given"}
		l.findings = append(l.findings, rules.NotModelled.New(l.AllocationFile.Origin,
			"the allocation file %q is not among the files given, so Hadoop's defaults are assumed for every queue", l.AllocationFile.V))
	}
	l.setDefaults()
	var policy *cluster.Element
	switch file := c.Allocations(); {
	case file == nil && c.Has(cluster.FairFile):
		files := c.Files()
		at := slices.IndexFunc(files, func(f cluster.File) bool { return f.Kind == cluster.FairFile })
		l.unknown(finding.Origin{Source: finding.FromFile, File: files[at].Path}, "the allocation file cannot be read, so the queues are not known")
	case file == nil:
	case file.Name != "allocations":
		l.refuse(file.Origin, "the root element is <%s>, not <allocations>", file.Name)
	default:
		policy = l.readTop(file)
	}
	l.readRules(policy)
}

// readTop reads the children of <allocations> and returns the placement policy.
func (l *loader) readTop(file *cluster.Element) (policy *cluster.Element) {
	if file.Unknown {
		l.unknown(file.Origin, "the allocation file is a template, so the queues are not known")
	}
	var queues []*cluster.Element
	d := &l.defaults
	var oldTimeout Value[int64]
	for _, e := range file.Children {
		switch name := e.Name; {
		case name == "queue" || name == "pool":
			queues = append(queues, e)
		case l.is(e, settings.PlacementPolicy):
			policy = e
		case name == "user":
			l.readUser(e)
		case l.is(e, settings.UserMaxAppsDefault):
			read(l, &l.anyUser, "", e, parseCount)
		case l.is(e, settings.MaxAppsDefault):
			read(l, &d.MaxApps, "", e, parseCount)
		case l.is(e, settings.MaxAMShareDefault):
			read(l, &d.AMShare, "", e, parseAMShare)
		case l.is(e, settings.MaxResourcesDefault):
			read(l, &d.Max, "", e, l.parseMax)
		case l.is(e, settings.MinShareTimeoutDefault):
			read(l, &d.MinShareTimeout, "", e, parseTimeout)
		case l.is(e, settings.FairShareTimeoutDefault):
			read(l, &d.FairShareTimeout, "", e, parseTimeout)
		case l.is(e, settings.FairShareTimeout):
			read(l, &oldTimeout, "", e, parseTimeout)
		case l.is(e, settings.FairShareThresholdDefault):
			read(l, &d.FairShareThreshold, "", e, parseThreshold)
		case l.is(e, settings.PolicyDefault):
			l.readPolicy(&d.Policy, "", e)
			if strings.EqualFold(e.Text, string(FIFO)) && l.profile.noDefaultFIFO {
				l.refuse(e.Origin, "<%s> is fifo, which only a leaf may be", name)
			}
		case l.is(e, settings.ReservationPlanner), l.is(e, settings.ReservationAgent), l.is(e, settings.ReservationPolicy):
		default:
			l.ignore(e.Origin, "this version of Hadoop ignores <%s> in <allocations>", name)
		}
	}
	if oldTimeout.Set && !d.FairShareTimeout.Set {
		d.FairShareTimeout = oldTimeout
	}
	for _, e := range queues {
		if !strings.EqualFold(e.Attrs["name"], "root") {
			l.readQueue("root.", e)
			continue
		}
		if len(queues) > 1 {
			l.refuse(e.Origin, "other queues stand beside the queue root instead of inside it")
		}
		if name := e.Attrs["name"]; name != "root" {
			l.ignore(e.Origin, `Hadoop makes these queues under root.%s and gives them none of their settings, as the top queue is not spelt "root"`, name)
		}
		l.readQueue("", e)
	}
	return policy
}

func (l *loader) readUser(user *cluster.Element) {
	name := user.Attrs["name"]
	for _, e := range user.Children {
		if !l.is(e, settings.MaxRunningApps) {
			l.ignore(e.Origin, "Hadoop ignores <%s> in <user>, which takes only <maxRunningApps>", e.Name)
			continue
		}
		limit := l.anyUser
		read(l, &limit, "user."+name+".", e, parseCount)
		l.userApps[name] = limit
	}
}

func (l *loader) readQueue(within string, queue *cluster.Element) {
	name := queue.Attrs["name"]
	if l.profile.noEmptyNames {
		name = strings.TrimSpace(name)
	}
	switch {
	case len(l.order) > maxQueues:
		return
	case len(l.order) == maxQueues:
		l.Unknown = true
		l.findings = append(l.findings, rules.UnreadConfiguration.New(queue.Origin,
			"there are more queues than yarndoc's limit of %d, so they are not known", maxQueues).As(finding.GapDecisive))
	case queue.Unknown:
		l.unknown(queue.Origin, "this queue is part of a template, so the queues are not known")
	case strings.Contains(name, ".") && l.profile.noDottedNames:
		l.refuse(queue.Origin, "the queue name %q has a dot in it", name)
		return
	case name == "" && l.profile.noEmptyNames:
		l.refuse(queue.Origin, "a queue has no name")
		return
	}
	path := within + name
	d := l.declared[path]
	if d == nil {
		d = &declaration{Queue: Queue{Origin: queue.Origin}}
		l.declared[path] = d
		l.order = append(l.order, path)
	}
	nested := false
	for _, e := range queue.Children {
		if e.Name == "queue" || e.Name == "pool" {
			nested = true
			l.readQueue(path+".", e)
		} else {
			l.readField(&d.Queue, path+".", e)
		}
	}
	typed := queue.Attrs["type"] == "parent"
	d.parent = d.parent || nested || typed
	switch {
	case !nested && !typed:
	case l.profile.noTypedParentWithChildren && typed && nested:
		l.refuse(queue.Origin, `%s has both type="parent" and queues inside it, which Hadoop accepts only from 2.9`, path)
	case d.Reservable.Set && (typed || !l.profile.noTypedParentWithChildren):
		l.refuse(d.Reservable.Origin, "%s is a parent and has <reservation>, which only a leaf may have", path)
	case d.AMShare.Set && l.profile.noParentAMShare:
		l.refuse(d.AMShare.Origin, "%s is a parent and has <maxAMShare>, which only a leaf may have", path)
	case d.AMShare.Set:
		l.ignore(d.AMShare.Origin, "<maxAMShare> does nothing on the parent %s, as its queues do not inherit it", path)
	}
}

func (l *loader) readField(q *Queue, owner string, e *cluster.Element) {
	acl := func(string) (hadoopconf.ACL, error) { return hadoopconf.ParseACL(e.Raw), nil }
	switch name, p := e.Name, l.profile; {
	case l.is(e, settings.Weight):
		read(l, &q.Weight, owner, e, parseWeight)
	case l.is(e, settings.MinResources):
		l.readFixed(&q.Min, owner, e, 0)
	case l.is(e, settings.MaxResources):
		read(l, &q.Max, owner, e, l.parseMax)
	case l.is(e, settings.MaxChildResources):
		read(l, &q.MaxChild, owner, e, l.parseMax)
	case l.is(e, settings.MaxContainer):
		l.readFixed(&q.MaxContainer, owner, e, Unlimited)
	case l.is(e, settings.MaxRunningApps):
		read(l, &q.MaxApps, owner, e, parseCount)
	case l.is(e, settings.MaxAMShare):
		read(l, &q.AMShare, owner, e, parseAMShare)
	case l.is(e, settings.Policy):
		l.readPolicy(&q.Policy, owner, e)
	case l.is(e, settings.SubmitApps):
		read(l, &q.Submit, owner, e, acl)
	case l.is(e, settings.AdministerApps):
		read(l, &q.Administer, owner, e, acl)
	case l.is(e, settings.MinShareTimeout):
		read(l, &q.MinShareTimeout, owner, e, parseTimeout)
	case l.is(e, settings.FairShareTimeout):
		read(l, &q.FairShareTimeout, owner, e, parseTimeout)
	case l.is(e, settings.FairShareThreshold):
		read(l, &q.FairShareThreshold, owner, e, parseThreshold)
	case l.is(e, settings.AllowPreemption):
		read(l, &q.Preemptable, owner, e, func(s string) (bool, error) { return strings.EqualFold(s, "true"), nil })
	case l.is(e, settings.Reservation):
		q.Reservable = Value[bool]{V: true, Key: settings.AllocationPrefix + owner + name, Origin: e.Origin, Set: true}
	case name == "aclAdministerReservations" || name == "aclListReservations" || name == "aclSubmitReservations":
		if e.Raw == "" && !e.Unknown && p.reservationACLs {
			l.refuse(e.Origin, "<%s> is empty", name)
		}
	default:
		if near, ok := words.Nearest(name, settings.QueueElements()); ok && near != name {
			l.ignore(e.Origin, "Hadoop ignores <%s> in a queue; did you mean <%s>?", name, near)
		} else {
			l.ignore(e.Origin, "this version of Hadoop ignores <%s> in a queue", name)
		}
	}
}

func (l *loader) is(e *cluster.Element, s settings.Element) bool { return s.Is(e, l.reader.Version()) }

// read parses an element's text into v, which it leaves alone if that fails.
func read[T any](l *loader, v *Value[T], owner string, e *cluster.Element, parse func(string) (T, error)) {
	if e.Unknown {
		v.Unknown = true
		l.unknown(e.Origin, "<%s> holds template text, and the Fair Scheduler depends on its value", e.Name)
		return
	}
	if e.Raw == "" {
		l.refuse(e.Origin, "<%s> is empty", e.Name)
		return
	}
	parsed, err := parse(e.Text)
	if err != nil {
		l.findings = append(l.findings, rules.InvalidValue.New(e.Origin,
			"<%s> is %q, which is %v, so the ResourceManager does not start", e.Name, e.Text, err))
		return
	}
	*v = Value[T]{V: parsed, Key: settings.AllocationPrefix + owner + e.Name, Origin: e.Origin, Set: true}
	if a, ok := any(parsed).(Amount); ok && a.Fixed.VCores == lostVCores {
		l.ignore(e.Origin, "<%s> names no vcores, which Hadoop takes for none, not for no limit; add vcores=N, or it refuses the applications", e.Name)
	}
}

// readFixed reads a size that cannot be relative to the cluster.
func (l *loader) readFixed(v *Value[cluster.Resource], owner string, e *cluster.Element, missing int64) {
	var a Value[Amount]
	read(l, &a, owner, e, func(s string) (Amount, error) { return l.profile.parseAmount(s, missing, l.resourceTypes()) })
	switch {
	case a.V.Relative:
		l.ignore(e.Origin, "<%s> does nothing as a percentage; give it in mb and vcores", e.Name)
	case a.Set:
		var declared cluster.Resource
		for _, name := range l.reader.OtherTypes() {
			declared.Other = declared.Other.With(name, 1)
		}
		*v = Value[cluster.Resource]{V: a.V.Of(declared), Key: a.Key, Origin: a.Origin, Set: true}
	}
}

func (l *loader) parseMax(s string) (Amount, error) {
	return l.profile.parseAmount(s, Unlimited, l.resourceTypes())
}

func (l *loader) resourceTypes() []string {
	return settings.ResourceTypes.InAnyRelease().Read(l.reader).V
}

const policyPackage = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies."

var policyClasses = map[string]Policy{
	policyPackage + "FairSharePolicy":                Fair,
	policyPackage + "DominantResourceFairnessPolicy": DRF,
	policyPackage + "FifoPolicy":                     FIFO,
}

func (l *loader) readPolicy(v *Value[Policy], owner string, e *cluster.Element) {
	read(l, v, owner, e, func(s string) (Policy, error) {
		if p := Policy(strings.ToLower(s)); p == Fair || p == DRF || p == FIFO {
			return p, nil
		}
		if p, ok := policyClasses[s]; ok {
			return p, nil
		}
		if !strings.Contains(s, ".") || strings.HasPrefix(s, "org.apache.hadoop.") {
			return "", errors.New("not fair, drf, fifo or a policy's class")
		}
		l.unknown(e.Origin, "the scheduling policy %s is not Hadoop's own, so its order is not known", s)
		return Fair, nil
	})
}

func parseCount(s string) (int64, error) { return parseDecimal(s, 32) }

func parseTimeout(s string) (int64, error) {
	seconds, err := parseDecimal(s, 64)
	return max(min(seconds, Unlimited), -Unlimited), err
}

func parseWeight(s string) (float32, error) {
	f, err := hadoopconf.ParseFloat(s, 64)
	return float32(f), err
}

func parseAMShare(s string) (float32, error) {
	f, err := hadoopconf.ParseFloat(s, 32)
	return min(float32(f), 1), err
}

func parseThreshold(s string) (float32, error) {
	f, err := parseAMShare(s)
	return max(f, 0), err
}

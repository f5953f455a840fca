package measure

import (
	"fmt"
	"maps"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/project"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// Threshold is a number that .yarndoc.yaml can set, under thresholds.RULE.NAME.
type Threshold struct {
	Rule, Name string
	Default    float64
	// Meaning is a phrase for the manual.
	Meaning string
}

// The thresholds that every rule with a cost has.
const (
	shareName   = "share"
	secondsName = "seconds"
	runName     = "run-seconds"
)

// Common are the thresholds of every rule with a cost.
var Common = []Threshold{
	{Name: shareName, Default: 0.1, Meaning: "the part of the run that a fault must cost to be a warning"},
	{Name: secondsName, Default: 5, Meaning: "that part as a time, at the least"},
	{Name: runName, Default: 20, Meaning: "the shortest run that can have a warning"},
}

var defined []Threshold

// Define declares a threshold. It is for the variables of a package.
func Define(rule, name string, value float64, meaning string) Threshold {
	t := Threshold{rule, name, value, meaning}
	defined = append(defined, t)
	return t
}

// Defined lists the thresholds that were declared.
func Defined() []Threshold { return slices.Clone(defined) }

// Thresholds are those that a project sets. The zero value has the defaults.
type Thresholds struct {
	set map[string]map[string]project.Threshold
}

// NewThresholds takes a project's, and refuses a name that its rule lacks.
func NewThresholds(set map[string]map[string]project.Threshold) (Thresholds, error) {
	for _, rule := range slices.Sorted(maps.Keys(set)) {
		var names []string
		for _, t := range slices.Concat(defined, Common) {
			if (t.Rule == rule || t.Rule == "") && !slices.Contains(names, t.Name) {
				names = append(names, t.Name)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(set[rule])) {
			switch t := set[rule][name]; {
			case !slices.Contains(names, name):
				return Thresholds{}, fmt.Errorf("%s: %s has no threshold %q; it has %s", t.Origin, rule, name, words.List(names))
			case !(t.Value >= 0):
				return Thresholds{}, fmt.Errorf("%s: the threshold %s of %s cannot be %v", t.Origin, name, rule, t.Value)
			case name == shareName && t.Value > 1:
				return Thresholds{}, fmt.Errorf("%s: a share is at most 1: for %v%%, write %v", t.Origin, t.Value, t.Value/100)
			}
		}
	}
	return Thresholds{set}, nil
}

// Unchecked takes a project's as they are, for a program that declares only some of them.
func Unchecked(set map[string]map[string]project.Threshold) Thresholds { return Thresholds{set} }

// Load reads the thresholds of a .yarndoc.yaml. No path gives the defaults.
func Load(path string) (Thresholds, error) {
	if path == "" {
		return Thresholds{}, nil
	}
	file, err := project.Read(path)
	if err != nil {
		return Thresholds{}, err
	}
	return NewThresholds(file.Thresholds)
}

// Of is the value in force.
func (t Thresholds) Of(which Threshold) float64 {
	if set, ok := t.set[which.Rule][which.Name]; ok {
		return set.Value
	}
	return which.Default
}

// Origin is the place that sets a threshold, if any does.
func (t Thresholds) Origin(which Threshold) (finding.Origin, bool) {
	set, ok := t.set[which.Rule][which.Name]
	return set.Origin, ok
}

// common is one of Common for a rule, which may declare a default of its own.
func (t Thresholds) common(rule, name string) float64 {
	if i := slices.IndexFunc(defined, func(d Threshold) bool { return d.Rule == rule && d.Name == name }); i >= 0 {
		return t.Of(defined[i])
	}
	which := Common[slices.IndexFunc(Common, func(d Threshold) bool { return d.Name == name })]
	which.Rule = rule
	return t.Of(which)
}

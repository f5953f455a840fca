package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/project"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/input/edit"
	"github.com/yarndoc/yarndoc/internal/input/filetree"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/lint/internal/check"
	"github.com/yarndoc/yarndoc/lint/internal/discover"
	"github.com/yarndoc/yarndoc/oozie"
)

// survey is one look at the files.
type survey struct {
	*setup
	// targets are the environments' clusters, and then the bystanders.
	targets []*target
	// checked are the definitions and configuration files under lint.
	checked map[string]bool
	files   *edit.Files
	// commented says of each of those whether it may have a comment for lint.
	commented map[string]bool
	// found, projects and submitted are what was read and checked, which a survey after a fix may use again.
	found     func() found
	projects  map[string]*oozie.Project
	submitted []submitted
	report    check.Report
	// unsilenced is all that the rules found, before any of it was dropped.
	unsilenced []check.Part
	Result
}

// found is what the search for files other than Oozie's came upon.
type found struct {
	folders                 []discover.Folder
	spark, engines, outside []string
}

func (s *setup) search() (f found) {
	f.folders = discover.Search{
		Paths: s.Paths, Contents: s.Contents, Skip: s.skips,
		Spark:   func(path string) { f.spark = append(f.spark, path) },
		Engine:  func(path string) { f.engines = append(f.engines, path) },
		Outside: func(path string) { f.outside = append(f.outside, path) },
	}.Folders()
	return f
}

func (s *setup) survey(ctx context.Context) (*survey, error) {
	v := &survey{
		setup: s, checked: map[string]bool{}, files: edit.NewFiles(s.Contents),
		commented: map[string]bool{}, found: sync.OnceValue(s.search), projects: map[string]*oozie.Project{},
	}
	go v.found()
	defer v.found()
	if err := v.load(); err != nil {
		return nil, err
	}
	return v, v.check(ctx)
}

// check applies the rules to what was loaded, and drops what is not to be reported.
func (v *survey) check(ctx context.Context) error {
	if err := v.openBase(ctx); err != nil {
		return err
	}
	var reading sync.WaitGroup
	reading.Go(v.findComments)
	defer reading.Wait()
	for _, t := range v.targets {
		var err error
		t.Submission = v.submissionOf(t)
		t.outcome, err = check.Run(ctx, t.Target, &v.report)
		if err != nil {
			return err
		}
		if t.Submission == nil {
			v.submitted = append(v.submitted, submitted{t.Project, t.Cluster, t.outcome.Submission})
		}
	}
	reading.Wait()
	v.reportUnread()
	v.doubtClusters()
	v.reportBroken()
	v.quietBacklogs()
	v.unsilenced = v.report.Parts()
	v.silence()
	v.dropUnchanged()
	return v.dropBaselined()
}

func (v *survey) load() error {
	var problems []finding.Finding
	met, apps := map[*oozie.Project]bool{}, map[string]bool{}
	for _, e := range v.envs {
		p, err := v.projectOf(e)
		if err != nil {
			return err
		}
		if !met[p] {
			met[p] = true
			problems = append(problems, p.Findings...)
			for _, f := range p.Files {
				v.checked[f.Path] = true
			}
		}
		targets, err := v.targetsOf(e, p, v.found().folders)
		if err != nil {
			return err
		}
		for _, t := range targets {
			v.targets = append(v.targets, t)
			for _, app := range t.Apps {
				apps[fmt.Sprint(app.Origin, app.Name, app.Bundle, app.Properties)] = true
			}
		}
	}
	v.loadSpark(v.found().spark)
	v.loadEngines(v.found().engines)
	for _, t := range v.targets {
		v.Clusters = append(v.Clusters, t.describe())
	}
	for _, path := range v.found().outside {
		problems = append(problems, source.Problem(path, nil, errors.New(filetree.BrokenLink)))
	}
	others, err := v.bystanders(v.found().folders, v.targets)
	v.targets = append(v.targets, others...)
	for _, t := range v.targets {
		for _, f := range t.Cluster.Files() {
			if !v.borrows(f.Path) {
				v.checked[f.Path] = true
			}
		}
	}
	v.reportUnloaded(problems)
	maps.DeleteFunc(v.checked, func(path string, _ bool) bool { return v.skips(path) })
	v.Apps, v.Files = len(apps), len(v.checked)
	return err
}

// projectOf loads an environment's apps. Those with the same variables and paths share them.
func (v *survey) projectOf(e project.Environment) (*oozie.Project, error) {
	key := fmt.Sprintf("%q %q", e.Variables, e.Paths)
	if v.projects[key] == nil {
		p, err := oozie.Load(v.Paths, oozie.Options{Properties: e.Variables, HDFSPaths: e.Paths, Contents: v.Contents})
		if err != nil {
			return nil, err
		}
		v.projects[key] = p
	}
	return v.projects[key], nil
}

// borrows reports whether a file is of the machine's configuration.
func (v *survey) borrows(path string) bool {
	return path != "" && v.targets[0].borrowed && under(path, v.FallbackConf) && !under(path, v.Paths...)
}

func (v *survey) result(ctx context.Context) (*Result, error) {
	r := v.Result
	r.Config, r.FailOn = v.project.Path, cmp.Or(v.project.FailOn, finding.Error)
	r.Findings = v.report.Findings(len(v.targets) > 1)
	for i := range r.Findings {
		f := &r.Findings[i]
		// A remark on what could not be checked does not become a fault.
		rule, _ := rules.Lookup(f.Rule)
		unchecked := f.Gap != "" && f.Severity == finding.Error
		if severity, ok := v.project.Severities[f.Rule]; ok && (f.Severity != finding.Info || rule.Severity == finding.Info) {
			f.Severity = severity
			// Who makes an unchecked file less than an error has accepted the gap.
			if unchecked && severity != finding.Error {
				f.Gap = ""
			}
		}
		v.base.annotate(f, v.Base)
		v.credit(f.Facts)
	}
	r.Findings = append(r.Findings, v.nothingChecked()...)
	check.Sort(r.Findings)
	return &r, ctx.Err()
}

// credit names .yarndoc.yaml for the values that it gave in place of a flag.
func (s *setup) credit(facts []finding.Fact) {
	given := map[string]bool{"--runs": s.Runs > 0, "-D": len(s.Properties) > 0}
	for i, fact := range facts {
		if byFlag, ok := given[fact.Origin.Note]; ok && !byFlag && s.Config != "" {
			facts[i].Origin = finding.Origin{Source: finding.FromFile, File: s.Config}
		}
	}
}

// ignores reports whether .yarndoc.yaml silences a finding.
func (s *setup) ignores(f finding.Finding) bool {
	return s.project.Severities[f.Rule] == project.Off || slices.ContainsFunc(s.project.Ignores, func(i project.Ignore) bool {
		return slices.Contains(i.Rules, f.Rule) && (i.Files.Empty() || i.Files.Match(f.File))
	})
}

// loadSpark gives each spark-defaults.conf to the clusters nearest to it.
func (v *survey) loadSpark(paths []string) {
	thresholds := measure.Unchecked(v.project.Thresholds)
	for _, t := range v.targets {
		t.Thresholds = thresholds
		v.loadVendorsSpark(t)
	}
	for _, path := range paths {
		if strings.HasSuffix(path, ".sh") {
			v.loadScript(path)
			continue
		}
		v.checked[path] = true
		data, err := v.content(path)
		var file *source.Properties
		if err == nil {
			file, err = source.ParseProperties(path, data)
		}
		if err != nil {
			v.report.Add(source.Problem(path, data, err))
			continue
		}
		for _, t := range nearestTargets(path, v.targets) {
			t.SparkDefaults = append(t.SparkDefaults, file)
		}
	}
}

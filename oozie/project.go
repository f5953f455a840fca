// Package oozie reads Oozie workflows, coordinators and bundles, and works out
// what their actions ask of YARN and which of them can run together.
package oozie

import (
	"errors"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
)

// Kind is the kind of an Oozie definition.
type Kind string

// The kinds.
const (
	Workflow    Kind = "workflow"
	Coordinator Kind = "coordinator"
	Bundle      Kind = "bundle"
)

// KindOf tells a definition by its root element, or else by Oozie's usual file
// names. It returns "" for any other file, and reads only the file's start.
func KindOf(path string) Kind { return "" }

// Options are what Load needs beyond the files.
type Options struct {
	// Properties override every app's job properties, as -D does in Oozie's client.
	Properties map[string]string
	// Paths maps HDFS prefixes, such as "/user/etl/apps", to local folders.
	Paths map[string]string
}

// File is a definition that was found.
type File struct {
	Path string
	Kind Kind
}

// Project is a set of Oozie files, each parsed once.
type Project struct {
	// Files are the definitions among the given paths, malformed ones included.
	Files []File
	// Apps are what can be submitted, in a stable order.
	Apps []*App
	// Findings are the malformed-file findings.
	Findings []finding.Finding
}

// Load reads the given files and the trees under the given folders. Files that
// are not Oozie's are passed over. It fails only if a path cannot be read.
func Load(paths []string, opts Options) (*Project, error) {
	return nil, errors.New("oozie.Load is not built yet")
}

// App is a workflow with the properties that it is submitted with: by a
// coordinator, which may be in a bundle, or directly.
type App struct {
	// Name is the coordinator's, or else the workflow's.
	Name string
	// Origin is the root element of the coordinator, or else of the workflow.
	Origin finding.Origin
	// Workflow, Coordinator, Bundle and Properties are file paths, empty where
	// there is none. Workflow is empty only if it is not in the tree.
	Workflow, Coordinator, Bundle, Properties string
	// Variant is 0 for the first properties file that submits this definition,
	// 1 for the next, and so on. Variants may be alternatives, such as test and
	// production, so they are not known to run side by side.
	Variant int
	// Concurrency is how many runs may overlap; 1 without a coordinator.
	Concurrency Value[int64]
	// Unlimited is true if the coordinator sets no bound; Concurrency is then negative.
	Unlimited bool
	// User is user.name; assumed to be "oozie" if no property gives it.
	User Value[string]
}

// Plan works out what a run asks of the cluster. The overlay, which may be nil,
// holds properties to treat as the last in every action's <configuration>.
// Only the first call evaluates the workflow; it is safe for concurrent use.
func (a *App) Plan(c *cluster.Cluster, overlay map[string]string) *Plan {
	return &Plan{App: a, Together: &Group{}}
}

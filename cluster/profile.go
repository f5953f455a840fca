package cluster

import "slices"

// The last release of each line, oldest first.
var (
	hadoopLines = []Version{
		{2, 6, 5}, {2, 7, 7}, {2, 8, 5}, {2, 9, 2}, {2, 10, 2},
		{3, 0, 3}, {3, 1, 4}, {3, 2, 4}, {3, 3, 6}, {3, 4, 3}, {3, 5, 0},
	}
	oozieLines = []Version{{4, 0, 1}, {4, 1, 0}, {4, 2, 0}, {4, 3, 1}, {5, 0, 0}, {5, 1, 0}, {5, 2, 1}}
)

// HadoopLines returns the last release of each supported line of Hadoop, oldest first.
func HadoopLines() []Version { return slices.Clone(hadoopLines) }

// OozieLines returns the same for Oozie.
func OozieLines() []Version { return slices.Clone(oozieLines) }

// span is the releases from one version up to, but not including, another.
// A zero end is open.
type span struct{ from, until Version }

func (s span) holds(v Version) bool {
	return v.Compare(s.from) >= 0 && (s.until == Version{} || v.Compare(s.until) < 0)
}

func since(major, minor, patch int) span  { return span{from: Version{major, minor, patch}} }
func before(major, minor, patch int) span { return span{until: Version{major, minor, patch}} }

// The releases in which a way of loading holds.
var (
	// readsResourceTypes: the daemons load resource-types.xml.
	readsResourceTypes = since(2, 10, 0)
	// refusesDoctype: the Fair Scheduler's parser refuses a DOCTYPE.
	refusesDoctype = since(3, 3, 5)
	// capacityFileSetsAllocation: the Capacity Scheduler takes the minimum and
	// maximum allocation from its own configuration, with its file on top.
	capacityFileSetsAllocation = before(2, 10, 0)
)

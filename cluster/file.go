package cluster

// FileKind is the part that a file plays in a cluster's configuration.
type FileKind string

// The kinds of file.
const (
	CoreSite        FileKind = "core-site"
	MapredSite      FileKind = "mapred-site"
	YarnSite        FileKind = "yarn-site"
	ResourceTypes   FileKind = "resource-types"
	CapacityFile    FileKind = "capacity-scheduler"
	FairFile        FileKind = "fair-scheduler"
	OozieSiteFile   FileKind = "oozie-site"
	OozieActionFile FileKind = "action-conf"
	// MixedFile holds the settings of several files, as an Ambari blueprint does.
	MixedFile FileKind = "mixed"
)

// File is one file that was loaded.
type File struct {
	Path string
	Kind FileKind
	// Unreadable is true when its settings are not known; Problems says why.
	Unreadable bool
}

package finding

// Limit is the reason for which a scheduler declines a request. Its value is
// the rule id under which every command reports it.
type Limit string

// The limits that can hold an application back.
const (
	AMLimit        Limit = "am-limit"               // the AM share of a queue, or of a user in it
	UserLimit      Limit = "user-limit"             // one user's share of a queue
	QueueFull      Limit = "queue-full"             // the maximum of a queue or of an ancestor
	ClusterFull    Limit = "cluster-full"           // the nodes together have too little free
	MaxRunningApps Limit = "max-running-apps"       // a count of applications
	NoActiveNodes  Limit = "no-active-nodes"        // no node is in service
	FitsNoNode     Limit = "container-fits-no-node" // larger than every node, even an empty one
	Fragmented     Limit = "fragmentation"          // there is room, but on no single node
	NodesReserved  Limit = "nodes-reserved"         // the nodes with room are held for others
	EmptyLabel     Limit = "empty-node-label"       // no node in service has the label
	BehindOthers   Limit = "behind-other-apps"      // an application ahead of it takes the turn
)

// Knob is a setting that widens a limit when it is raised.
type Knob struct {
	// Key is the setting as --set spells it.
	Key string
	// Value is the one in force, and Origin where it came from.
	Value  float64
	Origin Origin
	// Step is the increase that a person would type, and Max the highest
	// value that means anything.
	Step, Max float64
	// Format is a printf format for a new value; empty means "%g".
	Format string
}

package cluster

import "slices"

// HadoopLines lists the last release of each supported line of Hadoop, oldest first.
func HadoopLines() []Version { return slices.Clone(hadoopLines) }

// OozieLines lists the last release of each supported line of Oozie, oldest first.
func OozieLines() []Version { return slices.Clone(oozieLines) }

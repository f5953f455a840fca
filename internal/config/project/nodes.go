package project

import (
	"math"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/input/yamlfile"
)

const maxVCores = 1 << 20

// ReadSize reads a size from three keys, and leaves zero what the file leaves out.
func ReadSize(m yamlfile.Mapping, memory, vcores, resources string) cluster.Resource {
	return cluster.Resource{
		MemoryMB: yamlfile.Parsed(m, memory, 0, cluster.ParseMB),
		VCores:   int64(m.Number(vcores, 0, 1, maxVCores)),
		Other:    readAmounts(m, resources),
	}
}

// IsReadable reports whether ReadSize would take a size's memory and vcores.
func IsReadable(size cluster.Resource) bool {
	return size.MemoryMB <= math.MaxInt32 && size.VCores <= maxVCores
}

// readAmounts reads a mapping such as {yarn.io/gpu: 2}.
func readAmounts(m yamlfile.Mapping, key string) (a cluster.Amounts) {
	if !m.Has(key) {
		return a
	}
	pairs := m.Pairs(m.Values[key], key)
	if len(pairs) > cluster.MaxResourceTypes {
		m.Fail(m.Values[key], "%s: at most %d resource types can be named", key, cluster.MaxResourceTypes)
		return a
	}
	for _, pair := range pairs {
		name, ok := hadoopconf.OtherResource(pair.Key.Value)
		n, err := strconv.ParseInt(m.Scalar(pair.Value, key), 10, 41)
		switch {
		case !ok:
			m.Fail(pair.Key, "%s: %q is not a resource beside memory and vcores, such as yarn.io/gpu", key, pair.Key.Value)
		case err != nil || n < 0:
			m.Fail(pair.Value, "%s: %s takes a whole number, 0 or more", key, name)
		default:
			a = a.With(name, n)
		}
	}
	return a
}

// ReadNodes reads groups of nodes, each as --nodes spells it or as a mapping.
func ReadNodes(r *yamlfile.Reader, items []*yaml.Node) []cluster.NodeGroup {
	groups, total := []cluster.NodeGroup{}, 0
	for _, n := range items {
		var g cluster.NodeGroup
		if n.Kind == yaml.ScalarNode {
			var err error
			g, err = cluster.ParseNodes(n.Value)
			if err != nil {
				r.Fail(n, "nodes: %v", err)
			}
		} else {
			m := r.Mapping(n, "a group of nodes", "count", "memory", "vcores", "resources", "label", "shared")
			g = cluster.NodeGroup{Count: m.Number("count", 1, 0, cluster.MaxNodes), Size: ReadSize(m, "memory", "vcores", "resources"), Label: m.Text("label")}
			g.Shared = m.Flag("shared")
			if g.Shared && g.Label == "" {
				r.Fail(m.Values["shared"], "shared: only nodes with a label can be")
			}
		}
		total += g.Count
		if total > cluster.MaxNodes {
			r.Fail(n, "a cluster may have at most %d nodes", cluster.MaxNodes)
		}
		g.Origin = r.Origin(n)
		groups = append(groups, g)
	}
	return groups
}

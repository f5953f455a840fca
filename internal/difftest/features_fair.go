package difftest

import "github.com/yarndoc/yarndoc/cluster"

var fairFeatures = []feature{
	{
		name: "fair-weights", title: "Fair: weights", scheduler: cluster.Fair, queues: 2,
		apply: func(d *draft) {
			for _, q := range d.root.all()[1:] {
				q.props["weight"] = pick(d, "0.5", "1", "2.5", "4", "10")
			}
		},
	},
}

package difftest

import "github.com/yarndoc/yarndoc/cluster"

var capacityFeatures = []feature{
	{
		name: "capacity-dominant", title: "Capacity: dominant resource calculator", scheduler: cluster.Capacity,
		prepare: func(d *draft) {
			for _, app := range d.everyApp() {
				app.VCores = pick(d, 1, 2, 3)
			}
		},
		apply: func(d *draft) {
			d.set[capacityPrefix+"resource-calculator"] = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
		},
	},
}

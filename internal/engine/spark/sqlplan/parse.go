package sqlplan

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// node is Spark's SparkPlanInfo.
type node struct {
	NodeName, SimpleString string
	Children               []*node
	Metadata               metadata
	Metrics                []struct {
		Name          string
		AccumulatorID int64
	}
}

type metadata struct{ Location, PartitionFilters, PushedFilters, ReadSchema string }

// Parse reads the value of an event's "sparkPlanInfo", and ignores what follows
// it. Values are the accumulators' totals by id. If that plan is a bare root, as
// in a log that was trimmed, the plan is taken from the description.
func Parse(info []byte, description string, values map[int64]int64) (*Plan, error) {
	var root node
	// Plans nest deeper than the parser of the other events allows.
	if err := json.NewDecoder(bytes.NewReader(info)).Decode(&root); err != nil {
		return nil, err
	}
	top := &root
	if len(root.Children)+len(root.Metrics) == 0 {
		if described := parseDescription(description); described != nil {
			top = described
		}
	}
	b := builder{plan: &Plan{ranIn: map[int64]*Part{}}, values: values, seen: map[int64]*Operator{}, read: map[reading]bool{}}
	b.add(top, b.newPart())
	b.plan.indexShapes()
	return b.plan, nil
}

type builder struct {
	plan   *Plan
	values map[int64]int64
	// seen finds an operator by its first accumulator, as a reused one is written out in full each time.
	seen map[int64]*Operator
	read map[reading]bool
}

// reading is a shuffle, and a part that reads it.
type reading struct {
	part    *Part
	shuffle *Operator
}

func (b *builder) newPart() *Part {
	b.plan.parts = append(b.plan.parts, &Part{number: len(b.plan.parts)})
	return b.plan.parts[len(b.plan.parts)-1]
}

// photonReader has the metrics of a shuffle's readers, which all who reuse that shuffle share.
const photonReader = "PhotonShuffleExchangeSource"

// wrappers only hold another operator.
var wrappers = []string{
	"AdaptiveSparkPlan", "WholeStageCodegen", "InputAdapter", "ShuffleQueryStage", "BroadcastQueryStage", "TableCacheQueryStage",
	"ResultQueryStage", "ReusedExchange", "ReusedSubquery", "AQEShuffleRead", "CustomShuffleReader", "ColumnarToRow", "RowToColumnar",
	"WriteFiles", "InMemoryRelation", photonReader,
}

// add enters a node and those below it, and returns the operators that stand for it.
func (b *builder) add(n *node, in *Part) []*Operator {
	if n == nil {
		return nil
	}
	if first, _, _ := strings.Cut(n.NodeName, " "); slices.Contains(wrappers, first) {
		b.claim(n, in)
		return b.addAll(n.Children, in)
	}
	if len(n.Metrics) > 0 {
		if o := b.seen[n.Metrics[0].AccumulatorID]; o != nil {
			b.reads(in, o)
			return []*Operator{o}
		}
	}
	o := describe(n)
	b.measure(n, o)
	b.plan.Operators = append(b.plan.Operators, o)
	if len(n.Metrics) > 0 {
		b.seen[n.Metrics[0].AccumulatorID] = o
	}
	if o.Kind == Shuffle || o.Kind == Broadcast || o.Kind == Subquery {
		b.reads(in, o)
		in = b.newPart()
	}
	in.Operators = append(in.Operators, o)
	b.claim(n, in)
	if o.Kind == CacheScan {
		in = b.newPart()
	}
	o.Children = b.addAll(n.Children, in)
	return []*Operator{o}
}

func (b *builder) addAll(nodes []*node, in *Part) (all []*Operator) {
	for _, n := range nodes {
		all = append(all, b.add(n, in)...)
	}
	return all
}

func (b *builder) reads(p *Part, o *Operator) {
	if o.Kind == Shuffle && !b.read[reading{p, o}] {
		p.Shuffles, b.read[reading{p, o}] = append(p.Shuffles, o), true
	}
}

// claim gives a node's accumulators to a part. Most of a shuffle's are updated by its readers, and are left out.
func (b *builder) claim(n *node, in *Part) {
	isShuffle := kindOf(n.NodeName) == Shuffle || n.NodeName == photonReader
	for _, m := range n.Metrics {
		ofWriter := strings.HasPrefix(m.Name, "data size") || strings.HasPrefix(m.Name, "shuffle ")
		if (ofWriter || !isShuffle) && b.plan.ranIn[m.AccumulatorID] == nil {
			b.plan.ranIn[m.AccumulatorID] = in
		}
	}
}

func (b *builder) measure(n *node, o *Operator) {
	for _, m := range n.Metrics {
		value, ok := b.values[m.AccumulatorID]
		if !ok || value < 0 {
			continue
		}
		// Before Spark 3.0 a name ends in its unit, or in "total (min, med, max)".
		name, _, _ := strings.Cut(m.Name, " (")
		switch strings.TrimSuffix(name, " total") {
		case "number of output rows", "shuffle records written":
			o.Rows = value
		case "data size", "size of files read", "written output", "bytes of written output":
			o.Bytes = value
		case "scan time", "time to broadcast", "job commit time":
			o.Millis = max(o.Millis, 0) + value
		case "time to build":
			if o.Kind == Broadcast {
				o.Millis = max(o.Millis, 0) + value
			}
		case "number of files read", "files read", "number of files", "number of written files":
			if o.Data != nil {
				o.Data.Files = value
			}
		case "number of partitions read", "partitions read", "number of dynamic part":
			if o.Data != nil {
				o.Data.Partitions = value
			}
		}
	}
}

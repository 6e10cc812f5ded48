package main

import (
	"math"
	"math/rand/v2"

	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

// An example is a table of signals with the right answers.
type example struct {
	table *forest.Table
	// Labels are from 0 to 1, and weights say how much each row matters.
	labels, weights []float64
}

// options steer boost.
type options struct {
	trees int
	// signals is the number of columns in each table.
	signals int
	// The rate shrinks each tree, and damping those leaves that have little weight.
	rate, damping float64
}

const (
	// A tree is chosen from about so many rows, and a level from this part of the signals.
	sampleRows    = 8000
	sampleSignals = 0.25
	// Questions are about multiples of grain, or about being above zero.
	grain  = 4
	bins   = (forest.Max+grain-1)/grain + 1
	leaves = 1 << forest.Depth
)

// A moment is the slope and curvature of the loss, for one row or a sum of them.
type moment struct{ slope, curve float64 }

func (m *moment) add(o moment) { m.slope, m.curve = m.slope+o.slope, m.curve+o.curve }

func (m moment) gain(damping float64) float64 { return m.slope * m.slope / (m.curve + damping) }

// A sampled row stands for itself and for those like it that were not drawn.
type sampled struct {
	moment
	row, leaf int
}

type fitter struct {
	options
	columns [][]uint8
	rng     *rand.Rand
}

// boost minimizes the weighted logistic loss. Its result depends only on its arguments.
func boost(examples []example, o options) forest.Forest {
	f := fitter{options: o, columns: make([][]uint8, o.signals), rng: rand.New(rand.NewPCG(1, 2))}
	var labels, weights []float64
	for _, e := range examples {
		labels = append(labels, e.labels...)
		weights = append(weights, e.weights...)
		for signal := range f.columns {
			f.columns[signal] = append(f.columns[signal], e.table.Column(signal)...)
		}
	}
	trees := make(forest.Forest, o.trees)
	sums := make([]int32, len(labels))
	moments := make([]moment, len(labels))
	for i := range trees {
		for row, w := range weights {
			p := 1 / (1 + math.Exp(-float64(sums[row])/forest.Unit))
			moments[row] = moment{w * (p - labels[row]), w * p * (1 - p)}
		}
		trees[i] = f.grow(f.sample(moments))
		for row := range sums {
			sums[row] += f.value(&trees[i], row)
		}
	}
	return trees
}

// value returns the leaf that a row reaches.
func (f *fitter) value(tr *forest.Tree, row int) int32 {
	leaf := 0
	for level, q := range tr.Questions {
		if f.columns[q.Signal][row] >= q.Least {
			leaf |= 1 << level
		}
	}
	return tr.Leaves[leaf]
}

// sample prefers the rows that are furthest from right.
func (f *fitter) sample(moments []moment) (rows []sampled) {
	total := 0.0
	for _, m := range moments {
		total += math.Abs(m.slope) + m.curve
	}
	for row, m := range moments {
		if chance := min(1, sampleRows*(math.Abs(m.slope)+m.curve)/total); f.rng.Float64() < chance {
			rows = append(rows, sampled{moment: moment{m.slope / chance, m.curve / chance}, row: row})
		}
	}
	return rows
}

func (f *fitter) grow(rows []sampled) (tr forest.Tree) {
	for level := range forest.Depth {
		best, bestGain := forest.Question{}, -1.0
		for signal := range f.signals {
			if bestGain >= 0 && f.rng.Float64() > sampleSignals {
				continue
			}
			if q, gain := f.bestQuestion(rows, signal, 1<<level); gain > bestGain {
				best, bestGain = q, gain
			}
		}
		tr.Questions[level] = best
		column := f.columns[best.Signal]
		for i, r := range rows {
			if column[r.row] >= best.Least {
				rows[i].leaf |= 1 << level
			}
		}
	}
	var sums [leaves]moment
	for _, r := range rows {
		sums[r.leaf].add(r.moment)
	}
	for i, m := range sums {
		tr.Leaves[i] = int32(math.Round(-forest.Unit * f.rate * m.slope / (m.curve + f.damping)))
	}
	return tr
}

func (f *fitter) bestQuestion(rows []sampled, signal, branches int) (best forest.Question, bestGain float64) {
	var histograms [leaves / 2][bins]moment
	column := f.columns[signal]
	for i := range rows {
		r := &rows[i]
		histograms[r.leaf][(column[r.row]+grain-1)/grain].add(r.moment)
	}
	var gains [bins]float64
	for branch := range branches {
		var all, below moment
		for _, m := range histograms[branch] {
			all.add(m)
		}
		for bin, m := range histograms[branch] {
			gains[bin] += below.gain(f.damping) + moment{all.slope - below.slope, all.curve - below.curve}.gain(f.damping)
			below.add(m)
		}
	}
	best.Signal = signal
	for bin := 1; bin < bins; bin++ {
		if gains[bin] > bestGain {
			best.Least, bestGain = uint8((bin-1)*grain+1), gains[bin]
		}
	}
	return best, bestGain
}

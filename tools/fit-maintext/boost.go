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
	sampleRows    = 20000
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
	// table has the rows of all examples that have any weight.
	table           forest.Table
	labels, weights []float64
	rng             *rand.Rand
}

// boost minimizes the weighted logistic loss, starting from the tables' sums. Its result
// depends only on its arguments.
func boost(examples []example, o options) forest.Forest {
	f := fitter{options: o, rng: rand.New(rand.NewPCG(1, 2))}
	f.gather(examples)
	trees := make(forest.Forest, o.trees)
	moments := make([]moment, len(f.labels))
	for i := range trees {
		for row, sum := range f.table.Sums() {
			p := probabilities[min(max(sum+reach, 0), 2*reach)]
			moments[row] = moment{f.weights[row] * (p - f.labels[row]), f.weights[row] * p * (1 - p)}
		}
		trees[i] = f.grow(f.sample(moments))
		trees[i : i+1].Apply(&f.table)
	}
	return trees
}

const reach = 12 * forest.Unit

// probabilities has that of each sum from -reach on.
var probabilities = func() (table [2*reach + 1]float64) {
	for i := range table {
		table[i] = sigmoid(float64(i-reach) / forest.Unit)
	}
	return table
}()

func (f *fitter) gather(examples []example) {
	rows := make([][]int, len(examples))
	for i, e := range examples {
		for row, weight := range e.weights {
			if weight > 0 {
				rows[i] = append(rows[i], row)
				f.labels, f.weights = append(f.labels, e.labels[row]), append(f.weights, weight)
			}
		}
	}
	f.table.Reset(f.signals, len(f.labels))
	start := 0
	for i, e := range examples {
		copyRows(f.table.Sums()[start:], e.table.Sums(), rows[i])
		for signal := range f.signals {
			copyRows(f.table.Column(signal)[start:], e.table.Column(signal), rows[i])
		}
		start += len(rows[i])
	}
}

func copyRows[T any](to, from []T, rows []int) {
	for i, row := range rows {
		to[i] = from[row]
	}
}

// sample prefers the rows that are furthest from right.
func (f *fitter) sample(moments []moment) (rows []sampled) {
	total := 0.0
	for _, m := range moments {
		total += math.Abs(m.slope) + m.curve
	}
	// Rows are drawn at even steps along the sum of their chances.
	due := f.rng.Float64()
	for row, m := range moments {
		chance := min(1, sampleRows/total*(math.Abs(m.slope)+m.curve))
		due -= chance
		if due < 0 {
			due++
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
		column := f.table.Column(best.Signal)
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
	column := f.table.Column(signal)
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

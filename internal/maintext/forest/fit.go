package forest

import (
	"math"
	"math/rand/v2"
)

// An Example is a Table with the right answers.
type Example struct {
	Table *Table
	// Labels are from 0 to 1, and Weights say how much each row matters.
	Labels, Weights []float64
}

// Options steer Fit.
type Options struct {
	Trees int
	// Signals is the number of columns in each Table.
	Signals int
	// Rate shrinks each tree, and Damping those leaves that have little weight.
	Rate, Damping float64
}

const (
	// A tree is chosen from about so many rows, and a level from this part of the signals.
	sampleRows    = 8000
	sampleSignals = 0.25
	// Questions are about multiples of grain, or about being above zero.
	grain = 4
	bins  = (Max+grain-1)/grain + 1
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
	Options
	all             Table
	labels, weights []float64
	rng             *rand.Rand
}

// Fit minimizes the weighted logistic loss. Its result depends only on its arguments.
func Fit(examples []Example, o Options) Forest {
	f := fitter{Options: o, rng: rand.New(rand.NewPCG(1, 2))}
	for _, e := range examples {
		f.labels, f.weights = append(f.labels, e.Labels...), append(f.weights, e.Weights...)
	}
	f.all.Reset(o.Signals, len(f.labels))
	for signal := range o.Signals {
		column := f.all.Column(signal)[:0]
		for _, e := range examples {
			column = append(column, e.Table.Column(signal)...)
		}
	}
	forest, sums, moments := make(Forest, o.Trees), make([]int32, f.all.stride), make([]moment, f.all.rows)
	for i := range forest {
		for row := range moments {
			p, w := 1/(1+math.Exp(-float64(sums[row])/unit)), f.weights[row]
			moments[row] = moment{w * (p - f.labels[row]), w * p * (1 - p)}
		}
		forest[i] = f.grow(f.sample(moments))
		forest[i].addTo(sums, &f.all)
	}
	return forest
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

func (f *fitter) grow(rows []sampled) (tr tree) {
	for level := range depth {
		best, bestGain := question{}, -1.0
		for signal := range f.Signals {
			if bestGain >= 0 && f.rng.Float64() > sampleSignals {
				continue
			}
			if q, gain := f.bestQuestion(rows, signal, 1<<level); gain > bestGain {
				best, bestGain = q, gain
			}
		}
		tr.questions[level] = best
		column := f.all.Column(best.signal)
		for i, r := range rows {
			if column[r.row] >= best.least {
				rows[i].leaf |= 1 << level
			}
		}
	}
	var sums [leaves]moment
	for _, r := range rows {
		sums[r.leaf].add(r.moment)
	}
	for i, m := range sums {
		tr.leaves[i] = int32(math.Round(-unit * f.Rate * m.slope / (m.curve + f.Damping)))
	}
	return tr
}

func (f *fitter) bestQuestion(rows []sampled, signal, branches int) (best question, bestGain float64) {
	var histograms [leaves / 2][bins]moment
	column := f.all.Column(signal)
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
			gains[bin] += below.gain(f.Damping) + moment{all.slope - below.slope, all.curve - below.curve}.gain(f.Damping)
			below.add(m)
		}
	}
	best.signal = signal
	for bin := 1; bin < bins; bin++ {
		if gains[bin] > bestGain {
			best.least, bestGain = uint8((bin-1)*grain+1), gains[bin]
		}
	}
	return best, bestGain
}

package main

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

var names = []string{"a", "b", "noise"}

// exclusiveOr cannot be told from any one signal.
func exclusiveOr(rng *rand.Rand, rows int) example {
	e := example{table: new(forest.Table), labels: make([]float64, rows), weights: slices.Repeat([]float64{1}, rows)}
	e.table.Reset(len(names), rows)
	for row := range rows {
		for signal := range names {
			e.table.Column(signal)[row] = uint8(rng.IntN(forest.Max + 1))
		}
		if (e.table.Column(0)[row] > 40) != (e.table.Column(1)[row] > 80) {
			e.labels[row] = 1
		}
	}
	return e
}

func TestFitFormatParsePredict(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	fitted := boost([]example{exclusiveOr(rng, 1001), exclusiveOr(rng, 998)}, options{trees: 40, signals: len(names), rate: 0.5, damping: 1})
	f, err := forest.Parse("# a comment\n"+fitted.Format(names), names)
	if err != nil || !slices.Equal(f, fitted) {
		t.Fatalf("the forest is not read back: %v", err)
	}
	unseen := exclusiveOr(rng, 203)
	f.Apply(unseen.table)
	for row, sum := range unseen.table.Sums() {
		if p := forest.Probability(sum); (p > forest.Max/2) != (unseen.labels[row] == 1) {
			t.Errorf("row %d gets %d, and is %v", row, p, unseen.labels[row])
		}
	}
	for _, text := range []string{fitted.Format([]string{"x", "y", "z"}), "a>=1 2\n"} {
		if _, err := forest.Parse(text, names); err == nil {
			t.Errorf("%.20q is accepted", text)
		}
	}
}

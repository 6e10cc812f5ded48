package forest

import (
	"math/rand/v2"
	"slices"
	"testing"
)

var names = []string{"a", "b", "noise"}

// exclusiveOr cannot be told from any one signal.
func exclusiveOr(rng *rand.Rand, rows int) Example {
	e := Example{Table: new(Table), Labels: make([]float64, rows), Weights: slices.Repeat([]float64{1}, rows)}
	e.Table.Reset(len(names), rows)
	for row := range rows {
		for signal := range names {
			e.Table.Column(signal)[row] = uint8(rng.IntN(Max + 1))
		}
		if (e.Table.Column(0)[row] > 40) != (e.Table.Column(1)[row] > 80) {
			e.Labels[row] = 1
		}
	}
	return e
}

func TestFitFormatParsePredict(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	fitted := Fit([]Example{exclusiveOr(rng, 1001), exclusiveOr(rng, 998)}, Options{Trees: 40, Signals: len(names), Rate: 0.5, Damping: 1})
	f, err := Parse("# a comment\n"+fitted.Format(names), names)
	if err != nil || !slices.Equal(f, fitted) {
		t.Fatalf("the forest is not read back: %v", err)
	}
	unseen := exclusiveOr(rng, 203)
	for row, p := range f.Predict(nil, unseen.Table) {
		if (p > Max/2) != (unseen.Labels[row] == 1) {
			t.Errorf("row %d gets %d, and is %v", row, p, unseen.Labels[row])
		}
	}
	for _, text := range []string{fitted.Format([]string{"x", "y", "z"}), "a>=1 2\n"} {
		if _, err := Parse(text, names); err == nil {
			t.Errorf("%.20q is accepted", text)
		}
	}
}

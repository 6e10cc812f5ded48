package labelled

import "testing"

func TestF1(t *testing.T) {
	p := Page{Text: "The mill, the WHEEL: größe_2"}
	for text, want := range map[string]float64{"": 0, "Größe_2 wheel the the mill": 1, "the the the": 0.5, "größe 2": 0} {
		if got := p.F1(text); got != want {
			t.Errorf("%q scores %v, want %v", text, got, want)
		}
	}
}

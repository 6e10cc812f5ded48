package shingle

import "testing"

func hashOf(text string, sameNumbers bool) (hash uint64, words int) {
	w := Words{SameNumbers: sameNumbers}
	w.Split([]byte(text))
	return w.Hash(0, w.Len()), w.Len()
}

func TestWhatMakesNoDifference(t *testing.T) {
	for _, c := range []struct {
		a, b   string
		isSame bool
		words  int
	}{
		{"Crème brûlée, twice!", "CREME\n brule\u0301e twice", true, 3},
		{"wind\u00admill ＭＩＬＬ", "windmill mill", true, 2},
		{"ΟΔΟΣ 2024", "οδός 17", true, 2},
		{"水車は、回る。", "水車は回る", true, 5},
		{"กังหันลม", "กังหัน ลม", true, 6},
		{"mill wheel", "wheel mill", false, 2},
		{"mill wheel", "millwheel", false, 2},
		{"room b12", "room b13", false, 2},
		{"물레 방아", "마루 바위", false, 2},
	} {
		a, words := hashOf(c.a, true)
		b, _ := hashOf(c.b, true)
		if (a == b) != c.isSame || words != c.words {
			t.Errorf("%q has %d words, and is the same as %q: %v", c.a, words, c.b, a == b)
		}
	}
	a, _ := hashOf("3 sacks", false)
	b, _ := hashOf("4 sacks", false)
	if a == b {
		t.Error("numbers are the same although that is not asked for")
	}
}

// A run of words has the same hash wherever it stands.
func FuzzSplit(f *testing.F) {
	f.Add("the old", "mill wheel 水車 \xff turns")
	f.Fuzz(func(t *testing.T, before, text string) {
		var alone, after Words
		alone.Split([]byte(text))
		after.Split([]byte(before + " " + text))
		n := min(alone.Len(), MaxRun)
		if alone.Hash(alone.Len()-n, alone.Len()) != after.Hash(after.Len()-n, after.Len()) {
			t.Error("the hashes differ")
		}
	})
}

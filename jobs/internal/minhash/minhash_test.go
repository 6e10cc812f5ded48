package minhash

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/mapreduce"
)

func TestBandings(t *testing.T) {
	for similarity, want := range map[float64]Banding{LeastSimilarity: 4, FineWeb: 8, 0.9: 16, 1: hashCount} {
		if got := BandingFor(similarity); got != want {
			t.Errorf("%v gives bands of %d, want %d", similarity, got, want)
		}
	}
}

// Corpora hold signatures, so another one for the same text needs another textPrefix.
func TestSignaturesStayTheSame(t *testing.T) {
	const want = "m1:OY6MGaHojCJYP_HMOxk31LNJ0U2fODhRQNsAWfn75HJrPGonu4EL2Iou2IDvTHoi3E0VjCyB"
	signature, _ := new(Signer).Sign([]byte("The miller of Éperon ground 12 sacks, and then 水車 stood still. กังหันลม"))
	if got := signature.String(); !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	signature, _ := new(Signer).Sign([]byte("one word"))
	f.Add(signature.String())
	f.Add("m2:AAAA")
	f.Fuzz(func(t *testing.T, text string) {
		if text == signature.String() {
			if parsed, err := Parse(text); parsed != signature || err != nil {
				t.Fatalf("%v, %v", parsed, err)
			}
		}
		parsed, err := Parse(text)
		if again, _ := Parse(parsed.String()); err == nil && (again != parsed || !strings.HasPrefix(text, textPrefix)) {
			t.Errorf("%q is accepted as %v", text, parsed)
		}
	})
}

func TestClustersAreTheConnectedGroups(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	const count = 3 * chunkSize
	firsts, marked := make([][]int, count), make([]bool, count)
	neighbours := make([][]int, count)
	for i := range count {
		firsts[i], marked[i] = []int{i}, rng.IntN(200) == 0
		for rng.IntN(10) < 3 {
			first := rng.IntN(i + 1)
			firsts[i] = append(firsts[i], first)
			neighbours[i], neighbours[first] = append(neighbours[i], first), append(neighbours[first], i)
		}
	}
	placeOf := func(i int) place { return place{i / 1000, int64(i % 1000 / 10), int64(i % 10)} }
	var got []Verdict
	err := judge(nil, func(yield func(place, link) bool) {
		for i := range count {
			for _, first := range firsts[i] {
				yield(placeOf(i), link{Input: uint64(7 * (i / 1000)), First: placeOf(first), IsEarlier: marked[i]})
			}
		}
	}, func(id mapreduce.ItemID, v Verdict) {
		if p := placeOf(len(got)); id != (mapreduce.ItemID{Input: uint64(7 * p.Input), Offset: p.Offset, Ordinal: p.Ordinal}) {
			t.Fatalf("verdict %d goes to %v", len(got), id)
		}
		got = append(got, v)
	})
	if err != nil || len(got) != count {
		t.Fatal(len(got), err)
	}
	seen := make([]bool, count)
	for first := range count {
		if seen[first] {
			continue
		}
		group := []int{first}
		seen[first] = true
		for i := 0; i < len(group); i++ {
			for _, next := range neighbours[group[i]] {
				if !seen[next] {
					seen[next] = true
					group = append(group, next)
				}
			}
		}
		isEarlier := slices.ContainsFunc(group, func(i int) bool { return marked[i] })
		for _, i := range group {
			if want := (Verdict{len(group), i == first, isEarlier}); got[i] != want {
				t.Fatalf("document %d: %+v, want %+v", i, got[i], want)
			}
		}
	}
}

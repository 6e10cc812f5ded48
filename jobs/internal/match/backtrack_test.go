package match

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/htmltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// compareWithRegexp passes over a pattern that is not valid.
func compareWithRegexp(t *testing.T, pattern string, longest bool, text []byte) {
	reference, err := regexp.Compile(pattern)
	if err != nil {
		return
	}
	if longest {
		reference.Longest()
	}
	want := slices.DeleteFunc(reference.FindAllIndex(text, -1), func(m []int) bool { return m[0] == m[1] })
	tree, _ := syntax.Parse(pattern, syntax.Perl)
	p, err := newProgram(tree, longest)
	if err != nil {
		t.Fatal(err)
	}
	var b backtracker
	var got [][]int
	b.reset(p, text, 0, math.MaxInt64)
	for from := 0; from < len(text); {
		start, end, err := b.next(from, len(text))
		if err != nil {
			t.Fatal(err)
		}
		if from = end; start < end {
			got = append(got, []int{start, end})
		}
	}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Fatalf("%q (longest: %t) in %q:\ngot  %v\nwant %v", pattern, longest, text, got, want)
	}
}

func randomPattern(rng *rand.Rand, depth int) string {
	atoms := []string{"a", "b", "é", "(?i:k)", ".", "(?s:.)", "[^a]", `\w`, `\b`, `\B`, "(?m:^)", "(?m:$)", `\z`, "", "ab"}
	repeats := []string{"*", "+", "?", "*?", "+?", "??", "{2}", "{0,3}"}
	switch choice := rng.IntN(5); {
	case depth == 0 || choice == 0:
		return atoms[rng.IntN(len(atoms))]
	case choice == 1:
		return "(" + randomPattern(rng, depth-1) + "|" + randomPattern(rng, depth-1) + ")"
	case choice == 2:
		return "(?:" + randomPattern(rng, depth-1) + ")" + repeats[rng.IntN(len(repeats))]
	}
	return randomPattern(rng, depth-1) + randomPattern(rng, depth-1)
}

func TestBacktrackerAgreesWithRegexp(t *testing.T) {
	testenv.Slow(t)
	letters := []string{"a", "a", "a", "b", "b", "é", "\u212a", "K", " ", "\n", "\xff", "\xc3", "\xa9", "\xe2\x84"}
	rng := rand.New(rand.NewPCG(7, 1))
	for i := range 10_000 {
		compareWithRegexp(t, randomPattern(rng, 5), i%3 == 0, htmltest.Soup(rng, letters, 200))
	}
}

func FuzzBacktracker(f *testing.F) {
	f.Add(`x(.*y)?`, false, []byte("xaxéy\nx"))
	f.Add(`(a*|b)*?\b`, true, []byte("aab ba"))
	f.Fuzz(compareWithRegexp)
}

func stepsTaken(s *Searcher, text []byte) int64 {
	return baseSteps + stepsPerByte*int64(len(text)) - s.progress[0].steps
}

func TestAllMatchesTakeLinearTime(t *testing.T) {
	const n = 40_000
	text := bytes.Repeat([]byte(`<a href="é">`), n)
	for _, pattern := range []string{`href="(.*\.pdf)?`, `<.*z|href`, `(?s)href(.*?\.pdf)?`, `a(.*.*.*z)?`} {
		s := searcher(t, []string{pattern}, Options{})
		if got := find(t, s, text); len(got) != n || stepsTaken(s, text) > 20*int64(len(text)) {
			t.Errorf("%s: %d matches in %d steps", pattern, len(got), stepsTaken(s, text))
		}
	}
}

func TestMaxCountEndsTheSearch(t *testing.T) {
	text := bytes.Repeat([]byte("ab1 "), window)
	for _, pattern := range []string{"ab", `a\w+`, `\d.`} {
		s := searcher(t, []string{pattern}, Options{MaxCount: 2})
		if got := find(t, s, text); len(got) != 2 || got[1].End > 8 || stepsTaken(s, text) > 100 {
			t.Errorf("%s: %d matches in %d steps", pattern, len(got), stepsTaken(s, text))
		}
	}
}

func TestMatchesAcrossWindows(t *testing.T) {
	patterns := []string{"needle", `ne+d\w+`, "ee"}
	s := searcher(t, patterns, Options{})
	for shift := range 8 {
		tail := []byte("neeedle needle")
		want := oneByOne(patterns, Options{}, tail)
		for i := range want {
			want[i].Start += window - 6 - shift
			want[i].End += window - 6 - shift
		}
		if got := find(t, s, append(bytes.Repeat([]byte(" "), window-6-shift), tail...)); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestBudget(t *testing.T) {
	s := searcher(t, []string{"a{0,1000}[bc]"}, Options{})
	text := []byte(strings.Repeat("a", 5000))
	s.reset()
	s.progressOf(0, text).steps = 100_000
	if err := s.searchAround(0, text, 0); !errors.Is(err, errBudget) || !strings.Contains(err.Error(), "a{0,1000}") {
		t.Errorf("got %v", err)
	}
	if got := find(t, s, []byte("aab")); len(got) != 1 {
		t.Errorf("the next text gives %v", got)
	}
}

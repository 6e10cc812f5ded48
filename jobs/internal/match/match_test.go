package match

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/htmltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// oneByOne runs package regexp over the whole text for each pattern.
func oneByOne(patterns []string, o Options, text []byte) (matches []Match) {
	for i, pattern := range patterns {
		if o.Fixed {
			pattern = regexp.QuoteMeta(pattern)
		}
		if o.IgnoreCase {
			pattern = "(?i)" + pattern
		}
		for _, m := range regexp.MustCompile("(?m)"+pattern).FindAllIndex(text, -1) {
			if m[0] < m[1] {
				matches = append(matches, Match{i, m[0], m[1]})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	return matches
}

func searcher(t testing.TB, patterns []string, o Options) *Searcher {
	t.Helper()
	set, err := Compile(patterns, o)
	if err != nil {
		t.Fatal(err)
	}
	return &Searcher{Set: set}
}

func find(t testing.TB, s *Searcher, text []byte) []Match {
	matches, err := s.Find(text)
	if err != nil {
		t.Fatal(err)
	}
	return matches
}

func TestAgreesWithRegexp(t *testing.T) {
	testenv.Slow(t)
	letters := []string{"a", "a", "b", "A", "B", "é", "É", "ж", "Ж", "1", " ", "\n", "@", "`", "ab", "abab"}
	syntax := append([]string{".", "a*", "b+", `\b`, `\B`, "^", "$", `\A`, `\z`, `\d`, `\w+`, `\s`, "[^a]", "(a|bb)", "|", "(?:ab){2,3}", "(?i:aÉ)", "(?s:.)", "a??", `\x{FFFD}`}, letters...)
	rng := rand.New(rand.NewPCG(6, 1))
	found := 0
	for range 4000 {
		o := Options{Fixed: rng.IntN(2) == 0, IgnoreCase: rng.IntN(2) == 0}
		pieces := syntax
		if o.Fixed {
			pieces = letters
		}
		patterns := make([]string, 1+rng.IntN(1+rng.IntN(40)))
		for i := range patterns {
			patterns[i] = pieces[rng.IntN(len(pieces))] + string(htmltest.Soup(rng, pieces, 4))
		}
		s := searcher(t, patterns, o)
		text := htmltest.Soup(rng, append([]string{"\xff", "\xc3"}, letters...), 120)
		got, want := find(t, s, text), oneByOne(patterns, o, text)
		if !slices.Equal(got, want) {
			t.Fatalf("%q with %+v in %q:\ngot  %v\nwant %v", patterns, o, text, got, want)
		}
		found += len(got)
	}
	if found < 10_000 {
		t.Errorf("only %d matches were compared", found)
	}
}

func TestWholeWords(t *testing.T) {
	text := []byte("cats cat_ Mühle mühlen aa a a (cat)")
	var got []string
	for _, m := range find(t, searcher(t, []string{"cat|cats", "mühle", "hle", "a a"}, Options{Words: true, IgnoreCase: true}), text) {
		got = append(got, string(m.Context(text, 1)))
	}
	if want := []string{"cats ", " Mühle ", " a a ", "(cat)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLiteralsThatStartAlikeAreSpread(t *testing.T) {
	var patterns []string
	for i := range 20_000 {
		patterns = append(patterns, fmt.Sprintf("https://www.example.com/%05d/index.html", i))
	}
	s := searcher(t, patterns, Options{Fixed: true})
	if set := s.Set.literals; len(set.tables) != 1 || len(set.alone) > 0 {
		t.Fatalf("%d passes", len(set.tables)+len(set.alone))
	}
	for _, bucket := range s.Set.literals.tables[0].known {
		if len(bucket) > 2 {
			t.Fatalf("%d literals share a gram", len(bucket))
		}
	}
	if got := find(t, s, []byte(patterns[12345])); len(got) != 1 || got[0].Pattern != 12345 {
		t.Errorf("got %v", got)
	}
}

func TestExpressionsThatStartAlikeAreSpread(t *testing.T) {
	var patterns []string
	for i := range 1000 {
		patterns = append(patterns, fmt.Sprintf("https://www.site%d.test", i))
	}
	s := searcher(t, patterns, Options{})
	if find(t, s, []byte("https://www.other.test")); len(s.hits) > 20 {
		t.Errorf("%d expressions are tried", len(s.hits))
	}
}

func TestReadPatterns(t *testing.T) {
	got, err := ReadPatterns("list", []byte("\ufeffa, b\r\n\r\n# note\r\n\\#tag\r\nC# \r\n#hashtag\n#[0-9a-f]{6}\n## title\n#\n#\tnote\n// note\n//cdn.test\n```go\n\\# 1\n"))
	if want := []string{"a, b", "#tag", "C#", "#hashtag", "#[0-9a-f]{6}", "//cdn.test", "```go", "# 1"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, err := ReadPatterns("list", []byte("\n")); err == nil || !strings.Contains(err.Error(), "no patterns") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkFind(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	var many []string
	for range 10_000 {
		many = append(many, fmt.Sprintf("%s%x", htmltest.Soup(rng, strings.Fields("ta ne ri so la me co di pu"), 4), 0x10000+rng.IntN(1<<20)))
	}
	for name, patterns := range map[string][]string{
		"literal": {"newsletter"}, "common letters": {"relation"}, "folded": {"(?i)newsletter"}, "cyrillic": {"(?i)мельница"},
		"many": many, "expression": {`UA-\d+-\d+`}, "email": {`[\w.]+@[\w.]+`}, "no literal": {`\d{9,}`},
	} {
		s := searcher(b, patterns, Options{})
		b.Run(name, func(b *testing.B) { htmltest.Benchmark(b, func(p htmltest.Page) { find(b, s, p.Body) }) })
	}
}

// BenchmarkRegexp is what BenchmarkFind/email would cost without this package.
func BenchmarkRegexp(b *testing.B) {
	expression := regexp.MustCompile(`[\w.]+@[\w.]+`)
	htmltest.Benchmark(b, func(p htmltest.Page) { expression.FindAllIndex(p.Body, -1) })
}

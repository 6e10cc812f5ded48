package maintext

import (
	goflag "flag"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/warcmill/warcmill/internal/charset"
	"github.com/warcmill/warcmill/internal/htmlscan/htmltest"
	"github.com/warcmill/warcmill/internal/maintext/forest"
	"github.com/warcmill/warcmill/internal/maintext/labelled"
	"github.com/warcmill/warcmill/internal/testenv"
)

var (
	fit      = goflag.Bool("fit", false, "fit the trees to the tuning half, and rewrite blocks.trees")
	validate = goflag.Bool("validate", false, "cross-validate on the tuning half")
)

const credit = `# Written by "go test -run Fit -fit". Fitted to labels from WCXB (Murrough Foley, CC BY 4.0).
`

// A lesson is a labelled page, described by its signals.
type lesson struct {
	labelled.Page
	*Extractor
	example forest.Example
	source  int // numbers the page
	variant
}

// A variant alters a page, to stand for kinds of page that the labels lack.
type variant struct {
	// A bare page has no class words, and a short one few of its blocks.
	bare, short bool
	weight      float64
}

var variants = []variant{{weight: 1}, {bare: true, weight: 0.25}, {short: true, weight: 0.15}, {bare: true, short: true, weight: 0.1}}

// tuningLessons never returns a page of the held-out half.
func tuningLessons(t *testing.T, m *model) (lessons []lesson) {
	labels, err := labelled.Read(testenv.Shared(t, "corpus/main-text.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	pages := map[string]htmltest.Page{}
	for _, p := range htmltest.Corpus(t) {
		pages[p.URL] = p
	}
	for i, label := range slices.DeleteFunc(labels, labelled.Page.HeldOut) {
		p, ok := pages[label.URL]
		if !ok {
			t.Fatalf("the corpus lacks %s", label.URL)
		}
		html, _ := new(charset.Decoder).ToUTF8(p.Body, p.ContentType, "", true)
		for _, v := range variants {
			l := lesson{Page: label, Extractor: new(Extractor), source: i, variant: v}
			l.prepare(m, html, rand.New(rand.NewPCG(uint64(len(lessons)), 0)))
			lessons = append(lessons, l)
		}
	}
	return lessons
}

func (l *lesson) prepare(m *model, html []byte, rng *rand.Rand) {
	words := m.words
	if l.bare {
		words = &vocabulary{tags: words.tags}
	}
	l.parser.parse(words, html)
	d := &l.parser.document
	var blocks [][]string
	for _, b := range d.blocks {
		blocks = append(blocks, labelled.Words(string(d.text[b.from:b.to])))
	}
	labels, wanted := align(blocks, labelled.Words(l.Text)), 0.0
	keep := slices.Repeat([]bool{true}, len(blocks))
	if l.short {
		keep = shorten(d, labels, rng)
	}
	l.describe(m)
	l.example.Table = &l.table
	for i := range blocks {
		wanted += float64(count(keep[i])) * labels[i] * float64(len(blocks[i]))
	}
	for i, block := range blocks {
		if keep[i] {
			// A block matters as much as it moves its page's score, up to a point.
			weight := l.weight * min(0.1, float64(len(block)+2)/(wanted+200))
			l.example.Labels, l.example.Weights = append(l.example.Labels, labels[i]), append(l.example.Weights, weight)
		}
	}
}

// shorten leaves the first few blocks of content, and a few of the others.
func shorten(d *document, labels []float64, rng *rand.Rand) (keep []bool) {
	content, others := 2+rng.IntN(8), 5+rng.IntN(40)
	var kept []block
	before := []int32{0}
	for i, b := range d.blocks {
		stays := rng.IntN(len(labels)) < others
		if labels[i] > 0.5 {
			stays, content = content > 0, content-1
		}
		if keep = append(keep, stays); stays {
			kept = append(kept, b)
		}
		before = append(before, int32(len(kept)))
	}
	for i := range d.nodes {
		n := &d.nodes[i]
		had := max(1, n.end-n.first)
		n.first, n.end = before[n.first], before[n.end]
		n.images, n.inputs = n.images*(n.end-n.first)/had, n.inputs*(n.end-n.first)/had
	}
	d.blocks = kept
	return keep
}

// align returns the part of each block's words that is in want. Long runs are
// matched first and each wanted word once, so that a heading is not credited to
// the table of contents.
func align(blocks [][]string, want []string) (parts []float64) {
	words := slices.Concat(blocks...)
	found, used := make([]bool, len(words)), make([]bool, len(want))
	match := func(at, n int, places []int) {
		for _, from := range places {
			if from+n <= len(want) && slices.Equal(words[at:at+n], want[from:from+n]) &&
				!slices.Contains(used[from:from+n], true) && !slices.Contains(found[at:at+n], true) {
				for ; at < len(words) && from < len(want) && words[at] == want[from] && !found[at] && !used[from]; at, from = at+1, from+1 {
					found[at], used[from] = true, true
				}
				return
			}
		}
	}
	places := map[string][]int{}
	for i, word := range want {
		places[word] = append(places[word], i)
	}
	for _, n := range []int{30, 10, 4} {
		for at := 0; at+n <= len(words); at++ {
			if !found[at] {
				match(at, n, places[words[at]])
			}
		}
	}
	at := 0
	for _, block := range blocks {
		if len(block) > 1 {
			match(at, len(block), places[block[0]])
		}
		hits := 0
		for _, f := range found[at : at+len(block)] {
			hits += int(count(f))
		}
		parts, at = append(parts, float64(hits)/float64(max(1, len(block)))), at+len(block)
	}
	return parts
}

func fitTo(m *model, lessons []lesson) forest.Forest {
	var examples []forest.Example
	for _, l := range lessons {
		examples = append(examples, l.example)
	}
	return forest.Fit(examples, forest.Options{Trees: 240, Signals: len(m.names), Rate: 0.12, Damping: 0.5})
}

func TestFit(t *testing.T) {
	if !*fit {
		t.Skip("needs -fit")
	}
	m := newModel()
	trees := fitTo(m, tuningLessons(t, m)).Format(m.names)
	if err := os.WriteFile("blocks.trees", []byte(credit+trees), 0o666); err != nil {
		t.Fatal(err)
	}
}

// TestValidate tells whether a change helps, without a look at the held-out half.
func TestValidate(t *testing.T) {
	if !*validate {
		t.Skip("needs -validate")
	}
	const folds = 5
	m := newModel()
	lessons, scores := tuningLessons(t, m), map[string][]float64{}
	for fold := range folds {
		inFold := func(l lesson) bool { return l.source%folds == fold }
		m.forest = fitTo(m, slices.DeleteFunc(slices.Clone(lessons), inFold))
		for _, l := range lessons {
			if !inFold(l) || l.short {
				continue
			}
			groups, score := []string{"all", l.Type}, l.F1(string(l.judge(nil, m)))
			if l.bare {
				groups = []string{"all, without class words"}
			}
			for _, group := range groups {
				scores[group] = append(scores[group], score)
			}
		}
	}
	for _, group := range slices.Sorted(maps.Keys(scores)) {
		sum := 0.0
		for _, score := range scores[group] {
			sum += score
		}
		t.Logf("%.4f %s (%d pages)", sum/float64(len(scores[group])), group, len(scores[group]))
	}
}

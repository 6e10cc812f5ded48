package maintext

import (
	"math"
	"slices"
	"sync"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

// unfitted has no trees and no lexicon, because the embedded ones may not fit changed signals.
var unfitted = sync.OnceValue(func() *model { return newModel(Lexicon{}) })

// SignalNames names the columns of a round's table.
func SignalNames(round int) []string {
	m := unfitted()
	if round == 0 {
		return slices.Clone(m.names[:columnsOf(m.signals[:m.firstSignals])])
	}
	return slices.Clone(m.names)
}

// A Sample is a page in the steps of its extraction, for tools/fit-maintext.
type Sample struct {
	document document
	judgment judgment
	// names holds the words of each node's class, id, role and itemprop.
	names [][]string
	// isForeign hides the words of its text.
	isForeign bool
}

// Lacks takes from a page what older pages, or those in other languages, do not have.
type Lacks struct {
	// Names are class words, and Landmarks elements such as <nav> and <article>.
	Names, Landmarks, Declarations, KnownWords bool
}

// NewSample cuts a page into blocks.
func NewSample(html []byte, lacks Lacks) *Sample {
	words := *unfitted().words
	if lacks.Names {
		words.words, words.whole = nil, nil
	}
	if lacks.Landmarks {
		for _, tag := range []h.Tag{h.Main, h.Article, h.Nav, h.Footer, h.Aside, h.Header, h.Figure, h.Figcaption, h.Time} {
			words.tags[tag] = 0
		}
	}
	p := new(parser)
	p.start(&words, html, math.MaxInt32, &Options{})
	p.parse()
	s := &Sample{document: p.document, names: make([][]string, len(p.nodes)), isForeign: lacks.KnownWords}
	if lacks.Declarations {
		s.document.declared = declared{statements: [statementCount][]byte{title: p.statements[title]}}
	}
	if !lacks.Names {
		s.readNames(&p.scan, html)
	}
	return s
}

func (s *Sample) readNames(scan *h.Scanner, html []byte) {
	scan.Reset(html)
	for i, n := range s.document.nodes {
		for more := true; more && scan.End() < int(n.tagEnd); {
			more = scan.Next()
		}
		attrs := scan.Pick(elementAttrs)
		for attr := attrClass; attr <= attrItemprop; attr++ {
			for name, rest := cutName(attrs.Value(attr)); len(name) > 0; name, rest = cutName(rest) {
				var words nameWords
				words.split(name)
				for w := range words.count {
					s.names[i] = append(s.names[i], string(words.span(w, w+1)))
				}
			}
		}
	}
}

// Blocks returns the text of each block.
func (s *Sample) Blocks() (texts []string) {
	for i := range s.document.blocks {
		texts = append(texts, string(s.document.textOf(&s.document.blocks[i])))
	}
	return texts
}

// Keep drops the blocks for which keep is false, as if the page never had them.
func (s *Sample) Keep(keep []bool) {
	d := &s.document
	var kept []block
	var text []byte
	keptBefore := []int32{0}
	for i, b := range d.blocks {
		if keep[i] {
			from := len(text)
			text = append(text, d.textOf(&b)...)
			b.from, b.to = from, len(text)
			kept = append(kept, b)
		}
		keptBefore = append(keptBefore, int32(len(kept)))
	}
	d.blocks, d.text = kept, text
	for i := range d.nodes {
		n := &d.nodes[i]
		had := max(1, n.end-n.first)
		n.first, n.end = keptBefore[n.first], keptBefore[n.end]
		has := n.end - n.first
		n.images, n.inputs = n.images*has/had, n.inputs*has/had
		n.children, n.repeats = min(n.children, has), min(n.repeats, max(0, has-1))
	}
}

// HasOneSubject is false for a page that says what it is, and is no article or discussion.
func (s *Sample) HasOneSubject() bool { return s.document.hasOneSubject() }

// Begin forgets every round.
func (s *Sample) Begin() { s.judgment.take(&s.document) }

// Rows numbers the blocks that the next round judges.
func (s *Sample) Rows() []int32 { return s.judgment.rows }

// Sum returns the log-odds of a block so far.
func (s *Sample) Sum(block int32) int32 { return s.judgment.sums[block] }

// Words returns those that a lexicon would weigh for a block.
func (s *Sample) Words(block int32) (names, text []string) {
	j, b := &s.judgment, &s.document.blocks[block]
	for n := b.node; n != 0 && !j.isWrapper(n); n = j.nodes[n].parent {
		names = append(names, s.names[n]...)
	}
	worded := j.wordedText(b)
	for _, w := range appendWords(nil, worded) {
		text = append(text, spelling(worded[w.from:w.to]))
	}
	return names, text
}

// spelling is the same for the words that have one hash.
func spelling(word []byte) string {
	var letters []rune
	for _, r := range string(word) {
		if int(r) < len(lowerCase()) {
			r = rune(lowerCase()[r])
		}
		if r != '0' || len(letters) == 0 || letters[len(letters)-1] != '0' {
			letters = append(letters, r)
		}
	}
	return string(letters)
}

// A Reader weighs samples by one lexicon.
type Reader struct {
	names          map[string]int16
	model, foreign model
}

// NewReader prepares a lexicon for many samples.
func NewReader(l Lexicon) *Reader {
	r := &Reader{names: l.Names, model: *newModel(l), foreign: *unfitted()}
	r.foreign.book = make(phrasebook, 1)
	return r
}

// Describe returns the table of a round, with the sums so far.
func (r *Reader) Describe(s *Sample, round int) *forest.Table {
	for i := 0; round == 1 && i < len(s.names); i++ {
		n := &s.document.nodes[i]
		n.nameWeight = 0
		for _, word := range s.names[i] {
			n.nameWeight += r.names[word]
		}
	}
	if s.isForeign {
		s.judgment.describe(&r.foreign, round)
	} else {
		s.judgment.describe(&r.model, round)
	}
	return &s.judgment.table
}

// EndRound applies trees to the table that Describe has returned.
func (s *Sample) EndRound(round int, trees forest.Forest) {
	trees.Apply(&s.judgment.table)
	s.judgment.endRound(round)
}

// MainText returns what the rounds have chosen.
func (s *Sample) MainText() string {
	j := &s.judgment
	j.excludeByWording()
	j.settle()
	var lengths lengthsByScore
	lengths.add(j.blocks, j.scores)
	j.keep(lengths.threshold())
	var w writer
	w.start(nil, 0, &Options{})
	w.write(&j.survey)
	return string(w.finish())
}

package maintext

import (
	"bytes"
	"math/bits"
	"slices"
	"strconv"
	"unicode/utf8"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

// A signal is a few things that are measured together of every block, each from
// 0 to forest.Max. None depends on a site or on the words of a language.
type signal struct {
	names []string
	// fill gets a column for each name.
	fill func(s *survey, columns [][]uint8)
}

// ofBlock makes a signal from a function of a block and its number.
func ofBlock(name string, measure func(s *survey, b *block, i int32) uint8) signal {
	return signal{[]string{name}, func(s *survey, columns [][]uint8) {
		for i := range columns[0] {
			columns[0][i] = measure(s, &s.blocks[i], int32(i))
		}
	}}
}

// A region is an element around a block.
type region struct {
	name string
	node func(s *survey, p *place) int32
}

var regionMeasures = [...]string{"weight", "length", "linked", "images", "inputs"}

// signal takes the first few regionMeasures, once for all the blocks in a row
// that share the region.
func (r region) signal(measures int) signal {
	var names []string
	for _, name := range regionMeasures[:measures] {
		names = append(names, r.name+"."+name)
	}
	return signal{names, func(s *survey, columns [][]uint8) {
		last, values := int32(-1), [len(regionMeasures)]uint8{}
		for i := range s.blocks {
			if number := r.node(s, &s.places[s.blocks[i].node]); number != last {
				n, t := &s.nodes[number], s.within(number)
				last, values = number, [...]uint8{s.weight(t), t.meanLength(), t.linkedShare(), share(n.images, t.blocks), share(n.inputs, t.blocks)}
			}
			for m, column := range columns {
				column[i] = values[m]
			}
		}
	}}
}

func regions() []region {
	all := []region{
		{"item", func(_ *survey, p *place) int32 { return p.item }},
		{"series", func(s *survey, p *place) int32 { return s.nodes[p.item].parent }},
	}
	for level, least := range regionBlocks {
		all = append(all, region{"around" + strconv.Itoa(int(least)), func(_ *survey, p *place) int32 { return p.around[level] }})
	}
	return all
}

// windows are runs of blocks, counted from the block in question.
var windows = []struct {
	name     string
	from, to int32
}{{"previous", -1, 0}, {"next", 1, 2}, {"before", -4, 0}, {"after", 1, 5}, {"near", -10, 11}}

func allSignals() []signal {
	return slices.Concat(textSignals(), kindSignals(), positionSignals(), contextSignals(), hintSignals())
}

func textSignals() []signal {
	return []signal{
		ofBlock("length", func(_ *survey, b *block, _ int32) uint8 { return scale(b.length) }),
		ofBlock("linked", func(_ *survey, b *block, _ int32) uint8 { return share(b.linked, b.length) }),
		ofBlock("linked-within", func(_ *survey, b *block, _ int32) uint8 { return share(b.linkedWithin, b.length) }),
		ofBlock("emphasized", func(_ *survey, b *block, _ int32) uint8 { return share(b.emphasized, b.length) }),
		ofBlock("operable", func(_ *survey, b *block, _ int32) uint8 { return share(b.operable, b.length) }),
		ofBlock("code", func(_ *survey, b *block, _ int32) uint8 { return share(b.code, b.length) }),
		ofBlock("digits", func(_ *survey, b *block, _ int32) uint8 { return share(b.digits, b.length) }),
		ofBlock("stops", func(_ *survey, b *block, _ int32) uint8 { return scale(b.stops) }),
		ofBlock("ends-in-stop", func(s *survey, b *block, _ int32) uint8 {
			r, _ := utf8.DecodeLastRune(s.text[b.from:b.to])
			return flag(isStop(r))
		}),
		ofBlock("cut-short", func(s *survey, b *block, _ int32) uint8 {
			end := s.text[max(b.from, b.to-16):b.to]
			return flag(bytes.Contains(end, []byte("…")) || bytes.Contains(end, []byte("...")))
		}),
		ofBlock("copyright", func(s *survey, b *block, _ int32) uint8 {
			return flag(bytes.Contains(s.text[b.from:b.to], []byte("©")))
		}),
		ofBlock("repeated", func(s *survey, _ *block, i int32) uint8 { return flag(s.facts[i].repeated) }),
		ofBlock("copies", func(s *survey, _ *block, i int32) uint8 { return scale(s.texts.sizes[s.facts[i].text]) }),
		ofBlock("in-title", func(s *survey, _ *block, i int32) uint8 { return s.facts[i].inTitle }),
		ofBlock("in-description", func(s *survey, _ *block, i int32) uint8 { return s.facts[i].inDescription }),
	}
}

func kindSignals() []signal {
	kind := func(name string, tags *h.Set) signal {
		return ofBlock("is-"+name, func(_ *survey, b *block, _ int32) uint8 { return flag(tags[b.kind]) })
	}
	return []signal{
		kind("paragraph", h.NewSet(h.P)), kind("heading", headings), kind("h1", h.NewSet(h.H1)),
		kind("item", h.NewSet(h.Li, h.Dd, h.Dt)), kind("cell", h.NewSet(h.Td, h.Th)), kind("div", h.NewSet(h.Div)),
	}
}

func positionSignals() []signal {
	return []signal{
		ofBlock("prose-before", func(s *survey, _ *block, i int32) uint8 { return share(s.before[i].prose, s.page.prose) }),
		ofBlock("prose-after", func(s *survey, _ *block, i int32) uint8 {
			return share(s.page.prose-s.before[i+1].prose, s.page.prose)
		}),
		ofBlock("since-prose", func(s *survey, _ *block, i int32) uint8 { return scale(i - s.facts[i].lastProse) }),
		ofBlock("until-prose", func(s *survey, _ *block, i int32) uint8 { return scale(s.facts[i].nextProse - i) }),
		ofBlock("from-headline", func(s *survey, _ *block, i int32) uint8 { return offset(i - s.headline) }),
		ofBlock("links-from-headline", func(s *survey, _ *block, i int32) uint8 {
			between := s.run(min(i, s.headline), max(i, s.headline))
			return share(between.linked, between.length)
		}),
		ofBlock("from-body", func(s *survey, _ *block, i int32) uint8 {
			body := &s.nodes[s.body]
			return offset(min(0, i-body.first) + max(0, i+1-body.end))
		}),
		ofBlock("in-body", func(s *survey, b *block, _ int32) uint8 { return flag(s.places[b.node].withBody == s.body) }),
		ofBlock("below-body", func(s *survey, b *block, _ int32) uint8 {
			p := &s.places[b.node]
			return scale(p.depth - s.places[p.withBody].depth)
		}),
		region{"with-headline", func(_ *survey, p *place) int32 { return p.withHeadline }}.signal(1),
		region{"with-body", func(_ *survey, p *place) int32 { return p.withBody }}.signal(1),
		region{"body", func(s *survey, _ *place) int32 { return s.body }}.signal(1),
		ofBlock("page.prose", func(s *survey, _ *block, _ int32) uint8 { return scale(s.page.prose / 64) }),
	}
}

func contextSignals() []signal {
	alike := func(s *survey, i int32) totals { return s.byPath[s.facts[i].path] }
	all := []signal{
		ofBlock("alike.blocks", func(s *survey, _ *block, i int32) uint8 { return scale(alike(s, i).blocks) }),
		ofBlock("alike.weight", func(s *survey, _ *block, i int32) uint8 { return s.weight(alike(s, i)) }),
		ofBlock("alike.length", func(s *survey, _ *block, i int32) uint8 { return alike(s, i).meanLength() }),
		ofBlock("heading.linked", func(s *survey, _ *block, i int32) uint8 {
			return s.run(s.facts[i].heading, s.facts[i].heading+1).linkedShare()
		}),
	}
	for _, w := range windows {
		all = append(all, signal{[]string{w.name + ".length", w.name + ".linked"}, func(s *survey, columns [][]uint8) {
			for i := range int32(len(s.blocks)) {
				t := s.run(i+w.from, i+w.to)
				columns[0][i], columns[1][i] = t.meanLength(), t.linkedShare()
			}
		}})
	}
	for _, r := range regions() {
		all = append(all, r.signal(len(regionMeasures)))
	}
	return all
}

func hintSignals() []signal {
	strongest := func(name string, hints ...hint) signal {
		return signal{[]string{"in-" + name}, func(s *survey, columns [][]uint8) {
			column := columns[0]
			clear(column)
			for _, x := range hints {
				if !s.hinted.has(x) {
					continue
				}
				for i := range column {
					column[i] = max(column[i], s.places[s.blocks[i].node].hints[x])
				}
			}
		}}
	}
	// A single hint may be too rare to learn from, so they come in groups too.
	all := []signal{
		strongest("any-frame", inNav, inFooter, inAside, inMenu, inBottom, inSide, inContents),
		strongest("any-extra", inRelated, inSocial, inSignup, inPopup, inConsent, inPromo, inFilter),
		strongest("any-content", inMain, inArticle, inProse),
	}
	for x := range hintCount {
		all = append(all, strongest(hintDefinitions[x].name, x))
	}
	return all
}

func (t totals) meanLength() uint8  { return scale(t.length / max(1, t.blocks)) }
func (t totals) linkedShare() uint8 { return share(t.linked, t.length) }

func flag(condition bool) uint8 { return uint8(forest.Max * count(condition)) }

// share puts a fraction on the scale of signals.
func share[N int | int32 | int64](part, whole N) uint8 {
	return uint8(min(forest.Max, forest.Max*int64(part)/max(1, int64(whole))))
}

// scale puts a count on the scale of signals: eight steps for each doubling.
func scale(n int32) uint8 {
	if n <= 0 {
		return 0
	}
	size := bits.Len32(uint32(n))
	return uint8(min(forest.Max, 8*size+int(uint64(n)<<4>>size&7)))
}

// offset is like scale for a distance in either direction.
func offset(n int32) uint8 { return 64 + scale(n)/2 - scale(-n)/2 }

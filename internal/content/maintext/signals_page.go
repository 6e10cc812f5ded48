package maintext

import (
	"math/bits"
	"slices"
	"unicode/utf8"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

// firstSignals are few and cheap, since every block gets them.
func firstSignals() []signal {
	return []signal{
		ofBlock("length", func(_ *survey, b *block, _ int32) uint8 { return scale(b.length) }),
		ofBlock("linked", func(_ *survey, b *block, _ int32) uint8 { return share(b.linked, b.length) }),
		ofBlock("copies", func(s *survey, _ *block, i int32) uint8 { return scale(s.texts.sizes[s.facts[i].text]) }),
		ofBlock("heading", func(_ *survey, b *block, _ int32) uint8 { return 16 * ((7 - b.heading) % 7) }),
		ofBlock("from-headline", func(s *survey, _ *block, i int32) uint8 { return offset(i - s.headline) }),
		ofBlock("from-body", func(s *survey, _ *block, i int32) uint8 { return offsetFrom(&s.nodes[s.body], i) }),
		ofBlock("from-story", func(s *survey, _ *block, i int32) uint8 { return offsetFrom(&s.nodes[s.story], i) }),
		ofBlock("like-opening", func(s *survey, _ *block, i int32) uint8 {
			return flag(int(s.opening) < len(s.blocks) && s.facts[i].path == s.facts[s.opening].path)
		}),
		ofPage("story-prose", func(s *survey) uint8 { return scale(s.within(s.story).prose / 16) }),
		ofBlock("below-body", func(s *survey, b *block, _ int32) uint8 {
			p := &s.places[b.node]
			return scale(p.depth - s.places[p.withBody].depth)
		}),
		ofBlock("prose-before", func(s *survey, _ *block, i int32) uint8 { return share(s.before[i].prose, s.page.prose) }),
		ofBlock("alike.weight", func(s *survey, _ *block, i int32) uint8 { return s.weight(s.byPath[s.facts[i].path]) }),
		region{"with-headline", func(s *survey, b *block) int32 { return s.places[b.node].withHeadline }}.signal(weigh, "weight"),
		around(0).signal(describe, regionMeasures...),
		around(2).signal(describe, regionMeasures...),
		near.signal(),
		ofPage("prose", func(s *survey) uint8 { return scale(s.page.prose / 64) }),
		ofPage("has-one-subject", func(s *survey) uint8 { return flag(s.hasOneSubject()) }),
		strongest("any-frame", inNav, inFooter, inAside, inMenu, inBottom, inSide, inContents, inTop),
		strongest("any-extra", inRelated, inSocial, inSignup, inPopup, inConsent, inPromo, inFilter),
		strongest("any-content", inMain, inArticle, inProse),
	}
}

func furtherSignals() []signal {
	return slices.Concat(textSignals(), kindSignals(), positionSignals(), contextSignals(), hintSignals(), wordSignals())
}

var regionMeasures = []string{"weight", "length", "linked", "images", "inputs"}

func describe(s *survey, number int32) regionValues {
	n, t := &s.nodes[number], s.within(number)
	return regionValues{s.weight(t), t.meanLength(), t.linkedShare(), share(n.images, t.blocks), share(n.inputs, t.blocks)}
}

func weigh(s *survey, number int32) regionValues { return regionValues{s.weight(s.within(number))} }

func (w window) signal() signal {
	return signal{[]string{w.name + ".length", w.name + ".linked"}, func(s *survey, columns [][]uint8) {
		for row, i := range s.rows {
			t := s.run(i+w.from, i+w.to)
			columns[0][row], columns[1][row] = t.meanLength(), t.linkedShare()
		}
	}}
}

func textSignals() []signal {
	return []signal{
		ofBlock("linked-within", func(_ *survey, b *block, _ int32) uint8 { return share(b.linkedWithin, b.length) }),
		ofBlock("emphasized", func(_ *survey, b *block, _ int32) uint8 { return share(b.emphasized, b.length) }),
		ofBlock("italic", func(_ *survey, b *block, _ int32) uint8 {
			return flag(b.style&italic != 0 && 2*b.emphasized > b.length)
		}),
		ofBlock("operable", func(_ *survey, b *block, _ int32) uint8 { return share(b.operable, b.length) }),
		ofBlock("code", func(_ *survey, b *block, _ int32) uint8 { return share(b.code, b.length) }),
		ofBlock("digits", func(_ *survey, b *block, _ int32) uint8 { return share(b.digits, b.length) }),
		ofBlock("stops", func(_ *survey, b *block, _ int32) uint8 { return scale(b.stops) }),
		ofBlock("ends-in-stop", func(s *survey, b *block, _ int32) uint8 {
			r, _ := utf8.DecodeLastRune(s.textOf(b))
			return flag(isStop(r))
		}),
		ofBlock("repeated", func(s *survey, _ *block, i int32) uint8 { return flag(s.facts[i].isRepeat) }),
		ofBlock("in-title", func(s *survey, _ *block, i int32) uint8 { return s.facts[i].inTitle }),
		ofBlock("described", func(s *survey, _ *block, i int32) uint8 { return flag(s.facts[i].isDescribed) }),
	}
}

func kindSignals() []signal {
	kind := func(name string, tags *h.Set) signal {
		return ofBlock("is-"+name, func(_ *survey, b *block, _ int32) uint8 { return flag(tags[b.kind]) })
	}
	ofGenre := func(name string, g genre) signal {
		return ofPage(name, func(s *survey) uint8 { return flag(s.genres&g != 0) })
	}
	return []signal{
		kind("paragraph", h.NewSet(h.P)), kind("item", h.NewSet(h.Li, h.Dd, h.Dt)), kind("cell", h.NewSet(h.Td, h.Th)), kind("div", h.NewSet(h.Div)),
		ofGenre("article", anArticle), ofGenre("discussion", aDiscussion), ofGenre("product", aProduct), ofGenre("listing", aListing),
		ofPage("body-weight", func(s *survey) uint8 { return s.weight(s.within(s.body)) }),
		ofPage("headline-length", func(s *survey) uint8 { return s.run(s.headline, s.headline+1).meanLength() }),
		ofPage("messages", func(s *survey) uint8 { return scale(s.messages) }),
	}
}

func positionSignals() []signal {
	fromHeadline := func(s *survey, i int32) totals { return s.run(min(i, s.headline)+1, max(i, s.headline)) }
	return []signal{
		ofBlock("since-prose", func(s *survey, _ *block, i int32) uint8 { return scale(i - s.facts[i].lastProse) }),
		ofBlock("links-from-headline", func(s *survey, _ *block, i int32) uint8 { return fromHeadline(s, i).linkedShare() }),
		ofBlock("linked-from-headline", func(s *survey, _ *block, i int32) uint8 { return scale(fromHeadline(s, i).linked / 4) }),
		ofBlock("prose-from-headline", func(s *survey, _ *block, i int32) uint8 { return scale(fromHeadline(s, i).prose / 16) }),
		ofBlock("teasers-from-headline", func(s *survey, _ *block, i int32) uint8 {
			return offset(4 * (s.facts[i].linkedHeadings - s.facts[s.headline].linkedHeadings))
		}),
		ofBlock("from-lead", func(s *survey, _ *block, i int32) uint8 { return offset(i-s.lead) & flag(s.lead >= 0) }),
		ofBlock("from-article", func(s *survey, _ *block, i int32) uint8 {
			return offsetFrom(&s.nodes[s.article], i) & flag(s.article > 0)
		}),
		ofBlock("like-first-prose", func(s *survey, _ *block, i int32) uint8 {
			first := s.facts[s.headline].nextProse
			return flag(int(first) < len(s.blocks) && s.facts[i].path == s.facts[first].path)
		}),
		ofBlock("above-headline", func(s *survey, b *block, _ int32) uint8 {
			return scale(s.places[s.blocks[s.headline].node].depth - s.places[s.places[b.node].withHeadline].depth)
		}),
		region{"with-lead", func(s *survey, b *block) int32 { return s.places[b.node].withLead }}.signal(describe, regionMeasures[:3]...),
		region{"with-body", func(s *survey, b *block) int32 { return s.places[b.node].withBody }}.signal(weigh, "weight"),
	}
}

func contextSignals() []signal {
	alike := func(s *survey, i int32) totals { return s.byPath[s.facts[i].path] }
	return []signal{
		ofBlock("alike.blocks", func(s *survey, _ *block, i int32) uint8 { return scale(alike(s, i).blocks) }),
		ofBlock("alike.length", func(s *survey, _ *block, i int32) uint8 { return alike(s, i).meanLength() }),
		ofBlock("alike.linked", func(s *survey, _ *block, i int32) uint8 { return alike(s, i).linkedShare() }),
		ofBlock("heading.linked", func(s *survey, _ *block, i int32) uint8 {
			return s.run(s.facts[i].heading, s.facts[i].heading+1).linkedShare()
		}),
		previous.signal(), next.signal(),
		item.signal(describe, regionMeasures...), series.signal(describe, regionMeasures[:4]...), around(3).signal(describe, regionMeasures[:3]...),
	}
}

func strongest(name string, hints ...hint) signal {
	var set hintSet
	for _, x := range hints {
		set |= 1 << x
	}
	return signal{[]string{"in-" + name}, func(s *survey, columns [][]uint8) {
		for row, i := range s.rows {
			p, most := &s.places[s.blocks[i].node], uint8(0)
			for found := p.hinted & set; found != 0; found &= found - 1 {
				most = max(most, p.hints[bits.TrailingZeros64(uint64(found))])
			}
			columns[0][row] = most
		}
	}}
}

func hintSignals() []signal {
	var names []string
	for x := range hintCount {
		names = append(names, "in-"+hintDefinitions[x].name)
	}
	return []signal{{names, func(s *survey, columns [][]uint8) {
		for _, column := range columns {
			clear(column)
		}
		for row, i := range s.rows {
			p := &s.places[s.blocks[i].node]
			for hints := p.hinted; hints != 0; hints &= hints - 1 {
				x := bits.TrailingZeros64(uint64(hints))
				columns[x][row] = p.hints[x]
			}
		}
	}}}
}

func wordSignals() []signal {
	ofWording := func(name string, measure func(w *wording, i int32) uint8) signal {
		return ofBlock(name, func(s *survey, _ *block, i int32) uint8 { return measure(&s.wordings[i], i) })
	}
	ofNames := func(name string, measure func(w nameWeights) int16) signal {
		return ofBlock(name, func(s *survey, b *block, _ int32) uint8 { return centered(int32(measure(s.places[b.node].names))) })
	}
	since := func(label, i int32) uint8 { return (forest.Max - scale(i-label)) & flag(label >= 0) }
	return []signal{
		ofWording("words", func(w *wording, _ int32) uint8 { return w.weight }),
		ofWording("topical", func(w *wording, _ int32) uint8 { return w.topical }),
		ofWording("after-more", func(w *wording, i int32) uint8 { return since(w.afterMore, i) }),
		ofWording("after-comments", func(w *wording, i int32) uint8 { return since(w.afterComments, i) }),
		ofWording("under-more", func(w *wording, _ int32) uint8 { return flag(w.sectionCues.has(ofMore)) }),
		ofWording("notice", func(w *wording, _ int32) uint8 { return flag(w.cues&notices != 0) }),
		ofWording("read-also", func(w *wording, _ int32) uint8 { return flag(w.opening.has(ofReadAlso)) }),
		ofWording("appeal", func(w *wording, _ int32) uint8 { return flag(w.cues.has(ofAppeal)) }),
		ofWording("credit", func(w *wording, _ int32) uint8 { return flag(w.cues.has(ofCredit)) }),
		ofNames("names", func(w nameWeights) int16 { return w.sum }),
		ofNames("names.least", func(w nameWeights) int16 { return w.least }),
		ofNames("names.most", func(w nameWeights) int16 { return w.most }),
	}
}

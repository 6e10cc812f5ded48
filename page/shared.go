package page

import "github.com/warcmill/warcmill/internal/decode/lend"

func init() {
	lend.HandOn = func(p lend.Page, turn lend.Turn) { p.(*Page).handOn(turn) }
	lend.WasEstimated = func(p lend.Page) bool { return p.(*Page).wasEstimated }
}

func (p *Page) handOn(turn lend.Turn) {
	p.document = nil // A job may have changed the tree.
	p.hidesLabel = p.labelWasAhead && !turn.WantsLabel
	if p.converted != nil {
		p.converted.isInUse = false
	}
	p.isShared, p.wasEstimated = !turn.IsLast, false
	if p.isShared && p.kind == WARC {
		p.reader.extractor.get().BeginPage()
	}
}

// keepIfShared copies a large record before it is streamed, so that the next job can
// stream it too.
func (p *Page) keepIfShared() error {
	if !p.isShared || p.kind != WARC || p.rec.Size() <= lend.MaxBlock || p.content.IsLoaded() {
		return nil
	}
	kept, err := p.rec.Keep()
	if err != nil {
		p.isShared = false // The record itself tells the others what is wrong with it.
		return err
	}
	p.rec = kept
	return p.content.Open(kept)
}

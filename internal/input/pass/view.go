package pass

import (
	"errors"

	"github.com/warcmill/warcmill/internal/content/capture"
	"github.com/warcmill/warcmill/internal/content/watjson"
	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// view is a record's part in a capture. A WAT record plays that of the record
// which it describes.
type view struct {
	rec     *warc.Record
	isWAT   bool
	kind    warc.Type
	id, url string
	links   []string // the ids of the records that it names
	label   []string // the languages that the crawler found
}

// viewer makes views, and keeps the buffers for that.
type viewer struct {
	doc   watjson.Doc
	pages page.Reader
}

func (v *viewer) view(rec *warc.Record) (view, error) {
	out, header := view{rec: rec, kind: rec.Type()}, rec.Header()
	if watjson.Holds(rec) && rec.Size() <= lend.MaxBlock {
		if err := v.doc.Read(rec, false); err == nil {
			header = v.doc.WARCHeader.Header()
			out.isWAT, out.kind = true, warc.Type(header.Get("WARC-Type"))
			if out.kind == "" { // from an ARC file
				out.kind = warc.TypeResponse
			}
		} else if !errors.Is(err, watjson.ErrForeign) {
			return out, err
		}
	}
	out.id, out.url = capture.BareID(header.Get("WARC-Record-ID")), capture.BareID(header.Get("WARC-Target-URI"))
	out.links = header.Values("WARC-Concurrent-To")
	if !capture.IsCapture(out.kind) { // a revisit refers to another capture
		out.links = append(append(out.links, header.Values("WARC-Refers-To")...), header.Values("WARC-Segment-Origin-ID")...)
	}
	for i, id := range out.links {
		out.links[i] = capture.BareID(id)
	}
	return out, nil
}

// label returns the languages in the metadata record that was viewed last.
func (v *viewer) label(metadata *view) []string {
	if metadata.isWAT {
		return capture.ParseLabel(v.doc.Fields().Get(capture.LabelField))
	}
	return capture.ReadLabel(metadata.rec)
}

// filterView is a view as a filter sees it.
type filterView struct {
	filter.Capture
	viewer *viewer
	view   *view
	kind   warc.Type
	// final says that no label will come, and wantsLabel that one would matter.
	final, wantsLabel bool
}

func (v *viewer) forFilter(of *view, final bool) (*filterView, error) {
	c := &filterView{Capture: filter.OfRecord(of.rec), viewer: v, view: of, kind: of.kind, final: final}
	if of.isWAT && capture.IsCapture(of.kind) {
		if p, err := v.page(of.rec); err == nil {
			c.Capture = filter.OfPage(p)
		} else if !errors.Is(err, page.ErrNotCapture) {
			return nil, err
		}
	}
	return c, nil
}

func (c *filterView) Type() warc.Type { return c.kind }

// Languages gives what a job would see: the label, or else the page's own word.
func (c *filterView) Languages() ([]string, error) {
	switch {
	case !c.final:
		c.wantsLabel = true
		return nil, nil
	case len(c.view.label) > 0:
		return c.view.label, nil
	case c.view.isWAT || !capture.IsCapture(c.view.kind):
		return c.Capture.Languages()
	}
	p, err := c.viewer.page(c.view.rec)
	if err != nil {
		return nil, err
	}
	codes, err := p.Languages()
	if errors.Is(err, warc.ErrTooLarge) {
		return nil, nil // it declares none that can be read
	}
	return codes, err
}

// page returns a record as a page. Its block must be in memory or kept.
func (v *viewer) page(rec *warc.Record) (*page.Page, error) {
	return page.FromRecord(rec, &page.RecordOptions{Reader: &v.pages})
}

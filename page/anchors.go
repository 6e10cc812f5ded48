package page

import (
	"github.com/warcmill/warcmill/internal/content/extract"
	"github.com/warcmill/warcmill/internal/content/watjson"
)

// AppendAnchorTexts appends the Text of each of [Page.Anchors] that has one. It
// spares a program that wants no more than that the copying of every URL. The
// strings share one allocation.
func (p *Page) AppendAnchorTexts(dst []string) ([]string, error) {
	if err := p.check(Links); err != nil {
		return dst, err
	}
	list := &p.reader.links
	list.reset()
	if p.kind == WAT {
		entities := watjson.EntitiesOf(p.rec)
		if list.addWATTexts(&p.reader.doc, entities, !entities.Raw); !list.isUTF8(&p.reader.decoder) {
			list.addWATTexts(&p.reader.doc, entities, false)
		}
	} else {
		html, _, err := p.html()
		if err != nil {
			return dst, err
		}
		_, found := p.reader.extractor.Anchors(html)
		if err := extract.CheckLinks(found); err != nil {
			return dst, err
		}
		for i := range found {
			list.add(found[i].Text)
		}
	}
	all, start := string(list.bytes), 0
	for _, end := range list.ends {
		if end > start {
			dst, start = append(dst, all[start:end]), end
		}
	}
	return dst, nil
}

func (s *linkStrings) addWATTexts(doc *watjson.Doc, entities watjson.Entities, unchecked bool) {
	s.reset()
	for i := range doc.Links {
		switch l := &doc.Links[i]; {
		case !l.Anchor:
		case unchecked && l.Literal:
			s.addCollapsed(doc.Inside(l.Text))
		default:
			s.addCollapsed(entities.Text(doc.At(l.Text)))
		}
	}
}

package page

import "github.com/warcmill/warcmill/internal/content/extract"

// scan is what one pass over a page's HTML has found. Its memory is the reader's.
type scan struct {
	isDone bool
	// isAsked says that a caller wanted it, and not only its anchors.
	isAsked bool
	base    []byte
	links   []extract.Link
}

// fill runs find, unless that has been done.
func (s *scan) fill(html []byte, find func(html []byte) ([]byte, []extract.Link)) {
	if !s.isDone {
		s.base, s.links = find(html)
		s.isDone = true
	}
}

func (p *Page) scanLinks(html []byte) (base []byte, links []extract.Link) {
	s := &p.linkScan
	s.fill(html, p.reader.extractor.get().Links)
	s.isAsked = true
	return s.base, s.links
}

func (p *Page) scanLinksWithImages(html []byte) (base []byte, links []extract.Link) {
	s := &p.imageLinkScan
	s.fill(html, p.reader.extractor.get().LinksWithImages)
	s.isAsked = true
	return s.base, s.links
}

// scanAnchors picks them from all links where those are wanted too, to save a pass.
func (p *Page) scanAnchors(html []byte) (base []byte, links []extract.Link) {
	r, s, all := p.reader, &p.anchorScan, &p.linkScan
	if s.isDone {
		return s.base, s.links
	}
	s.isDone = true
	if r.scansImageLinks || p.imageLinkScan.isDone {
		all = &p.imageLinkScan
		all.fill(html, r.extractor.get().LinksWithImages)
	} else if r.scansLinks {
		all.fill(html, r.extractor.get().Links)
	}
	if !all.isDone || len(all.links) > extract.MaxLinks {
		s.base, s.links = r.extractor.get().Anchors(html)
		return s.base, s.links
	}
	r.anchors = r.anchors[:0]
	for i := range all.links {
		if link := &all.links[i]; link.Element == "a" && link.Attr == "href" {
			r.anchors = append(r.anchors, *link)
		}
	}
	s.base, s.links = all.base, r.anchors
	return s.base, s.links
}

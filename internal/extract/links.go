package extract

import h "github.com/warcmill/warcmill/internal/htmlscan"

// urlAttrs lists the attributes that hold a URL, by element.
var urlAttrs = [256][]string{
	h.A: {"href"}, h.Area: {"href"}, h.Link: {"href"},
	h.Img:   {"src", "longdesc"},
	h.Form:  {"action"},
	h.Frame: {"src"}, h.Iframe: {"src"}, h.Embed: {"src"}, h.Script: {"src"},
	h.Audio: {"src"}, h.Track: {"src"}, h.Source: {"src"},
	h.Video:    {"src", "poster"},
	h.Input:    {"src", "formaction"},
	h.Button:   {"formaction"},
	h.Menuitem: {"icon"},
	h.Object:   {"codebase", "cdata", "data"},
	h.Applet:   {"codebase", "cdata"},
	h.Q:        {"cite"}, h.Blockquote: {"cite"}, h.Del: {"cite"}, h.Ins: {"cite"},
}

// Links returns every URL that the page's elements name, in the order of their
// start tags, and the href of its <base>, or nil. They are those of a WAT
// file's Links, and also each <link href> and <script src>.
func (e *Extractor) Links(html []byte) (base []byte, links []Link) {
	s, list := &e.scan, &e.links
	s.Reset(html)
	list.reset()
	inAnchor, inStyle := false, false
	for s.Next() {
		if inAnchor {
			inAnchor = e.anchor.step(s, list)
		}
		if inStyle {
			list.addStyleSheet(s.Text())
		}
		tag := s.Tag()
		if tag == h.Base || tag == h.Template {
			list.base.see(s, &list.values)
		}
		isStart := s.Kind() == h.StartTag
		inStyle = isStart && s.NextMode() == h.RawText && tag == h.Style
		if isStart && list.addElement(s) && tag == h.A {
			inAnchor = e.anchor.open(s, list)
		}
	}
	if inAnchor {
		e.anchor.abandon(list)
	}
	return list.base.href, list.links
}

// addElement adds the links of a start tag. It reports whether the last of
// them is in one of the element's urlAttrs.
func (l *linkList) addElement(s *h.Scanner) (own bool) {
	tag, attrs := s.Tag(), s.Attrs()
	for _, a := range attrs {
		switch string(a.Name) {
		case "background":
			l.add(elementName(s), "background").Href = a.Value.Decode(&l.values)
		case "data-href":
			l.add(elementName(s), "data-href").Href = a.Value.Decode(&l.values)
		case "data-uri":
			l.add(elementName(s), "data-uri").Href = a.Value.Decode(&l.values)
		case "onclick":
			if tag != h.Div && tag != h.Input {
				continue
			}
			if url := clickTarget(a.Value.Decode(&l.values)); url != nil {
				l.add(tag.String(), "onclick").Href = url
			}
		}
	}
	for i, name := range urlAttrs[tag] {
		for _, a := range attrs {
			if string(a.Name) != name {
				continue
			}
			link := l.add(tag.String(), name)
			link.Href, own = a.Value.Decode(&l.values), true
			if i == 0 {
				describe(link, s, &l.values)
			}
		}
	}
	return own
}

func elementName(s *h.Scanner) string {
	if s.Tag() != h.Unknown {
		return s.Tag().String()
	}
	return string(s.AppendName(nil))
}

// describe copies the attributes that say more about an element's link.
func describe(link *Link, s *h.Scanner, values *[]byte) {
	for _, a := range s.Attrs() {
		switch string(a.Name) {
		case "rel":
			link.Rel = a.Value.Decode(values)
		case "alt":
			link.Alt = a.Value.Decode(values)
		case "title":
			link.Title = a.Value.Decode(values)
		case "target":
			link.Target = a.Value.Decode(values)
		case "hreflang":
			link.Hreflang = a.Value.Decode(values)
		case "type":
			link.Type = a.Value.Decode(values)
		case "method":
			link.Method = a.Value.Decode(values)
		}
	}
}

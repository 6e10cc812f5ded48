package extract

import h "github.com/warcmill/warcmill/internal/content/htmlscan"

var (
	// blocks are the elements that a browser's default style sets apart from
	// the text around them.
	blocks = h.NewSet(h.Address, h.Article, h.Aside, h.Blockquote, h.Body, h.Br, h.Caption, h.Center, h.Dd,
		h.Details, h.Dialog, h.Dir, h.Div, h.Dl, h.Dt, h.Fieldset, h.Figcaption, h.Figure, h.Footer, h.Form,
		h.H1, h.H2, h.H3, h.H4, h.H5, h.H6, h.Header, h.Hgroup, h.Hr, h.Legend, h.Li, h.Listing, h.Main, h.Menu,
		h.Nav, h.Ol, h.Optgroup, h.Option, h.P, h.Plaintext, h.Pre, h.Search, h.Section, h.Summary, h.Table,
		h.Tbody, h.Td, h.Tfoot, h.Th, h.Thead, h.Tr, h.Ul, h.Xmp)

	tableParts = h.NewSet(h.Caption, h.Tbody, h.Td, h.Tfoot, h.Th, h.Thead, h.Tr)

	// Text ends a line at lineBreakers and puts a space at wordBreakers. They
	// follow Common Crawl's WET files, and add the blocks that those overlook.
	lineBreakers = func() *h.Set {
		set := blocks.With(h.Button, h.Canvas, h.Col, h.Colgroup, h.Embed, h.Map, h.Noframes, h.Noscript,
			h.Object, h.Output, h.Progress, h.Textarea, h.Title, h.Video)
		for tag, isWordBreaker := range wordBreakers {
			set[tag] = set[tag] && !isWordBreaker
		}
		return set
	}()
	wordBreakers = h.NewSet(h.Cite, h.Datalist, h.Details, h.Iframe, h.Img, h.Input, h.Label, h.Legend,
		h.Optgroup, h.Option, h.Q, h.Select, h.Summary, h.Td, h.Time)

	preformatted = h.NewSet(h.Listing, h.Pre)
)

// isShown reports whether the scanner's text is for reading. Scripts and style
// sheets are not, nor is the unparsed fallback in iframe, noembed and noframes.
func isShown(s *h.Scanner) bool {
	return !s.IsCode() && (s.Mode() != h.RawText || s.Holder() == "xmp")
}

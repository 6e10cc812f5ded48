// Package maintext finds the content of a page, without its navigation, banners,
// footers and lists of related items, and writes it as plain text or Markdown.
//
// One pass of the scanner cuts the page into blocks. Each is described by
// general signals, such as its length, its share of links and the class words
// around it, and forests of small decision trees weigh those.
package maintext

// Options say what is written, and how. The zero value gives the main text, plain.
type Options struct {
	// All keeps every block, and Comments those under an article too.
	All, Comments bool
	Markdown      bool
	// Links keeps links in Markdown, and Images are those that it may show, in the
	// page's order. Both need Resolve, which returns "" for an address not to be shown.
	Links   bool
	Images  []Image
	Resolve func(href string) string
}

// An Extractor holds the memory that is reused from page to page. The zero
// value is ready. It serves one goroutine at a time.
type Extractor struct {
	parser   parser
	judgment judgment
	writer   writer
}

// Append appends the text of a page, which must be valid UTF-8. In plain text each
// block has a line, and a table's row has its cells parted by tabs. There is no
// newline at the end.
func (e *Extractor) Append(dst, html []byte, o Options) []byte {
	m := fitted()
	e.writer.start(dst, len(html), &o)
	e.parser.start(m.words, html, roomFor(html), &o)
	if more := e.parser.parse(); more {
		e.writeParts(m, html, &o)
		return e.writer.finish()
	}
	e.judge(m, &o)
	var lengths lengthsByScore
	lengths.add(e.parser.blocks, e.judgment.scores)
	e.write(lengths.threshold(), &o)
	return e.writer.finish()
}

func (e *Extractor) judge(m *model, o *Options) {
	e.judgment.take(&e.parser.document)
	if !o.All {
		e.judgment.score(m)
	}
}

// write writes the blocks whose score reaches least.
func (e *Extractor) write(least uint8, o *Options) {
	s := &e.judgment.survey
	if o.All {
		least = 0
	}
	s.keep(least)
	if o.Comments {
		s.keepComments()
	}
	e.writer.write(s)
}

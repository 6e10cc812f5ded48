package maintext

import h "github.com/warcmill/warcmill/internal/content/htmlscan"

// A document is a page as a list of blocks and the tree above them.
type document struct {
	nodes  []node
	blocks []block
	text   []byte
	declared
	markup
}

// A node is an element that holds text. Node 0 is the document.
type node struct {
	hints hintSet
	// path is the same for elements that are styled alike, all the way up.
	path       uint64
	parent     int32
	first, end int32 // its blocks
	// children counts those with text, and repeats those styled like the one before.
	children, repeats int32
	images, inputs    int32
	// number is a cell's column, the count of columns of a row or a table, a numbered
	// item's number and a numbered list's next one.
	number int32
	// tagEnd is where its start tag ends in the page.
	tagEnd int32
	// nameWeight is what the lexicon makes of its class and id.
	nameWeight int16
	tag        h.Tag
	// isHeaded marks a table that has a <th>, and isNumbered an item of an <ol>.
	isHeaded, isNumbered bool
}

func (n *node) holds(block int32) bool { return n.first <= block && block < n.end }

// A block is a paragraph, heading, list item, cell or other run of text that a
// browser sets apart. It is kept or dropped as a whole.
type block struct {
	from, to int   // in the document's text
	node     int32 // the innermost element that holds all of it
	firstRun int32
	kind     h.Tag // the innermost block-level element
	heading  uint8 // its level, or 0
	style    style // of its first text

	// Lengths are in Latin letters or their equivalent; see measure.
	length, linked, linkedWithin, emphasized, operable, code int32
	digits, stops                                            int32
}

func (d *document) textOf(b *block) []byte { return d.text[b.from:b.to] }

// A style is what text inherits from the elements around it.
type style uint16

const (
	linked style = 1 << iota
	linkedWithin
	bold
	italic
	operable
	code
	preformatted
	// formula is the style of a run that stands for TeX.
	formula
	// typeset text may hold TeX between delimiters, for a script to display.
	typeset
	// A hidden block is read, and left out unless the page shows little else.
	hidden
	// An unseen phrase is not read, but an element in it may show a formula.
	unseen
	// Struck text is not read either, up to the next block, since its element may be left open.
	struck
	ignored
	// In a <nav> or <footer> most attributes are not worth reading, unless all text is wanted.
	marginal

	unread = unseen | struck | ignored
)

// markup is what only Markdown needs of a page.
type markup struct {
	runs     []run
	pictures []picture
	// values holds what runs refer to. Value 0 is empty.
	values     [][]byte
	valueBytes []byte
	// typesetsTeX says that the page loads a script which displays formulas.
	typesetsTeX bool
}

// A run is text in one style. It ends where the next begins, or with its block.
type run struct {
	from int
	// link is the number of a value, and so is detail: the TeX of a formula, or
	// the language of preformatted code.
	link, detail int32
	style        style
	isDisplay    bool
}

// A picture is one of Options.Images, at its place in the document.
type picture struct {
	image *Image
	// before is the block that follows, and holder the nearest element with text.
	before, holder int32
}

func (m *markup) emptied() markup {
	return markup{runs: m.runs[:0], pictures: m.pictures[:0], values: append(m.values[:0], nil), valueBytes: m.valueBytes[:0]}
}

// addValue copies value, and returns its number.
func (m *markup) addValue(value []byte) int32 {
	start := len(m.valueBytes)
	m.valueBytes = append(m.valueBytes, value...)
	m.values = append(m.values, m.valueBytes[start:])
	return int32(len(m.values) - 1)
}

func (d *document) runsOf(i int32) []run {
	if int(i)+1 < len(d.blocks) {
		return d.runs[d.blocks[i].firstRun:d.blocks[i+1].firstRun]
	}
	return d.runs[d.blocks[i].firstRun:]
}

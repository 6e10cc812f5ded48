// Package jsonld finds the JSON-LD in a page, repairs the usual slips of its
// authors, and walks it without building a tree.
package jsonld

import (
	"bytes"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
)

// Block is the content of one <script type="application/ld+json">.
type Block struct {
	// Value is nil if the block is beyond repair.
	Value Value
	// Repaired says that the block was not valid JSON as written.
	Repaired bool
}

// Finder holds the memory that is reused from page to page. The zero value is
// ready. A Block is valid until the Finder makes the next.
type Finder struct {
	scanner htmlscan.Scanner
	repairer
	attribute []byte
}

var scripts = htmlscan.NewSet(htmlscan.Script)

// WalkBlocks visits the blocks of HTML in UTF-8, except those that are blank.
func (f *Finder) WalkBlocks(html []byte, visit func(Block)) {
	s := &f.scanner
	for s.Reset(html); s.Seek(scripts); {
		if s.Kind() != htmlscan.StartTag {
			continue
		}
		f.attribute = f.attribute[:0]
		if !IsType(s.Attr("type").Decode(&f.attribute)) || !s.Next() {
			continue
		}
		if text := bytes.TrimSpace(s.Text()); len(text) > 0 {
			visit(f.Parse(text))
		}
	}
}

// IsType reports whether the type attribute of a script marks JSON-LD.
func IsType(attribute []byte) bool {
	mediaType, _, _ := bytes.Cut(attribute, []byte(";"))
	return htmlscan.EqualFold(bytes.TrimSpace(mediaType), "application/ld+json")
}

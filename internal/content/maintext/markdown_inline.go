package maintext

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/markdown"
	"github.com/warcmill/warcmill/internal/content/mathml"
)

// A piece is text of one kind within a line, without space at either end.
type piece struct {
	from, to int
	style    style
	// url is where it links to, or "".
	url       string
	tex       []byte
	isDisplay bool
}

// writeInline writes a block's text. Headings and cells cannot break their line.
func (w *writer) writeInline(i int32, in markdown.Context) {
	b, runs := &w.blocks[i], w.runsOf(i)
	isOneLine := in.InCell || in.InHeading
	// Taking back a superscript can leave a line empty.
	hasWritten := false
	for from := b.from; from < b.to; {
		to := b.to
		if n := bytes.IndexByte(w.text[from:to], '\n'); n >= 0 {
			to = from + n
		}
		runs = w.cutPieces(runs, from, to, b.style, in)
		from = to + 1
		switch {
		case len(w.pieces) == 0:
			continue
		case hasWritten && isOneLine:
			w.out = append(w.out, ' ')
		case hasWritten:
			w.out = append(w.out, "  "...)
			w.newLine()
		}
		start := len(w.out)
		w.writeLinks(w.pieces, in)
		if !isOneLine {
			w.out = markdown.EscapeLineStart(w.out, start)
		}
		hasWritten = true
	}
}

// cutPieces makes the pieces of a line, and returns the runs that reach beyond it.
func (w *writer) cutPieces(runs []run, from, to int, ofBlock style, in markdown.Context) []run {
	w.pieces = w.pieces[:0]
	for {
		r, end := &runs[0], to
		if len(runs) > 1 {
			end = min(to, runs[1].from)
		}
		p := piece{from: max(from, r.from), to: end, style: r.style, isDisplay: r.isDisplay}
		if r.style&formula != 0 {
			p.tex = w.values[r.detail]
		}
		if ofBlock&preformatted != 0 {
			p.style = code
		}
		if in.InHeading {
			p.style &^= bold
		}
		if w.options.Links && r.link != 0 && p.from < p.to {
			p.url = w.address(w.values[r.link])
		}
		w.addPieces(p)
		if len(runs) == 1 || runs[1].from > to {
			return runs
		}
		runs = runs[1:]
	}
}

// addPieces sets apart the formulas that a script would find in the text of p.
func (w *writer) addPieces(p piece) {
	mayHoldTeX := p.style&(code|formula) == 0 && (w.typesetsTeX || p.style&typeset != 0)
	p.style &^= typeset
	for mayHoldTeX && p.from < p.to && len(w.pieces) < maxRuns {
		from, to := mathml.FindTeX(w.text[p.from:p.to])
		if from == to {
			break
		}
		text, found := p, mathml.FromTeX(w.text[p.from+from:p.from+to], false)
		text.to = p.from + from
		w.addPiece(text)
		w.addPiece(piece{text.to, p.from + to, formula, p.url, found.TeX, found.IsDisplay})
		p.from += to
	}
	w.addPiece(p)
}

// addPiece trims p, and joins it to the last piece if that is of its kind.
func (w *writer) addPiece(p piece) {
	if p.from >= p.to {
		return
	}
	text := trimEnd(w.text[p.from:p.to], isSpace)
	p.to = p.from + len(text)
	p.from = p.to - len(trimStart(text, isSpace))
	if p.from == p.to {
		return
	}
	if n := len(w.pieces); n > 0 {
		if last := &w.pieces[n-1]; last.style == p.style && last.url == p.url && p.style&formula == 0 {
			last.to = p.to
			return
		}
	}
	w.pieces = append(w.pieces, p)
}

// leading returns how many pieces are like the first.
func leading(pieces []piece, isLike func(a, b *piece) bool) int {
	n := 1
	for n < len(pieces) && isLike(&pieces[0], &pieces[n]) {
		n++
	}
	return n
}

// areApart reports whether a space parts two pieces. Formulas need one, or their dollars would join.
func areApart(a, b *piece) bool { return a.to < b.from || a.style&b.style&formula != 0 }

func (w *writer) writeSpaceAfter(pieces []piece, n int) {
	if n < len(pieces) && areApart(&pieces[n-1], &pieces[n]) {
		w.out = append(w.out, ' ')
	}
}

func (w *writer) writeLinks(pieces []piece, in markdown.Context) {
	lineStart := len(w.out)
	for len(pieces) > 0 {
		n := leading(pieces, func(a, b *piece) bool { return a.url == b.url })
		url := pieces[0].url
		if url != "" {
			w.out = markdown.AppendOpeningBracket(w.out)
		}
		w.writeEmphases(pieces[:n], lineStart, in)
		if url != "" {
			w.out = markdown.AppendDestination(w.out, url)
		}
		w.writeSpaceAfter(pieces, n)
		pieces = pieces[n:]
	}
}

var emphasisMarks = map[style]string{italic: "*", bold: "**", bold | italic: "***"}

// writeEmphases leaves out the asterisks where a reader would take them for text.
func (w *writer) writeEmphases(pieces []piece, lineStart int, in markdown.Context) {
	for len(pieces) > 0 {
		n := leading(pieces, func(a, b *piece) bool { return (a.style^b.style)&(bold|italic) == 0 })
		start := len(w.out)
		for i := range n {
			w.writePiece(&pieces[i], in)
			w.writeSpaceAfter(pieces[:n], i+1)
		}
		if emphasis := pieces[0].style & (bold | italic); emphasis != 0 {
			before, after := ' ', ' '
			if start > lineStart {
				before, _ = utf8.DecodeLastRune(w.out[:start])
			}
			if n < len(pieces) && !areApart(&pieces[n-1], &pieces[n]) {
				after, _ = utf8.DecodeRune(w.text[pieces[n].from:])
			}
			if marks := emphasisMarks[emphasis]; before != '*' && markdown.CanEmphasize(before, w.out[start:], after) {
				w.out = append(slices.Insert(w.out, start, []byte(marks)...), marks...)
			}
		}
		w.writeSpaceAfter(pieces, n)
		pieces = pieces[n:]
	}
}

func (w *writer) writePiece(p *piece, in markdown.Context) {
	switch text := w.text[p.from:p.to]; {
	case p.style&formula != 0:
		w.out = markdown.AppendMath(w.out, p.tex, p.isDisplay, in)
	case p.style&code != 0:
		w.out = markdown.AppendCode(w.out, text, in)
	default:
		w.out = markdown.AppendText(w.out, text, in)
	}
}

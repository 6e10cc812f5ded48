package maintext

// A writer turns the kept blocks into lines, in either style.
type writer struct {
	*survey
	options *Options
	out     []byte
	// begin is where the page's text starts in out.
	begin int
	markdownState
}

func (w *writer) start(dst []byte, pageSize int, o *Options) {
	w.out, w.begin, w.options = dst, len(dst), o
	w.addressRoom = addressRoomFor(pageSize)
}

func (w *writer) finish() []byte {
	out := w.out
	w.out, w.options = nil, nil
	return out
}

// write writes a document, or the next part of one.
func (w *writer) write(s *survey) {
	w.survey = s
	if w.options.Markdown {
		w.startMarkdown()
	}
	for i := int32(0); int(i) < len(s.blocks); {
		end, isRow := s.lineFrom(i)
		switch {
		case !s.isKept(i, end):
		case w.options.Markdown:
			end = w.writeMarkdown(i, end, isRow)
		default:
			w.writePlain(i, end, isRow)
		}
		i = end
	}
	w.writePicturesUpTo(int32(len(s.blocks)))
}

func (w *writer) writePlain(from, to int32, isRow bool) {
	if len(w.out) > w.begin {
		w.out = append(w.out, '\n')
	}
	if !isRow {
		w.out = append(w.out, w.textOf(&w.blocks[from])...)
		return
	}
	w.writeCells(from, to, "\t", func(i int32) { w.out = appendOneLine(w.out, w.textOf(&w.blocks[i])) })
}

// writeCells returns the last column that it has reached.
func (w *writer) writeCells(from, to int32, separator string, write func(i int32)) (column int32) {
	isFirst := true
	for i := from; i < to; i++ {
		if w.scores[i] == 0 {
			continue
		}
		cell := w.cellOf(i)
		if !isFirst && cell.number <= column {
			w.out = append(w.out, ' ')
		}
		for ; column < cell.number; column++ {
			w.out = append(w.out, separator...)
		}
		write(i)
		isFirst = false
	}
	return column
}

func appendOneLine(dst, text []byte) []byte {
	for _, c := range trimStart(text, isSpace) {
		if c == '\n' || c == '\t' {
			c = ' '
		}
		dst = append(dst, c)
	}
	return dst
}

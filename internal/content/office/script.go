package office

import (
	"slices"

	"github.com/warcmill/warcmill/internal/content/script"
)

// A position says how high text is set.
type position int8

const (
	baseline position = iota
	superscript
	subscript
)

// positionOf reads a percentage by which text is raised.
func positionOf(percentage []byte) position {
	switch {
	case hasPrefix(percentage, "-"):
		return subscript
	case len(percentage) > 0 && percentage[0] >= '1' && percentage[0] <= '9':
		return superscript
	}
	return baseline
}

// writeAt writes text at a position. Neighbours at one position form one script.
func (w *writer) writeAt(p position, text []byte) {
	if len(text) == 0 {
		return
	}
	if p != w.position {
		w.endScript()
		w.position = p
	}
	w.write(text)
}

// endScript spells out a script that would else run into its base, as in 10^6 and x_(i+1).
func (w *writer) endScript() {
	start, p := w.scriptStart, w.position
	w.scriptStart, w.position = -1, baseline
	if start <= 0 {
		return
	}
	sign := script.Sign(w.text[:start], w.text[start:], p == subscript)
	if sign == 0 || !w.reserve(int64(len("^()"))) {
		return
	}
	if !script.IsOneTerm(w.text[start:]) {
		w.text = append(slices.Insert(w.text, start, '('), ')')
	}
	w.text = slices.Insert(w.text, start, sign)
}

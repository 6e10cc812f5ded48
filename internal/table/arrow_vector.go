package table

// vector holds one column of a batch much as Arrow does: a missing value has
// a slot like any other.
type vector struct {
	kind    Type
	present []bool
	ints    []int64 // Int, and Time in microseconds
	floats  []float64
	bools   []bool
	text    []byte
	texts   []int32 // string i is text[texts[i]:texts[i+1]]
	lists   []int32 // list i is the strings from lists[i] to lists[i+1]
}

func (v *vector) reset() {
	v.present, v.ints, v.floats, v.bools, v.text = v.present[:0], v.ints[:0], v.floats[:0], v.bools[:0], v.text[:0]
	v.texts, v.lists = append(v.texts[:0], 0), append(v.lists[:0], 0)
}

// add appends a cell and returns about how many bytes it takes.
func (v *vector) add(c *Cell) int {
	const slotSize = 8
	present := !c.missing(v.kind)
	v.present = append(v.present, present)
	if !present {
		c = &missingCell
	}
	before := len(v.text)
	switch v.kind {
	case Int:
		v.ints = append(v.ints, c.Int)
	case Time:
		v.ints = append(v.ints, c.Time.UnixMicro())
	case Float:
		v.floats = append(v.floats, c.Float)
	case Bool:
		v.bools = append(v.bools, c.Bool)
	case String, JSON:
		if v.kind == JSON && present {
			v.endText(appendEmbeddedJSON(v.text, c.Text))
		} else {
			v.endText(appendValidUTF8(v.text, c.Text))
		}
	case Binary:
		v.endText(append(v.text, c.Text...))
	case Strings:
		for _, s := range c.List {
			v.endText(appendValidUTF8(v.text, s))
		}
		v.lists = append(v.lists, int32(len(v.texts)-1))
		before -= slotSize * len(c.List)
	}
	return slotSize + len(v.text) - before
}

var missingCell Cell

func (v *vector) endText(text []byte) {
	v.text, v.texts = text, append(v.texts, int32(len(text)))
}

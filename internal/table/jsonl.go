package table

import "bytes"

// jsonlEncoder writes each row as a JSON object on a line of its own. The rows
// of one page repeat its URL and location, so it copies what has not changed
// from the line before.
type jsonlEncoder struct {
	members  []member
	lastLine []byte
}

// member is a column, and what it held in the last line.
type member struct {
	Type
	key []byte // all that comes before the value

	reusable bool // the value was a number, or text that needed no escapes
	end      int
	number   int64
	text     struct{ from, to int }
}

// maxReusedLine keeps lines that are mostly new text from being copied twice.
const maxReusedLine = 2 << 10

func newJSONLEncoder(columns []Column) *jsonlEncoder {
	e := new(jsonlEncoder)
	before := byte('{')
	for _, c := range columns {
		e.members = append(e.members, member{Type: c.Type, key: append(appendJSONString([]byte{before}, c.Name), ':')})
		before = ','
	}
	return e
}

func (e *jsonlEncoder) appendRow(dst []byte, row []Cell) []byte {
	start, last := len(dst), e.lastLine
	from, to := 0, 0 // last[from:to] is yet to be copied
	for i := range row {
		m, c := &e.members[i], &row[i]
		if len(last) > 0 && m.repeats(c, last) {
			moved := len(dst) - start - from
			to = m.end
			m.end, m.text.from, m.text.to = m.end+moved, m.text.from+moved, m.text.to+moved
			continue
		}
		if from < to {
			dst = append(dst, last[from:to]...)
		}
		from, to = m.end, m.end
		dst = append(dst, m.key...)
		value := len(dst) - start
		dst = appendJSONValue(dst, m.Type, c)
		m.end, m.number = len(dst)-start, c.Int
		m.text.from, m.text.to = value+len(`"`), m.end-len(`"`)
		// Every escape is longer than what it stands for.
		m.reusable = !c.Null && (m.Type == Int || m.Type == String && m.text.to-m.text.from == len(c.Text))
	}
	if from < to {
		dst = append(dst, last[from:to]...)
	}
	dst = append(dst, '}', '\n')
	e.lastLine = last[:0]
	if len(dst)-start <= maxReusedLine {
		e.lastLine = append(e.lastLine, dst[start:]...)
	}
	return dst
}

func (m *member) repeats(c *Cell, line []byte) bool {
	switch {
	case !m.reusable || c.Null:
		return false
	case m.Type == Int:
		return c.Int == m.number
	}
	return bytes.Equal(c.Text, line[m.text.from:m.text.to])
}

// Package forest fits and applies boosted decision trees. The trees are
// oblivious: every level asks one question, so the answers are the bits of a
// leaf's number, and eight rows are classified at once without a branch.
package forest

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	// Max is the largest value of a signal.
	Max = 127

	depth  = 5
	leaves = 1 << depth
	// unit is the leaf value that stands for log-odds of 1.
	unit = 256
	// batch is how many rows a tree takes at once.
	batch = 8
)

// A Table holds a value up to Max for each signal and row.
type Table struct {
	rows, stride int
	values       []uint8
	sums         []int32
}

// Reset sizes the table. Its values are then undefined.
func (t *Table) Reset(signals, rows int) {
	t.rows, t.stride = rows, (rows+batch-1)/batch*batch
	t.values = slices.Grow(t.values[:0], signals*t.stride)[:signals*t.stride]
}

// Column returns a signal's values, for reading or writing.
func (t *Table) Column(signal int) []uint8 { return t.values[signal*t.stride:][:t.rows] }

// A question asks whether a signal is at least some value.
type question struct {
	signal int
	least  uint8
}

type tree struct {
	questions [depth]question
	leaves    [leaves]int32
}

// A Forest is a sum of trees. It adds integers, so every machine agrees.
type Forest []tree

// Predict appends the probability of each row to dst, on a scale of 0 to Max.
func (f Forest) Predict(dst []uint8, t *Table) []uint8 {
	t.sums = append(t.sums[:0], make([]int32, t.stride)...)
	for i := range f {
		f[i].addTo(t.sums, t)
	}
	for _, sum := range t.sums[:t.rows] {
		p, _ := slices.BinarySearch(steps[:], sum)
		dst = append(dst, uint8(p))
	}
	return dst
}

// steps are the sums at which the probability goes up by one.
var steps = func() (s [Max]int32) {
	for i := range s {
		p := (float64(i) + 0.5) / Max
		s[i] = int32(math.Round(unit * math.Log(p/(1-p))))
	}
	return s
}()

func (tr *tree) addTo(sums []int32, t *Table) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var columns [depth][]uint8
	var lifts [depth]uint64 // what carries a value that is large enough into the high bit
	for i, q := range tr.questions {
		columns[i], lifts[i] = t.values[q.signal*t.stride:][:t.stride], ones*uint64(Max+1-q.least)
	}
	for row := 0; row+batch <= len(sums); row += batch {
		answer := func(i int) uint64 { return (binary.LittleEndian.Uint64(columns[i][row:row+batch]) + lifts[i]) & highs }
		leaf := answer(0)>>7 | answer(1)>>6 | answer(2)>>5 | answer(3)>>4 | answer(4)>>3
		s := (*[batch]int32)(sums[row:])
		s[0] += tr.leaves[leaf%leaves]
		s[1] += tr.leaves[leaf>>8%leaves]
		s[2] += tr.leaves[leaf>>16%leaves]
		s[3] += tr.leaves[leaf>>24%leaves]
		s[4] += tr.leaves[leaf>>32%leaves]
		s[5] += tr.leaves[leaf>>40%leaves]
		s[6] += tr.leaves[leaf>>48%leaves]
		s[7] += tr.leaves[leaf>>56%leaves]
	}
}

// Format writes a line for each tree: its questions, then its leaves.
func (f Forest) Format(signals []string) string {
	var text strings.Builder
	for _, tr := range f {
		for _, q := range tr.questions {
			fmt.Fprintf(&text, "%s>=%d ", signals[q.signal], q.least)
		}
		fmt.Fprintln(&text, strings.Trim(fmt.Sprint(tr.leaves), "[]"))
	}
	return text.String()
}

// Parse reads what Format wrote. Lines that start with # are comments.
func Parse(text string, signals []string) (f Forest, err error) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Fields(line)
		if len(fields) != depth+leaves {
			return nil, fmt.Errorf("tree %d has %d fields, not %d", len(f)+1, len(fields), depth+leaves)
		}
		var tr tree
		for i, field := range fields[:depth] {
			name, number, _ := strings.Cut(field, ">=")
			least, err := strconv.ParseUint(number, 10, 7)
			if tr.questions[i] = (question{slices.Index(signals, name), uint8(least)}); err != nil || tr.questions[i].signal < 0 {
				return nil, fmt.Errorf("tree %d: %q asks about no known signal", len(f)+1, field)
			}
		}
		for i, field := range fields[depth:] {
			value, err := strconv.ParseInt(field, 10, 16)
			if err != nil {
				return nil, fmt.Errorf("tree %d: %w", len(f)+1, err)
			}
			tr.leaves[i] = int32(value)
		}
		f = append(f, tr)
	}
	return f, nil
}

// Package forest applies boosted decision trees. The trees are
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
	"sync"
)

const (
	// Max is the largest value of a signal.
	Max = 127

	// Depth is the number of questions in a tree.
	Depth  = 5
	leaves = 1 << Depth
	// Unit is the leaf value that stands for log-odds of 1.
	Unit = 256
	// rowsAtOnce is how many rows a tree takes at once.
	rowsAtOnce = 8
)

// A Table holds a value up to Max for each signal and row.
type Table struct {
	rows, stride int
	values       []uint8
	sums         []int32
}

// Reset sizes the table. Its values and sums are then undefined.
func (t *Table) Reset(signals, rows int) {
	t.rows, t.stride = rows, (rows+rowsAtOnce-1)/rowsAtOnce*rowsAtOnce
	t.values = slices.Grow(t.values[:0], signals*t.stride)[:signals*t.stride]
	t.sums = slices.Grow(t.sums[:0], t.stride)[:t.stride]
}

// Sums returns the log-odds of each row, for reading or writing.
func (t *Table) Sums() []int32 { return t.sums[:t.rows] }

// Column returns a signal's values, for reading or writing.
func (t *Table) Column(signal int) []uint8 { return t.values[signal*t.stride:][:t.rows] }

// A Question asks whether a signal is at least some value.
type Question struct {
	Signal int
	Least  uint8
}

// A Tree gives the leaf in whose number bit i is the answer to question i.
type Tree struct {
	Questions [Depth]Question
	Leaves    [leaves]int32
}

// A Forest is a sum of trees. It adds integers, so every machine agrees.
type Forest []Tree

// Apply adds the leaves that each row reaches to its sum.
func (f Forest) Apply(t *Table) {
	for i := range f {
		f[i].addTo(t.sums, t)
	}
}

// Probability turns a sum into a probability, on a scale of 0 to Max.
func Probability(sum int32) uint8 {
	return probabilities()[(min(max(sum, -reach), reach-1)+reach)/step]
}

// Beyond reach, a sum gives 0 or Max. Sums within a step give the same.
const reach, step = 6 * Unit, 8

var probabilities = sync.OnceValue(func() *[2 * reach / step]uint8 {
	var table [2 * reach / step]uint8
	for i := range table {
		logOdds := float64(i*step+step/2-reach) / Unit
		table[i] = uint8(math.Round(Max / (1 + math.Exp(-logOdds))))
	}
	return &table
})

func (tr *Tree) addTo(sums []int32, t *Table) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var columns [Depth][]uint8
	var lifts [Depth]uint64 // what carries a value that is large enough into the high bit
	for i, q := range tr.Questions {
		columns[i], lifts[i] = t.values[q.Signal*t.stride:][:t.stride], ones*uint64(Max+1-q.Least)
	}
	for row := 0; row+rowsAtOnce <= len(sums); row += rowsAtOnce {
		answer := func(i int) uint64 {
			return (binary.LittleEndian.Uint64(columns[i][row:row+rowsAtOnce]) + lifts[i]) & highs
		}
		leaf := answer(0)>>7 | answer(1)>>6 | answer(2)>>5 | answer(3)>>4 | answer(4)>>3
		s := (*[rowsAtOnce]int32)(sums[row:])
		s[0] += tr.Leaves[leaf%leaves]
		s[1] += tr.Leaves[leaf>>8%leaves]
		s[2] += tr.Leaves[leaf>>16%leaves]
		s[3] += tr.Leaves[leaf>>24%leaves]
		s[4] += tr.Leaves[leaf>>32%leaves]
		s[5] += tr.Leaves[leaf>>40%leaves]
		s[6] += tr.Leaves[leaf>>48%leaves]
		s[7] += tr.Leaves[leaf>>56%leaves]
	}
}

// Format writes a line for each tree: its questions, then its leaves.
func (f Forest) Format(signals []string) string {
	var text strings.Builder
	for _, tr := range f {
		for _, q := range tr.Questions {
			fmt.Fprintf(&text, "%s>=%d ", signals[q.Signal], q.Least)
		}
		fmt.Fprintln(&text, strings.Trim(fmt.Sprint(tr.Leaves), "[]"))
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
		if len(fields) != Depth+leaves {
			return nil, fmt.Errorf("tree %d has %d fields, not %d", len(f)+1, len(fields), Depth+leaves)
		}
		var tr Tree
		for i, field := range fields[:Depth] {
			name, number, _ := strings.Cut(field, ">=")
			least, err := strconv.ParseUint(number, 10, 7)
			tr.Questions[i] = Question{slices.Index(signals, name), uint8(least)}
			if err != nil || tr.Questions[i].Signal < 0 {
				return nil, fmt.Errorf("tree %d: %q asks about no known signal", len(f)+1, field)
			}
		}
		for i, field := range fields[Depth:] {
			value, err := strconv.ParseInt(field, 10, 16)
			if err != nil {
				return nil, fmt.Errorf("tree %d: %w", len(f)+1, err)
			}
			tr.Leaves[i] = int32(value)
		}
		f = append(f, tr)
	}
	return f, nil
}

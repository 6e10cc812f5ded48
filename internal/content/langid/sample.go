package langid

import (
	"bytes"
	"cmp"
	"slices"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxTextBytes is how much of a text is looked at.
	maxTextBytes = 1 << 20
	sampleBytes  = 2000
	sampleLines  = 24
)

// A sampler picks the part of a text that shows its language best.
type sampler struct {
	lines            [][]byte
	sample, composed []byte
}

// of returns about sampleBytes of text at most, valid until the next call.
func (s *sampler) of(text []byte) []byte {
	if len(text) > sampleBytes {
		text = s.shorten(text)
	}
	// The combining accents start with these bytes.
	if bytes.IndexByte(text, 0xcc) >= 0 || bytes.IndexByte(text, 0xcd) >= 0 {
		s.composed = norm.NFC.Append(s.composed[:0], text...)
		return s.composed
	}
	return text
}

// shorten takes from the longest lines, which are prose where the others are menus.
// Each gives in proportion to its length, so that one notice does not decide.
func (s *sampler) shorten(text []byte) []byte {
	s.findLongestLines(text)
	total := 0
	for _, line := range s.lines {
		total += len(line)
	}
	s.sample = s.sample[:0]
	for _, line := range s.lines {
		share := len(line) * min(sampleBytes, total) / total
		s.sample = appendSpread(s.sample, line, share)
	}
	clear(s.lines)
	return s.sample
}

// findLongestLines leaves out the repeats of a line.
func (s *sampler) findLongestLines(text []byte) {
	s.lines = s.lines[:0]
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if len(line) == 0 || len(s.lines) == sampleLines && len(line) <= len(s.lines[sampleLines-1]) {
			continue
		}
		at, repeated := slices.BinarySearchFunc(s.lines, line, func(a, b []byte) int {
			if len(a) != len(b) {
				return cmp.Compare(len(b), len(a))
			}
			return bytes.Compare(a, b)
		})
		if !repeated {
			s.lines = slices.Insert(s.lines[:min(len(s.lines), sampleLines-1)], at, line)
		}
	}
}

// appendSpread appends size bytes of line, in pieces from its whole length.
func appendSpread(sample, line []byte, size int) []byte {
	const pieceBytes = 250
	if size == len(line) {
		return append(append(sample, line...), '\n')
	}
	pieces := size/pieceBytes + 1
	for i := range pieces {
		piece := line[i*len(line)/pieces:][:size/pieces]
		sample = append(append(sample, piece...), '\n')
	}
	return sample
}

// appendGlance appends a little of the longest line in each third of a text.
func appendGlance(glance, text []byte) []byte {
	const parts, pieceBytes = 3, 80
	for part := range parts {
		var longest []byte
		for line := range bytes.Lines(text[part*len(text)/parts : (part+1)*len(text)/parts]) {
			if len(line) > len(longest) {
				longest = line
			}
		}
		glance = append(append(glance, longest[:min(len(longest), pieceBytes)]...), '\n')
	}
	return glance
}

// isPlainlyEnglish spares the commonest case the model. It goes by frequent words that
// other languages do not share.
func isPlainlyEnglish(glance []byte) bool {
	found := 0
	for word := range bytes.FieldsSeq(glance) {
		switch string(word) {
		case "the", "The", "and", "that", "with", "this", "This", "you", "your", "from", "have", "our", "which", "they", "their", "of":
			found++
		}
	}
	return found >= 3
}

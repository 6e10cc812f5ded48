package fasttext

import (
	"bytes"
	"math"
	"unicode/utf8"
)

const endOfLine = "</s>"

// A Predictor holds the scratch memory of one goroutine.
type Predictor struct {
	model   *Model
	hidden  []float32 // the sum of the input rows, and then their mean
	rows    int       // how many are in that sum
	word    []byte    // the current one, between < and >
	hashes  []uint32  // of the words so far
	row     []float32
	outputs []float64
	nodes   []float64
}

// NewPredictor returns a predictor for m.
func (m *Model) NewPredictor() *Predictor {
	return &Predictor{
		model:   m,
		hidden:  make([]float32, m.dimensions),
		row:     make([]float32, m.dimensions),
		outputs: make([]float64, len(m.labels)),
		nodes:   make([]float64, 2*len(m.tree)+1),
	}
}

// Predict returns the probability of each of the model's Labels, valid until the
// next call. The text is one line, in which a line break is a space. As in fastText,
// a probability may pass 1 by a little. All are 0 if the model knows nothing of the text.
func (p *Predictor) Predict(text []byte) []float64 {
	p.embed(text)
	if p.rows == 0 {
		clear(p.outputs)
		return p.outputs
	}
	for label := range p.outputs {
		p.outputs[label] = p.output(label)
	}
	switch p.model.loss {
	case hierarchicalSoftmax:
		descend(p.model.tree, p.outputs, p.nodes)
		copy(p.outputs, p.nodes)
	case softmax:
		applySoftmax(p.outputs)
	case negativeSampling, oneVersusAll:
		applySigmoids(p.outputs)
	}
	for label, probability := range p.outputs {
		if math.IsNaN(probability) { // Only damaged weights lead here.
			p.outputs[label] = 0
		}
	}
	return p.outputs
}

// output multiplies the hidden vector by a row of the output matrix.
func (p *Predictor) output(row int) float64 {
	clear(p.row)
	p.model.output.addRow(p.row, row)
	var sum float32
	for i, weight := range p.row {
		sum += float32(weight * p.hidden[i])
	}
	return float64(sum)
}

// embed averages the rows of the text's words and n-grams. It adds them in
// fastText's order, since the rounding depends on that.
func (p *Predictor) embed(text []byte) {
	clear(p.hidden)
	p.rows, p.hashes = 0, p.hashes[:0]
	for token := range bytes.FieldsFuncSeq(text, isSpace) {
		if string(token) == endOfLine {
			break
		}
		p.addToken(token)
	}
	p.addToken([]byte(endOfLine))
	p.addWordGrams()
	scale := float32(1 / float64(max(p.rows, 1)))
	for i := range p.hidden {
		p.hidden[i] *= scale
	}
}

func isSpace(r rune) bool { return r == ' ' || r == 0 || r >= '\t' && r <= '\r' }

func (p *Predictor) addToken(token []byte) {
	entry, known := p.model.entries[string(token)]
	switch {
	case known && int(entry) < p.model.wordCount:
		p.addRow(int(entry))
	case known || bytes.HasPrefix(token, []byte(labelPrefix)):
		return
	}
	if p.model.maxCharGram > 0 && string(token) != endOfLine {
		p.addCharGrams(token)
	}
	if p.model.wordGrams > 1 {
		hash := hashStart
		for _, c := range token {
			hash = hashByte(hash, c)
		}
		p.hashes = append(p.hashes, hash)
	}
}

const hashStart uint32 = 2166136261

// hashByte is a step of FNV-1a, except that fastText extends the byte's sign.
func hashByte(hash uint32, c byte) uint32 { return (hash ^ uint32(int8(c))) * 16777619 }

func (p *Predictor) addCharGrams(token []byte) {
	p.word = append(append(append(p.word[:0], '<'), token...), '>')
	word := p.word
	for start := range word {
		if !utf8.RuneStart(word[start]) {
			continue
		}
		hash, end := hashStart, start
		for n := 1; n <= p.model.maxCharGram && end < len(word); n++ {
			hash = hashByte(hash, word[end])
			for end++; end < len(word) && !utf8.RuneStart(word[end]); end++ {
				hash = hashByte(hash, word[end])
			}
			isBracket := n == 1 && (start == 0 || end == len(word))
			if n >= p.model.minCharGram && !isBracket {
				p.addHashed(uint64(hash))
			}
		}
	}
}

func (p *Predictor) addWordGrams() {
	const multiplier = 116049371
	for i, first := range p.hashes {
		hash := uint64(int32(first))
		for _, next := range p.hashes[i+1 : min(i+p.model.wordGrams, len(p.hashes))] {
			hash = hash*multiplier + uint64(int32(next))
			p.addHashed(hash)
		}
	}
}

func (p *Predictor) addHashed(hash uint64) {
	m := p.model
	if m.buckets == 0 {
		return
	}
	bucket := uint32(hash % uint64(m.buckets))
	if m.pruned == nil {
		p.addRow(m.wordCount + int(bucket))
		return
	}
	row, kept := m.pruned.row(bucket)
	if kept {
		p.addRow(m.wordCount + int(row))
	}
}

func (p *Predictor) addRow(row int) {
	p.model.input.addRow(p.hidden, row)
	p.rows++
}

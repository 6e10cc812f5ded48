// Package fasttext reads supervised fastText models, in .bin and .ftz files, and
// predicts as the fasttext program does.
package fasttext

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

const (
	magic       = 793712314
	supervised  = 3
	labelPrefix = "__label__"

	// MaxBytes is the size of the largest file that Load takes.
	MaxBytes int64 = 8 << 30
	// These limits bound the work for a word, and are far beyond real models.
	maxDimensions, maxCharGram, maxWordGram = 4096, 64, 64
)

// The losses, as files number them.
const (
	hierarchicalSoftmax = iota + 1
	negativeSampling
	softmax
	oneVersusAll
)

// A Model never changes, so goroutines may share it.
type Model struct {
	settings
	dictionary
	input, output matrix
	tree          []fork // only for hierarchical softmax
}

// settings are the arguments of training that prediction needs.
type settings struct {
	dimensions, wordGrams, loss, buckets, minCharGram, maxCharGram int
}

// Load reads a model. The model refers to file, which must not change afterwards.
func Load(file []byte) (*Model, error) {
	if int64(len(file)) > MaxBytes {
		return nil, fmt.Errorf("the fastText model is larger than %d GiB", MaxBytes>>30)
	}
	r := &reader{rest: file, part: "header"}
	if r.int32() != magic {
		return nil, errors.New("not a fastText model: it lacks the first bytes of a .bin or .ftz file")
	}
	m := &Model{settings: readSettings(r)}
	m.dictionary = readDictionary(r)

	r.part = "input matrix"
	quantised := r.flag()
	m.input = readMatrix(r, quantised, m.inputRows(), m.dimensions)
	r.part = "output matrix"
	quantisedOutput := r.flag()
	m.output = readMatrix(r, quantised && quantisedOutput, len(m.labels), m.dimensions)
	if len(r.rest) > 0 {
		r.damaged(fmt.Sprintf("is followed by %d more bytes", len(r.rest)))
	}
	if r.err != nil {
		return nil, r.err
	}
	if m.loss == hierarchicalSoftmax {
		m.tree = huffmanTree(m.labelCounts)
	}
	return m, nil
}

func readSettings(r *reader) settings {
	version := r.int32()
	if version != 11 && version != 12 {
		r.fail(fmt.Errorf("the fastText model has version %d; only 11 and 12 can be read", version))
	}
	var s settings
	s.dimensions = r.within("dim", r.int32(), 1, maxDimensions)
	r.bytes(4 * 4) // ws, epoch, minCount and neg
	s.wordGrams = r.within("wordNgrams", r.int32(), 0, maxWordGram)
	s.loss = r.within("loss", r.int32(), hierarchicalSoftmax, oneVersusAll)
	if r.int32() != supervised {
		r.fail(errors.New("the fastText model is not a supervised one: it has word vectors, and no labels"))
	}
	s.buckets = r.within("bucket", r.int32(), 0, math.MaxInt32)
	s.minCharGram = r.int32()
	s.maxCharGram = r.within("maxn", r.int32(), 0, maxCharGram)
	r.bytes(4 + 8) // lrUpdateRate and t
	if version == 11 {
		s.maxCharGram = 0
	}
	return s
}

func (m *Model) inputRows() int {
	if m.pruned != nil {
		return m.wordCount + m.pruned.count
	}
	return m.wordCount + m.buckets
}

// Labels returns the model's labels without the prefix __label__. Predictions
// refer to them by index.
func (m *Model) Labels() []string { return slices.Clone(m.labels) }

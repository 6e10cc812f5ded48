package engine

import (
	"github.com/cespare/xxhash/v2"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/rundir"
)

// A Source divides the input into the tasks of the first stage, and supplies their
// items. A task reads neighbouring files of Run.Inputs.
type Source interface {
	// Plan sets FilesPerTask, and whatever else other processes need to read the same.
	Plan(plan *rundir.Plan) error
	// Weight returns how many of Common Crawl's files the input is like.
	Weight() int
	// Read gives the items of the files from up to to, in order, to the
	// attempt's jobs. It adds each file to their commits.
	Read(a *attempt, from, to int) error
}

func newSource(r *Run) Source {
	files := sourceFiles{run: r, ids: itemInputs(r.Inputs.Files)}
	if r.Inputs.Selection != nil {
		return recordSource{files}
	}
	if r.readsRows() {
		return rowSource{files}
	}
	return fileSource{files}
}

// itemInputs returns the Input of the ItemIDs of each file. It goes by the file's name,
// and by how often that was given before.
func itemInputs(files []input.File) []uint64 {
	ids := make([]uint64, len(files))
	earlier := map[string]uint64{}
	for i, f := range files {
		label := f.Label()
		ids[i] = xxhash.Sum64String(label) + earlier[label]
		earlier[label]++
	}
	return ids
}

// sourceFiles is what every Source has.
type sourceFiles struct {
	run *Run
	ids []uint64
}

// reader starts on the file with that number.
func (s sourceFiles) reader(a *attempt, number int) *itemReader {
	return newItemReader(a, s.run.Inputs.Files[number], s.ids[number])
}

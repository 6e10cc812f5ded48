package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// The recipe from WARC, the rules alone on text, and dedup on many documents in little memory.
func init() {
	suites["curate"] = func(s *suite) error {
		job := func(name, flags string) benchCase {
			return benchCase{name: name, program: warcmill, args: "run curate FILES --workers 1 --quiet " + flags, count: lines}
		}
		many := func(documents int) error {
			name := fmt.Sprint(documents, " documents in 64 MiB")
			return s.cost(halfDuplicates(documents), job(name, "--steps dedup,pii,tokens --memory 64MiB -o DIR/out"))
		}
		return errors.Join(
			s.speed(corpus, inflateAlone, []benchCase{job("the whole recipe", ""), job("the same to Parquet", "-o DIR/out --format parquet")}),
			s.stepsOnText(job("quality", "--steps quality"), job("language", "--steps language"), job("dedup", "--steps dedup"),
				job("pii", "--steps pii"), job("tokens", "--steps tokens")),
			many(100_000), many(1_000_000))
	}
}

// stepsOnText gives speeds in bytes of main text, whose rows are read and written too.
func (s *suite) stepsOnText(cases ...benchCase) error {
	if cases = s.selected(cases); len(cases) == 0 {
		return nil
	}
	archives, err := corpus(s.session)
	if err != nil {
		return err
	}
	name := filepath.Join(s.dir, "main-text.jsonl")
	_, err = s.runIn(name, archives, benchCase{program: warcmill, args: "run text --main --fields language,text FILES --quiet -o DIR"}, nil)
	if err != nil {
		return err
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	rows := func(*session) (*dataset, error) { return &dataset{files: []string{name}, inflated: info.Size()}, nil }
	return s.speed(rows, cases[0], cases[1:])
}

// halfDuplicates has texts of 100 words. Half of them are an earlier one with another ending.
func halfDuplicates(documents int) source {
	words := strings.Fields(string(madeUpWords(20_000)))
	rng := rand.New(rand.NewPCG(1, 2))
	return generated("texts.jsonl", documents, func(w io.Writer, i int) (int, error) {
		seed := i
		if i%2 == 1 {
			seed = rng.IntN(i) &^ 1
		}
		own := rand.New(rand.NewPCG(uint64(seed), 3))
		text := make([]string, 100)
		for j := range text {
			text[j] = words[own.IntN(len(words))]
		}
		text[len(text)-1] = words[rng.IntN(len(words))]
		return fmt.Fprintf(w, "{\"id\":\"%d\",\"text\":%q}\n", i, strings.Join(text, " "))
	})
}

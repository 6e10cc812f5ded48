package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/warcmill/warcmill/internal/command/search"
	"github.com/warcmill/warcmill/internal/store"
)

// textPerRepeat makes 1 GB with the default -repeat.
const textPerRepeat = 200e6

// The queries go to the index of this case.
const variedRows = "rows, --memory 64MiB"

func init() {
	suites["fulltext"] = func(s *suite) error {
		cases := s.selected([]benchCase{
			{name: variedRows, args: "--memory 64MiB"},
			{name: "archives"},
			{name: "archives, --main", args: "--main"},
			{name: "archives, --anchors", args: "--anchors"},
		})
		if len(cases) == 0 {
			return nil
		}
		pages, err := s.corpusPages()
		if err != nil {
			return err
		}
		fmt.Printf("\n%s: indexing, one run of each\n", s.name)
		w := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
		fmt.Fprintln(w, "case\ttext MB\tMB per CPU s\tindex / text\tparts\tpeak RSS MiB")
		for i, c := range cases {
			input := corpusOnce
			if c.name == variedRows {
				input = variedText(pages)
			}
			err = errors.Join(err, s.index(w, c, input, filepath.Join(s.dir, fmt.Sprint("index-", i))))
		}
		w.Flush()
		if err != nil || cases[0].name != variedRows {
			return err
		}
		return s.timeQueries(filepath.Join(s.dir, "index-0"), pages)
	}
}

func corpusOnce(s *session) (*dataset, error) {
	files := s.files
	if len(files) == 0 {
		files, _ = filepath.Glob(defaultFiles)
	}
	return s.repeated(files, 1)
}

type textPage struct {
	URL      string `json:"url"`
	Date     string `json:"date"`
	Title    string `json:"title"`
	Language string `json:"language"`
	Text     string `json:"text"`
}

func (s *suite) corpusPages() (pages []textPage, err error) {
	archives, err := corpusOnce(s.session)
	if err != nil {
		return nil, err
	}
	var rows bytes.Buffer
	if _, err := s.runOnce(archives, benchCase{program: warcmill, args: "run text FILES --quiet"}, &rows); err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(&rows); decoder.More(); {
		var p textPage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		if strings.ContainsFunc(p.Text, unicode.IsLetter) {
			pages = append(pages, p)
		}
	}
	if len(pages) == 0 {
		return nil, errors.New("the files have no text")
	}
	return pages, nil
}

// variedText writes the pages over and over, and never the same twice. A copy lacks some
// lines, and some of its rare words are new, so the vocabulary grows with the text.
func variedText(pages []textPage) source {
	return func(s *session) (*dataset, error) {
		counts := map[string]int{}
		for _, p := range pages {
			for word := range strings.FieldsSeq(p.Text) {
				counts[word]++
			}
		}
		random := rand.New(rand.NewPCG(1, 2))
		d := new(dataset)
		return d, s.addFile(d, "text.jsonl", func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetEscapeHTML(false)
			for i := 0; d.inflated < int64(s.repeat)*textPerRepeat; i++ {
				p := pages[i%len(pages)]
				p.URL = strings.Replace(p.URL, "://", fmt.Sprintf("://copy%d.", i/len(pages)), 1)
				p.Text = vary(p.Text, counts, random)
				d.inflated += int64(len(p.Text))
				if err := encoder.Encode(p); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func vary(text string, counts map[string]int, random *rand.Rand) string {
	var varied []byte
	for line := range strings.SplitSeq(text, "\n") {
		if random.IntN(5) == 0 {
			continue
		}
		for word := range strings.SplitSeq(line, " ") {
			if random.IntN(4) == 0 && counts[word] == 1 {
				varied = append(varied, 'a'+byte(random.IntN(26)), 'a'+byte(random.IntN(26)))
			}
			varied = append(varied, word...)
			varied = append(varied, ' ')
		}
		varied[len(varied)-1] = '\n'
	}
	return string(varied)
}

// index leaves its result in dir.
func (s *suite) index(w io.Writer, c benchCase, input source, dir string) error {
	d, err := input(s.session)
	if err != nil {
		return err
	}
	u, peak, err := s.runWithPeak(d, benchCase{program: warcmill, args: "run fulltext FILES --workers 1 --quiet -o " + dir + " " + c.args}, nil)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(filepath.Join(dir, "_manifest.json"))
	if err != nil {
		return err
	}
	var manifest struct {
		Counters struct{ Job map[string]float64 }
		Parts    []struct{ Size float64 }
	}
	if err := json.Unmarshal(data, &manifest); err != nil {
		return err
	}
	var size float64
	for _, part := range manifest.Parts {
		size += part.Size
	}
	text := manifest.Counters.Job["text-bytes"]
	fmt.Fprintf(w, "%s\t%.0f\t%.1f\t%.2f\t%d\t%.0f\n", c.name, text/1e6, text/1e6/u.cpu.Seconds(), size/text, len(manifest.Parts), float64(peak)/(1<<20))
	return nil
}

// A queryKind has a verb for each of some neighbouring words.
type queryKind struct{ name, format string }

var queryKinds = []queryKind{
	{"a word", "%s"}, {"two words", "%s %s"}, {"three words", "%s %s %s"}, {"a phrase", `"%s %s"`}, {"OR", "%s OR %s"}, {"-word", "%s -%s"},
}

// draw takes words as often as the text has them, so the most common are among them.
func (k queryKind) draw(pages []textPage, random *rand.Rand) string {
	const longest = 8 // A stretch of Chinese has no spaces.
	words := strings.FieldsFunc(pages[random.IntN(len(pages))].Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
	at := random.IntN(len(words))
	query := k.format
	for i := 0; strings.Contains(query, "%s"); i++ {
		word := []rune(words[(at+i)%len(words)])
		if word[0] > '\u0e00' {
			word = word[:min(len(word), longest)]
		}
		query = strings.Replace(query, "%s", string(word), 1)
	}
	return query
}

// timeQueries runs each query on one core: as a process of its own, and then on the open index, as serve does.
func (s *suite) timeQueries(index string, pages []textPage) error {
	const perKind = 35
	random := rand.New(rand.NewPCG(3, 4))
	w := s.table(&dataset{inflated: int64(s.repeat) * textPerRepeat}, "of text, the best 10 hits with snippets", "median CPU ms\t95th\tmedian wall ms\t95th")
	defer w.Flush()
	var queries []string
	var all, starts []usage
	for _, kind := range queryKinds {
		var runs []usage
		for range perKind {
			query := kind.draw(pages, random)
			u, err := s.runOnce(&dataset{files: []string{index, query}}, benchCase{program: warcmill, args: "search FILES --quiet"}, nil)
			start, startErr := s.runOnce(&dataset{}, benchCase{program: warcmill, args: "version"}, nil)
			if err := errors.Join(err, startErr); err != nil {
				return err
			}
			queries = append(queries, query)
			runs = append(runs, u)
			starts = append(starts, start)
		}
		printPercentiles(w, kind.name, runs)
		all = append(all, runs...)
	}
	printPercentiles(w, fmt.Sprint("all ", len(all)), all)
	printPercentiles(w, "starting alone", starts)
	open, err := s.askOpenIndex(index, queries)
	if err == nil {
		printPercentiles(w, "all, on the open index", open)
	}
	return err
}

func (s *suite) askOpenIndex(dir string, queries []string) (runs []usage, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	index, err := search.Open(s.ctx, store.New(store.Options{}), dir)
	if err != nil {
		return nil, err
	}
	defer index.Close()
	for _, query := range queries {
		started, before := time.Now(), ownCPUTime()
		if _, err := index.Search(s.ctx, search.Query{Text: query, Limit: 10}); err != nil {
			return nil, err
		}
		runs = append(runs, usage{ownCPUTime() - before, time.Since(started)})
	}
	return runs, nil
}

func ownCPUTime() time.Duration {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // It cannot fail for this process.
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

func printPercentiles(w io.Writer, name string, runs []usage) {
	var cpu, wall []time.Duration
	for _, u := range runs {
		cpu = append(cpu, u.cpu)
		wall = append(wall, u.wall)
	}
	fmt.Fprint(w, name)
	for _, times := range [][]time.Duration{cpu, wall} {
		slices.Sort(times)
		fmt.Fprintf(w, "\t%d\t%d", times[len(times)/2].Milliseconds(), times[len(times)*95/100].Milliseconds())
	}
	fmt.Fprintln(w)
}

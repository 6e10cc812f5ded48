// Package labelled reads pages whose main text, date or author is known, and scores an
// extractor against them. It serves tests, benchmarks and tools/fit-maintext.
package labelled

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// Sets names the files of labels in the directory "labelled" of the reference data.
var Sets = []string{"wcxb", "magic", "segments"}

// Page is one line of a file of labels. A label that it lacks is empty.
type Page struct {
	Set  string `json:"-"`
	URL  string `json:"url"`
	Type string `json:"page_type"`
	Text string `json:"main_content"`
	// With and Without are passages that the main text must and must not have.
	With      []string `json:"with"`
	Without   []string `json:"without"`
	Published string   `json:"published"`
	Authors   names    `json:"author"`
}

// names is written as one string or as a list.
type names []string

func (n *names) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) != nil {
		return json.Unmarshal(data, (*[]string)(n))
	}
	if one != "" {
		*n = names{one}
	}
	return nil
}

// HeldOut reports whether the page is in the quarter of the sites that nothing is tuned on.
func (p Page) HeldOut() bool { return p.siteHash()[0]%4 == 0 }

// Fold divides the sites into n groups, for cross-validation.
func (p Page) Fold(n int) int { return int(p.siteHash()[1]) % n }

func (p Page) siteHash() [sha256.Size]byte {
	return sha256.Sum256([]byte(page.RegisteredDomain(page.Host(p.URL))))
}

// ReadAll reads every set below shared, the directory of the reference data.
func ReadAll(shared string) (all []Page, err error) {
	for _, set := range Sets {
		pages, err := Read(filepath.Join(shared, "labelled", set+".jsonl.gz"))
		if err != nil {
			return nil, err
		}
		for _, p := range pages {
			p.Set = set
			all = append(all, p)
		}
	}
	return all, nil
}

// Read reads a gzipped file of JSON lines.
func Read(name string) (pages []Page, err error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r, err := gzip.NewReader(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for lines := json.NewDecoder(r); lines.More(); {
		var p Page
		if err := lines.Decode(&p); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		pages = append(pages, p)
	}
	return pages, nil
}

// Archives returns the files below shared that hold the labelled pages, among others.
func Archives(shared string) (files []string) {
	for _, dir := range []string{"corpus", "labelled"} {
		found, _ := filepath.Glob(filepath.Join(shared, dir, "*.warc.gz")) // The pattern is well formed.
		files = append(files, found...)
	}
	return files
}

// EachPage calls visit with every page of the Archives.
func EachPage(shared string, visit func(*page.Page) error) error {
	for _, file := range Archives(shared) {
		if err := eachPageOf(file, visit); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}

func eachPageOf(file string, visit func(*page.Page) error) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	for p, err := range page.NewReader(warc.NewReader(f, nil), nil).All() {
		if err != nil {
			return err
		}
		if err := visit(p); err != nil {
			return err
		}
	}
	return nil
}

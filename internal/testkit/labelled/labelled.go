// Package labelled reads pages whose main text is known, and scores an
// extractor against them. It serves tests, benchmarks and tools/fit-maintext.
package labelled

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"
)

// Page is one line of a file of labels.
type Page struct {
	URL  string `json:"url"`
	Type string `json:"page_type"`
	Text string `json:"main_content"`
}

// HeldOut reports whether the page is in the half that nothing is tuned on.
func (p Page) HeldOut() bool { return sha256.Sum256([]byte(p.URL))[0]%2 == 1 }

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

// Words returns the runs of letters, digits and underscores, in lower case.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r)
	})
}

// F1 compares text with the page's main text, as bags of Words.
func (p Page) F1(text string) float64 {
	want, got := Words(p.Text), Words(text)
	if len(want)+len(got) == 0 {
		return 1
	}
	left, common := map[string]int{}, 0
	for _, word := range want {
		left[word]++
	}
	for _, word := range got {
		if left[word] > 0 {
			left[word]--
			common++
		}
	}
	return 2 * float64(common) / float64(len(want)+len(got))
}

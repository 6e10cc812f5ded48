package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// readCorpus returns the HTML of each URL in a directory's archives.
func readCorpus(dir string) (map[string][]byte, error) {
	files, err := filepath.Glob(filepath.Join(dir, "*.warc.gz"))
	if err != nil {
		return nil, err
	}
	htmlOf := map[string][]byte{}
	for _, file := range files {
		if err := readArchive(file, htmlOf); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return htmlOf, nil
}

func readArchive(file string, htmlOf map[string][]byte) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	for p, err := range page.NewReader(warc.NewReader(f, nil), nil).All() {
		if err != nil {
			return err
		}
		html, err := p.AppendHTML(nil)
		if err != nil {
			return err
		}
		htmlOf[p.URL()] = html
	}
	return nil
}

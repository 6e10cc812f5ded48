package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/klauspost/compress/gzip"
	slyrz "github.com/slyrz/warc"
	"golang.org/x/net/html"
)

func init() {
	works["anchors-tokenizer"] = countAnchors(tokenizerAnchors)
	works["anchors-goquery"] = countAnchors(goqueryAnchors)
}

// countAnchors is the job as people write it from Go's libraries. It does less
// than warcmill's: it decodes no charset or content coding, and prints no rows.
func countAnchors(anchors func(page io.Reader, emit func(string))) func(*os.File) (int64, error) {
	return func(f *os.File) (total int64, err error) {
		src, err := gzip.NewReader(buffered(f))
		if err != nil {
			return 0, err
		}
		counts := map[string]int64{}
		block := bufio.NewReader(nil)
		err = eachRecord(src, func(record *slyrz.Record) {
			if record.Header.Get("WARC-Type") != "response" {
				return
			}
			block.Reset(record.Content)
			resp, err := http.ReadResponse(block, nil)
			if err != nil {
				return
			}
			defer resp.Body.Close()
			if resp.StatusCode/100 != 2 || !strings.Contains(strings.ToLower(resp.Header.Get("Content-Type")), "html") {
				return
			}
			anchors(resp.Body, func(text string) {
				if text = strings.Join(strings.Fields(text), " "); text != "" {
					counts[text]++
				}
			})
		})
		for _, n := range counts {
			total += n
		}
		return total, err
	}
}

func tokenizerAnchors(page io.Reader, emit func(string)) {
	var text []byte
	open := false
	end := func() {
		if open {
			emit(string(text))
		}
		text, open = text[:0], false
	}
	defer end()
	for z := html.NewTokenizer(page); ; {
		switch kind := z.Next(); kind {
		case html.ErrorToken:
			return
		case html.TextToken:
			if open {
				text = append(text, z.Text()...)
			}
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			name, more := z.TagName()
			if string(name) != "a" {
				continue
			}
			end()
			for kind != html.EndTagToken && more && !open {
				name, _, more = z.TagAttr()
				open = string(name) == "href"
			}
		}
	}
}

func goqueryAnchors(page io.Reader, emit func(string)) {
	doc, err := goquery.NewDocumentFromReader(page)
	if err != nil {
		return // a page that is cut short, or nested too deeply: the count shows it
	}
	for _, a := range doc.Find("a[href]").EachIter() {
		emit(a.Text())
	}
}

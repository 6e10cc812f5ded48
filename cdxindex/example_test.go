package cdxindex_test

import (
	"context"
	"fmt"
	"log"

	"github.com/warcmill/warcmill/cdxindex"
)

func ExampleKey() {
	key, _ := cdxindex.Key("https://www.example.com/A/?y=2&x=1")
	fmt.Println(key)
	// Output: com,example)/a?x=1&y=2
}

func ExampleIndex_Search() {
	pattern, err := cdxindex.ParsePattern("*.example.com")
	if err != nil {
		log.Fatal(err)
	}
	for capture, err := range cdxindex.NewSortedFile("testdata/small.cdxj", nil).Search(context.Background(), pattern) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(capture.URL, capture.Filename, capture.Offset, capture.Length)
	}
	// Output:
	// https://example.com/ a.warc.gz 0 700
	// https://blog.example.com/first a.warc.gz 700 900
}

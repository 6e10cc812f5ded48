// Library runs a job of its own from Go: it counts the words of main text on
// each host, and prints CSV.
//
//	go run ./examples/library examples/sample.warc.gz
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

var wordsByHost = mapreduce.Aggregate(
	mapreduce.Spec{Name: "words-by-host", Columns: []mapreduce.Column{{Name: "host"}, {Name: "words"}}},
	mapreduce.Pages(page.HTML),
	func(_ *mapreduce.Task, p *page.Page, emit func(string, int)) error {
		text, err := p.MainText()
		emit(p.Host(), len(strings.Fields(text)))
		return err
	},
	mapreduce.Sum)

func run(ctx context.Context, inputs []string, out io.Writer) error {
	result, err := mapreduce.Run(ctx, wordsByHost, mapreduce.Config{Inputs: inputs, Writer: out, Format: "csv"})
	if err == nil && len(result.Damage) > 0 { // damage is passed over, so it is no error to Run
		return fmt.Errorf("damaged input was left out: %+v", result.Damage)
	}
	return err
}

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

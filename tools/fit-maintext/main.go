// Fit-maintext fits the trees of internal/content/maintext to the tuning half of the
// labelled pages. Run it from the top of the repository, after any change to a signal.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/warcmill/warcmill/internal/content/maintext"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

const credit = `# Written by "go run ./tools/fit-maintext". Fitted to labels from WCXB (Murrough Foley, CC BY 4.0).
`

func main() {
	corpus := flag.String("corpus", "../shared/corpus", "the `directory` with main-text.jsonl.gz and the pages, as *.warc.gz")
	output := flag.String("o", "internal/content/maintext/blocks.trees", "the `file` to write")
	validate := flag.Bool("validate", false, "print cross-validated scores, and write no file")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*corpus, *output, *validate); err != nil {
		fmt.Fprintln(os.Stderr, "fit-maintext:", err)
		os.Exit(1)
	}
}

func run(corpus, output string, validate bool) error {
	lessons, err := tuningLessons(corpus)
	if err != nil {
		return err
	}
	if validate {
		printScores(crossValidate(lessons))
		return nil
	}
	trees := fit(lessons).Format(maintext.SignalNames())
	return os.WriteFile(output, []byte(credit+trees), 0o666)
}

func fit(lessons []lesson) forest.Forest {
	var examples []example
	for _, l := range lessons {
		examples = append(examples, l.example)
	}
	return boost(examples, options{trees: 240, signals: len(maintext.SignalNames()), rate: 0.12, damping: 0.5})
}

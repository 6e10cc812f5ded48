// Langid reads a file whose lines are a language, a tab and a text. For each it prints
// the language found, its score, and whether it would overrule the given one.
package main

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/warcmill/warcmill/internal/content/fasttext"
	"github.com/warcmill/warcmill/internal/content/langid"
)

func main() {
	modelFile := flag.String("model", "", "a fastText `file` to use")
	flag.Parse()
	detector := langid.New()
	if *modelFile != "" {
		model, err := fasttext.Load(read(*modelFile))
		if err != nil {
			log.Fatal(err)
		}
		detector = langid.NewFromModel(model)
	}
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for line := range bytes.Lines(read(flag.Arg(0))) {
		language, text, _ := bytes.Cut(line, []byte("\t"))
		found := detector.Detect(text)
		fmt.Fprintf(out, "%q %.3f %t\n", found.Language, found.Score, detector.Overrules(found, string(language)))
	}
}

func read(file string) []byte {
	data, err := os.ReadFile(file)
	if err != nil {
		log.Fatal(err)
	}
	return data
}

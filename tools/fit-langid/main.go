// Fit-langid fits the built-in model of internal/content/langid. Run it from the top
// of the repository, on a directory that fetch.sh has filled. docs/reference/languages.md
// names the sources of the text, and classes.tsv says what each language takes.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/warcmill/warcmill/internal/content/langid/grams"
)

// classes has a row for each language and script. After its tier, each column
// has the names that a source gives to the language.
//
//go:embed classes.tsv
var classes string

// tiers favour the languages that many pages are in. A higher floor lowers every weight.
var tiers = map[string]struct {
	prior int
	floor float64
}{
	"common": {40, 4e-6},
	"other":  {0, 4e-6},
	"rare":   {0, 4.6e-6},
}

func main() {
	data := flag.String("data", "", "the `directory` that fetch.sh has filled")
	ntrex := flag.String("ntrex", "../shared/languages/ntrex.tsv.gz", "NTREX, as a `file` with the columns language, story and text")
	output := flag.String("o", "internal/content/langid/languages.grams", "the `file` to write")
	flag.Parse()
	if flag.NArg() > 0 || *data == "" {
		flag.Usage()
		os.Exit(2)
	}
	err := run(*data, *ntrex, *output)
	if err != nil {
		fmt.Fprintln(os.Stderr, "fit-langid:", err)
		os.Exit(1)
	}
}

func run(data, ntrex, output string) error {
	sources, err := openSources(data, ntrex)
	if err != nil {
		return err
	}
	var model []byte
	rows := strings.Split(strings.TrimSpace(classes), "\n")
	for _, row := range rows[1:] {
		model, err = appendClass(model, strings.Fields(row), sources)
		if err != nil {
			return err
		}
	}
	return os.WriteFile(output, model, 0o666)
}

func appendClass(model []byte, row []string, sources []source) ([]byte, error) {
	class := grams.Class{Language: row[0], Script: row[1]}
	tier := tiers[row[2]]
	mixture := shares{}
	for i, names := range row[3:] {
		if names == "-" {
			continue
		}
		words := counts{}
		for name := range strings.SplitSeq(names, ",") {
			err := sources[i].read(words, name)
			if err != nil {
				return nil, err
			}
		}
		mixture.mix(words, grams.ScriptOf(class.Script), sources[i].share)
	}
	weights, typical := mixture.weights(tier.floor)
	class.Typical, class.Prior = typical, tier.prior
	return grams.AppendClass(model, class, weights), nil
}

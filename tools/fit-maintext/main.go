// Fit-maintext fits the trees and the lexicon of internal/content/maintext to the labelled
// pages that are not held out. Run it from the top of the repository, after any change to a signal.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

const credit = `# Written by "go run ./tools/fit-maintext". Fitted to labels from WCXB (Murrough Foley, CC BY 4.0),
# trafilatura (Adrien Barbaresi and others, Apache-2.0) and magic-html (OpenDataLab, Apache-2.0).
`

func main() {
	shared := flag.String("data", "../shared", "the `directory` with the labels and their pages, in labelled/ and corpus/")
	output := flag.String("o", "internal/content/maintext", "the `directory` to write blocks.trees and blocks.words to")
	validate := flag.Bool("validate", false, "print scores cross-validated by site, and write no file")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*shared, *output, *validate); err != nil {
		fmt.Fprintln(os.Stderr, "fit-maintext:", err)
		os.Exit(1)
	}
}

func run(shared, output string, validate bool) error {
	lessons, err := tuningLessons(shared)
	if err != nil {
		return err
	}
	if validate {
		crossValidate(lessons).print()
		return nil
	}
	m := fit(lessons)
	return errors.Join(
		os.WriteFile(filepath.Join(output, "blocks.trees"), []byte(credit+m.formatTrees()), 0o666),
		os.WriteFile(filepath.Join(output, "blocks.words"), []byte(credit+m.lexicon.Format()), 0o666))
}

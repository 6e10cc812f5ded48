package main

import (
	"bytes"
	"testing"

	"github.com/warcmill/warcmill/internal/content/langid/grams"
)

func TestFittedModelTellsItsClassesApart(t *testing.T) {
	texts := ntrex{"de": {"die alte Mühle mahlt wieder das Korn"}, "en": {"the old mill grinds the corn again"}}
	fit := func() (model []byte) {
		for _, row := range [][]string{{"deu", "Latn", "common", "de"}, {"eng", "Latn", "common", "en"}} {
			var err error
			model, err = appendClass(model, row, []source{{1, texts.read}})
			if err != nil {
				t.Fatal(err)
			}
		}
		return model
	}
	model := fit()
	if !bytes.Equal(model, fit()) {
		t.Error("two fits differ")
	}
	table := grams.NewTable(model)
	for class, text := range []string{"MÜHLEN", "grinding"} {
		var sums grams.Sums
		table.Add(&sums, grams.Append(nil, []byte(text), grams.ScriptOf("Latn")))
		if sums[class] == 0 || sums[1-class] != 0 {
			t.Errorf("%s has the sums %v", text, sums[:2])
		}
	}
}

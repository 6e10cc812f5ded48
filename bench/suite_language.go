package main

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/langcode"
	"github.com/warcmill/warcmill/internal/content/langid"
)

// commonLanguages are sixty that many pages of a crawl are in.
var commonLanguages = strings.Fields(`eng rus deu jpn zho spa fra ita por nld pol tur vie ind ces kor fas ara swe ron
	ukr hun ell tha dan fin slk nor bul heb hrv cat hin lit srp slv est lav ben msa
	bos tam aze kat isl sqi nep hye mkd kaz urd glg eus mal mar tel lat mon uzb tgl`)

// Language detection: its speed and its scores, on text from other sources than the model's.
func init() {
	ours := goProgram("langid", ".", "./peers/langid")
	cld2 := &program{"cld2", func(output string) []string {
		return []string{"c++", "-O2", "-o", output, "peers/cld2/cld2.cc", "-Wl,--no-as-needed", "-lcld2_full", "-lcld2"}
	}}
	suites["language"] = func(s *suite) error {
		return s.languageTables(s.selected([]benchCase{
			{name: "built-in", program: ours, args: "FILES"},
			{name: "lid.176.ftz", program: ours, args: "-model ../../shared/languages/lid.176.ftz FILES"},
			{name: "CLD2", program: cld2, args: "FILES"},
		}))
	}
}

func (s *suite) languageTables(cases []benchCase) error {
	if len(cases) == 0 {
		return nil
	}
	classes, err := os.ReadFile("../tools/fit-langid/classes.tsv")
	if err != nil {
		return err
	}
	articles, err := s.declarationArticles()
	if err != nil {
		return err
	}
	triples, err := s.webSentences(3)
	if err != nil {
		return err
	}
	sentences, err := s.webSentences(1)
	if err != nil {
		return err
	}
	choose := func(passages []passage, known bool) []passage {
		return slices.DeleteFunc(slices.Clone(passages), func(p passage) bool {
			return bytes.Contains(classes, []byte("\n"+p.language+"\t")) != known
		})
	}
	for _, set := range []struct {
		name     string
		passages []passage
	}{
		{"articles of the UDHR", choose(articles, true)},
		{"three web sentences", choose(triples, true)},
		{"one web sentence", choose(sentences, true)},
		{"articles in languages that the built-in model lacks", choose(articles, false)},
	} {
		err := s.languageTable(set.name, set.passages, cases)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *suite) languageTable(name string, passages []passage, cases []benchCase) error {
	var lines []byte
	for _, p := range passages {
		lines = fmt.Appendf(lines, "%s\t%s\n", p.language, p.text)
	}
	// The repeats make the loading of a model count for little.
	d := &dataset{inflated: int64(len(lines) * s.repeat)}
	err := s.addFile(d, "passages.tsv", func(w io.Writer) error {
		_, err := w.Write(bytes.Repeat(lines, s.repeat))
		return err
	})
	if err != nil {
		return err
	}
	w := s.table(d, fmt.Sprintf("one run; %s (%d)", name, len(passages)), "MB/s\tcommon\tall\tat 90%\tscore ≥ 0.5\tconfident\twrongly overruled\tunder 90%")
	defer w.Flush()
	for _, c := range cases {
		var answers bytes.Buffer
		cost, err := s.runOnce(d, c, &answers)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		cells, err := scoreLanguages(passages, &answers)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		fmt.Fprintf(w, "%s\t%.1f\t%s\n", c.name, float64(d.inflated)/1e6/cost.cpu.Seconds(), cells)
	}
	return nil
}

// scoreLanguages returns a row's cells. Each language has the same weight in a mean.
func scoreLanguages(passages []passage, answers io.Reader) (string, error) {
	all, right := map[string]float64{}, map[string]float64{}
	var likely, confident, overruled float64
	for _, p := range passages {
		var language string
		var score float64
		var overrules bool
		_, err := fmt.Fscanf(answers, "%q %f %t\n", &language, &score, &overrules)
		if err != nil {
			return "", err
		}
		all[p.language]++
		right[p.language] += oneIf(langcode.Of(language) == p.language)
		likely += oneIf(score >= 0.5)
		confident += oneIf(score >= langid.Confident)
		overruled += oneIf(overrules)
	}
	var sum, commonSum, common float64
	var weak []string
	for _, language := range slices.Sorted(maps.Keys(all)) {
		accuracy := right[language] / all[language]
		sum += accuracy
		if slices.Contains(commonLanguages, language) {
			common++
			commonSum += accuracy
		}
		if accuracy < 0.9 {
			weak = append(weak, fmt.Sprintf("%s %.2f", language, accuracy))
		}
	}
	const mostListed = 16
	good := len(all) - len(weak)
	if len(weak) > mostListed {
		weak = []string{"many"}
	}
	percent := 100 / float64(len(passages))
	return fmt.Sprintf("%.3f (%.0f)\t%.3f\t%d of %d\t%.1f%%\t%.1f%%\t%.0f\t%s", commonSum/max(common, 1), common, sum/float64(len(all)),
		good, len(all), likely*percent, confident*percent, overruled, strings.Join(weak, ", ")), nil
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

package quality

import (
	"slices"

	"golang.org/x/text/language"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/langcode"
	"github.com/warcmill/warcmill/internal/content/langid/grams"
	"github.com/warcmill/warcmill/jobs/internal/quality/rulefile"
)

// A writing is a language in a script, named as FineWeb-2 names it. An empty part stands for any.
type writing struct{ language, script string }

var english = writing{"eng", "Latn"}

// A Book has the rules of every language. It is safe for concurrent use.
type Book struct {
	rules map[writing]*rules
	// anyScript has the rules of a language's file, for when the script cannot be told.
	anyScript map[string]*rules
}

// NewBook returns the default rules, changed by rule files and then by thresholds, which
// are "name=value" and hold for every language. files is nil, or the content of the file
// called name: one of FineWeb-2's rule files, or a tar or zip archive of them.
func NewBook(thresholds []string, name string, files []byte) (*Book, error) {
	var settings []setting
	for _, text := range thresholds {
		more, err := parseSetting(text)
		if err != nil {
			return nil, account.Usage(err)
		}
		settings = append(settings, more...)
	}
	if err := checkRanges(settings); err != nil {
		return nil, account.Usage(err)
	}
	var list []*rulefile.File
	if files != nil {
		var err error
		list, err = rulefile.Read(name, files)
		if err != nil {
			return nil, account.Usage(err)
		}
	}
	b := &Book{rules: map[writing]*rules{}, anyScript: map[string]*rules{}}
	if len(list) == 1 && list[0].Language == "" {
		b.addDefaults(list[0], settings)
		return b, nil
	}
	b.addDefaults(nil, settings)
	b.addFiles(list, settings)
	return b, nil
}

// addDefaults takes a file that serves all languages, or nil.
func (b *Book) addDefaults(file *rulefile.File, settings []setting) {
	b.rules[writing{}] = newRules(writing{}, file, settings)
	for _, script := range unspacedScripts {
		w := writing{script: script}
		b.rules[w] = newRules(w, file, settings)
	}
	for w := range defaultStopWords {
		b.rules[w] = newRules(w, file, settings)
	}
}

// mainMembers are the languages whose files serve a macrolanguage that has several.
var mainMembers = []string{"zsm", "pbt", "pes", "quy", "fuv", "mww"}

func (b *Book) addFiles(files []*rulefile.File, settings []setting) {
	ranks := map[writing]int{}
	offer := func(w writing, r *rules, rank int) {
		if rank <= ranks[w] {
			return
		}
		ranks[w] = rank
		b.rules[w] = r
		if b.anyScript[w.language] == nil || w.script == usualScript(w.language) {
			b.anyScript[w.language] = r
		}
	}
	for _, file := range files {
		own := writingOf(file.Language, file.Script)
		r := newRules(own, file, settings)
		offer(own, r, 3)
		// The detector names a macrolanguage, such as zho, where a file names its member cmn.
		macro := writing{langcode.Of(file.Language), own.script}
		if slices.Contains(mainMembers, file.Language) {
			offer(macro, r, 2)
		} else if macro.language != "" {
			offer(macro, r, 1)
		}
	}
}

func writingOf(language, script string) writing {
	switch script {
	case "Hans", "Hant", "Hani", "Hira", "Kana":
		script = "Hani"
		if language == "jpn" {
			script = "Jpan"
		}
	case "Kore":
		script = "Hang"
	}
	return writing{language, script}
}

// LeastLanguageScore returns the language_score of the language's rule file, if it has one.
func (b *Book) LeastLanguageScore(language, script string) (score float64, ok bool) {
	score = b.rulesFor(language, script, nil).languageScore
	if !isOn(score) {
		return 0, false
	}
	return score, true
}

// scriptSample is how many bytes from the middle of a text tell its script.
const scriptSample = 2 << 10

func (b *Book) rulesFor(language, script string, text []byte) *rules {
	language = langcode.OfLabel(language)
	if language == english.language || language == "" && (script == "" || script == english.script) {
		return b.rules[english]
	}
	if script == "" && len(text) > 0 {
		start := max(0, len(text)-scriptSample) / 2
		script = grams.MainScript(text[start:min(len(text), start+scriptSample)]).Code()
	}
	w := writingOf(language, script)
	switch {
	case b.rules[w] != nil:
		return b.rules[w]
	case b.anyScript[language] != nil && (script == "" || script == "Zzzz"):
		return b.anyScript[language]
	case b.rules[writing{script: w.script}] != nil:
		return b.rules[writing{script: w.script}]
	}
	return b.rules[writing{}]
}

func usualScript(code string) string {
	script, _ := language.Make(code).Script()
	return script.String()
}

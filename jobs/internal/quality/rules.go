package quality

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/jobs/internal/quality/rulefile"
)

// rules are what a language in one script is judged by.
type rules struct {
	limits    limits
	order     []family
	stopList  stopList
	isEnglish bool
	// languageScore is off unless a file gives one.
	languageScore float64
}

var (
	fineWebOrder  = []family{repetition, gopher, c4, fineWeb}
	fineWeb2Order = []family{repetition, fineWeb, gopher, c4}
)

// These are the places of the thresholds that are needed while a text is read.
var (
	maxLineWordLength     = placeOf("max_line_word_length")
	minLineWords          = placeOf("min_line_words")
	removeCitations       = placeOf("remove_citations")
	removeJavaScriptLines = placeOf("remove_javascript_lines")
	removePolicyLines     = placeOf("remove_policy_lines")
	maxLoremIpsum         = placeOf("max_lorem_ipsum")
	maxCurlyBrackets      = placeOf("max_curly_brackets")
	shortLineLength       = placeOf("short_line_length")
	minStopWords          = placeOf("min_stop_words")
)

// firstFailure returns the reason of the family's first rule that fails, or "".
func (r *rules) firstFailure(m *measures, f family) string {
	for i := range thresholds {
		t := &thresholds[i]
		if t.reason == "" || t.family != f {
			continue
		}
		if t.isMinimum && m[t.signal] < r.limits[i] || !t.isMinimum && m[t.signal] > r.limits[i] {
			return t.reason
		}
	}
	return ""
}

// unspacedScripts do not show their words by spaces. Korean joins particles to its words.
var unspacedScripts = []string{"Hani", "Jpan", "Hang", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"}

// newRules returns the defaults, changed by a file, if there is one, and then by the settings.
func newRules(w writing, file *rulefile.File, settings []setting) *rules {
	defaults := defaultLimits(w)
	r := &rules{limits: defaults, order: fineWebOrder, isEnglish: w == english, languageScore: off}
	words := strings.Fields(defaultStopWords[w])
	if file != nil {
		r.follow(file)
		if file.StopWords != nil {
			words = file.StopWords
		}
	}
	r.stopList = newStopList(words, w.script)
	for _, s := range settings {
		r.limits[s.place] = s.value
		if s.isDefault {
			r.limits[s.place] = defaults[s.place]
		}
	}
	// A text cannot have more stop words than the list has.
	r.limits[minStopWords] = min(r.limits[minStopWords], float64(r.stopList.size()))
	return r
}

func defaultLimits(w writing) (l limits) {
	for i, t := range thresholds {
		l[i] = t.english
	}
	if w == english {
		return l
	}
	// Most languages say in fewer and longer words what English says, with as much punctuation.
	l.set("min_letter_tokens", 0.72)
	l.set("min_word_length", 2)
	l.set("max_word_length", 15)
	l.set("min_words", 40)
	switch w.script {
	case "Hani", "Jpan", "Hang":
		l.set("min_word_length", 1)
		l.set("min_words", 50)
		l.set("short_line_length", 12)
	case "Thai", "Laoo", "Tibt": // These often end a sentence with only a space.
		l.set("min_punctuated_lines", off)
		l.set("min_sentences", off)
	}
	return l
}

// fileKeys gives the threshold for each single number in a rule file.
var fileKeys = map[string]string{
	"dup_line_frac":             "max_duplicate_lines",
	"line_punct_thr":            "min_punctuated_lines",
	"new_line_ratio":            "max_newlines",
	"min_avg_word_length":       "min_word_length",
	"max_avg_word_length":       "max_word_length",
	"max_non_alpha_words_ratio": "min_letter_tokens",
}

// follow changes the rules to FineWeb-2's recipe, with the values of one of its files.
func (r *rules) follow(file *rulefile.File) {
	r.order = fineWeb2Order
	for i, t := range thresholds {
		if t.family == c4 {
			r.limits[i] = off
		}
	}
	for _, name := range []string{"max_duplicate_paragraphs", "max_duplicate_paragraph_chars", "max_duplicate_line_chars", "max_short_lines"} {
		r.limits.set(name, off)
	}
	r.limits.set("max_repeated_line_chars", 0.1)
	r.limits.set("min_words", 50)
	set := func(name string, value float64) {
		if value <= 0 { // This is how a file turns a rule off.
			value = off
		}
		r.limits.set(name, value)
	}
	for key, value := range file.Numbers {
		if key == "language_score" {
			r.languageScore = value
		} else {
			set(fileKeys[key], value)
		}
	}
	for n, value := range file.Grams {
		set("max_"+Signals[top2gram+signal(n-2)].Name, value)
	}
}

// checkRanges refuses settings that no text could meet.
func checkRanges(settings []setting) error {
	for _, name := range []string{"words", "word_length"} {
		least, most := lastValue(settings, "min_"+name), lastValue(settings, "max_"+name)
		if least > most {
			return fmt.Errorf("threshold min_%s is above max_%s", name, name)
		}
	}
	return nil
}

func lastValue(settings []setting, name string) float64 {
	for _, s := range slices.Backward(settings) {
		if thresholds[s.place].name == name {
			return s.value
		}
	}
	return off
}

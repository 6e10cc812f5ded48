package quality

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
)

// A family is a group of thresholds that can be turned off together.
type family string

const (
	repetition family = "repetition"
	gopher     family = "gopher"
	c4         family = "c4"
	fineWeb    family = "fineweb"
)

// A kind says which values a threshold takes.
type kind int

const (
	share kind = iota
	amount
	count
	toggle
)

// A threshold bounds a signal, or else steers how lines are judged.
type threshold struct {
	name, doc string
	family    family
	kind      kind
	english   float64
	// The rest is set only for a bound.
	reason    string
	signal    signal
	isMinimum bool
}

// off is the value of a threshold that does not apply. No comparison with it holds.
var off = math.NaN()

const on = 1

func isOn(value float64) bool { return !math.IsNaN(value) }

func atMost(f family, s signal, k kind, english float64) threshold {
	name := Signals[s].Name
	return threshold{"max_" + name, "greatest " + Signals[s].Doc, f, k, english, strings.ReplaceAll(name, "_", "-"), s, false}
}

func atLeast(f family, s signal, k kind, english float64) threshold {
	name := Signals[s].Name
	return threshold{"min_" + name, "least " + Signals[s].Doc, f, k, english, strings.ReplaceAll(name, "_", "-"), s, true}
}

// thresholds are in the order in which FineWeb applies them.
var thresholds = [...]threshold{
	atMost(repetition, duplicateParagraphs, share, 0.3),
	atMost(repetition, duplicateParagraphChars, share, 0.2),
	atMost(repetition, duplicateLines, share, 0.3),
	atMost(repetition, duplicateLineChars, share, 0.2),
	atMost(repetition, top2gram, share, 0.2),
	atMost(repetition, top3gram, share, 0.18),
	atMost(repetition, top4gram, share, 0.16),
	atMost(repetition, duplicate5grams, share, 0.15),
	atMost(repetition, duplicate6grams, share, 0.14),
	atMost(repetition, duplicate7grams, share, 0.13),
	atMost(repetition, duplicate8grams, share, 0.12),
	atMost(repetition, duplicate9grams, share, 0.11),
	atMost(repetition, duplicate10grams, share, 0.1),
	atLeast(gopher, words, count, 50),
	atMost(gopher, words, count, 100_000),
	atLeast(gopher, wordLength, amount, 3),
	atMost(gopher, wordLength, amount, 10),
	atMost(gopher, hashes, amount, 0.1),
	atMost(gopher, ellipses, amount, 0.1),
	atMost(gopher, bulletLines, share, 0.9),
	atMost(gopher, ellipsisLines, share, 0.3),
	atLeast(gopher, letterTokens, share, 0.8),
	atLeast(gopher, stopWords, count, 2),
	{name: "max_line_word_length", doc: "a line with a longer word is removed", family: c4, kind: count, english: 1000},
	{name: "min_line_words", doc: "a line with fewer words is removed", family: c4, kind: count, english: 3},
	{name: "remove_citations", doc: "remove [1], [], [edit] and [citation needed]", family: c4, kind: toggle, english: on},
	{name: "remove_javascript_lines", doc: "remove lines that mention JavaScript", family: c4, kind: toggle, english: on},
	{name: "remove_policy_lines", doc: "remove lines on cookies, privacy policies and terms of use", family: c4, kind: toggle, english: on},
	atMost(c4, loremIpsum, count, 0),
	atMost(c4, curlyBrackets, count, 0),
	atLeast(c4, sentences, count, 5),
	atLeast(fineWeb, punctuatedLines, share, 0.12),
	{name: "short_line_length", doc: "a line of at most this many characters is short", family: fineWeb, kind: count, english: 30},
	atMost(fineWeb, shortLines, share, 0.67),
	atMost(fineWeb, repeatedLineChars, share, 0.01),
	atMost(fineWeb, newlines, amount, 0.3),
}

// placeOf returns the place of a threshold, or -1.
func placeOf(name string) int {
	return slices.IndexFunc(thresholds[:], func(t threshold) bool { return t.name == name })
}

// limits holds a value for each threshold.
type limits [len(thresholds)]float64

func (l *limits) set(name string, value float64) { l[placeOf(name)] = value }

// A Threshold is a setting, with its default for English.
type Threshold struct{ Name, Default, Doc string }

var familyDocs = map[family]string{
	repetition: "Gopher's rules on repetition",
	gopher:     "Gopher's rules on quality",
	c4:         "C4's rules, which also remove lines",
	fineWeb:    "FineWeb's own rules",
}

// Thresholds lists the settings. The name of each family comes before its members.
func Thresholds() (list []Threshold) {
	for i, t := range thresholds {
		if i == 0 || t.family != thresholds[i-1].family {
			list = append(list, Threshold{string(t.family), "on", familyDocs[t.family]})
		}
		value := strconv.FormatFloat(t.english, 'f', -1, 64)
		if t.kind == toggle {
			value = "on"
		}
		list = append(list, Threshold{t.name, value, t.doc})
	}
	return list
}

// A setting is a user's choice for one threshold.
type setting struct {
	place int
	value float64
	// isDefault asks for the language's own default, in place of value.
	isDefault bool
}

// parseSetting reads "name=value". A family's name stands for all its thresholds.
func parseSetting(text string) ([]setting, error) {
	name, value, found := strings.Cut(strings.ToLower(text), "=")
	if !found {
		return nil, fmt.Errorf("threshold %q is not NAME=VALUE, such as min_words=20", text)
	}
	name = strings.ReplaceAll(strings.TrimSpace(name), "-", "_")
	value = strings.TrimSpace(value)
	var settings []setting
	for place, t := range thresholds {
		if t.name != name && t.family != family(name) {
			continue
		}
		if value == "on" || value == "off" {
			settings = append(settings, setting{place, off, value == "on"})
			continue
		}
		if t.name != name || t.kind == toggle {
			return nil, fmt.Errorf("threshold %s is on or off, not %q", name, value)
		}
		number, err := strconv.ParseFloat(value, 64)
		if err != nil || !t.kind.allows(number) {
			return nil, fmt.Errorf("threshold %s takes %s, or off, not %q", name, kindDocs[t.kind], value)
		}
		settings = append(settings, setting{place: place, value: number})
	}
	if settings == nil {
		return nil, fmt.Errorf("unknown threshold %q; did you mean %s?", name, nearestName(name))
	}
	return settings, nil
}

var kindDocs = [...]string{share: "a share from 0 to 1", amount: "a number from 0 up", count: "a whole number from 0 up"}

func (k kind) allows(number float64) bool {
	switch {
	case math.IsNaN(number), math.IsInf(number, 0), number < 0:
		return false
	case k == share:
		return number <= 1
	}
	return k != count || number == math.Trunc(number)
}

func nearestName(name string) string {
	var names []string
	for _, t := range Thresholds() {
		names = append(names, t.Name)
	}
	near, _ := account.Nearest(name, names)
	return near
}

package langid

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/warcmill/warcmill/internal/content/langid/grams"
)

// builtinFile is written by tools/fit-langid. It is under CC BY-SA 4.0, and
// docs/reference/languages.md credits its data.
//
//go:embed languages.grams
var builtinFile []byte

var builtinTable = sync.OnceValue(func() *grams.Table { return grams.NewTable(builtinFile) })

// builtin is a naive Bayes model of words and n-grams. It counts in integers, so
// that every machine gives the same score.
type builtin struct {
	sampler     sampler
	grams, some []grams.Gram
	// estimates lets a share of the grams decide where that leaves no doubt.
	estimates bool
}

const (
	// An estimate takes every so many grams of a text that has at least estimateFrom.
	estimateStride = 6
	estimateFrom   = 900
	// plainScore is the least that an estimate must reach.
	plainScore = 0.9
)

func (b *builtin) knows(language string) bool {
	return slices.ContainsFunc(builtinTable().Classes, func(c grams.Class) bool { return c.Language == language })
}

func (b *builtin) detect(text []byte) Result {
	sample := b.sampler.of(text)
	script := grams.MainScript(sample)
	if script == 0 {
		return Result{}
	}
	b.grams = grams.Append(b.grams[:0], sample, script)
	likeProse := prose(sample)
	if b.estimates && len(b.grams) >= estimateFrom {
		b.some = b.some[:0]
		for i := 0; i < len(b.grams); i += estimateStride {
			gram := b.grams[i]
			gram.Votes *= estimateStride
			b.some = append(b.some, gram)
		}
		if estimate := judge(b.some, script, likeProse); estimate.Score >= plainScore && !hasKin(estimate.Language) {
			return estimate
		}
	}
	return judge(b.grams, script, likeProse)
}

func judge(found []grams.Gram, script grams.Script, likeProse int) Result {
	table := builtinTable()
	var sums grams.Sums
	table.Add(&sums, found)

	best, bestSum := leader(table, &sums, script, "")
	if bestSum == 0 {
		return Result{Script: script.Code()}
	}
	second, secondSum := leader(table, &sums, script, best.Language)
	margin := bestSum + best.Prior - secondSum - second.Prior
	score := fit(bestSum, found, best) * lead(margin) * likeProse / whole / whole
	if score == 0 {
		return Result{Script: script.Code()}
	}
	return Result{Language: best.Language, Score: float64(score) / whole, Script: best.Script}
}

// leader returns the likeliest class in script and its sum, leaving out one language.
func leader(table *grams.Table, sums *grams.Sums, script grams.Script, except string) (best grams.Class, bestSum int) {
	for i := range table.Classes {
		class, sum := &table.Classes[i], int(sums[i])
		isAhead := sum > 0 && sum+class.Prior > bestSum+best.Prior
		if isAhead && class.Language != except && grams.ScriptOf(class.Script) == script {
			best, bestSum = *class, sum
		}
	}
	return best, bestSum
}

// The factors of a score are in thousandths.
const whole = 1000

// ramp rises from 0 at low to whole at high.
func ramp(value, low, high int) int {
	return min(max(whole*(value-low)/(high-low), 0), whole)
}

// fit is low if the text is less like the class than its own text is, as with an
// unknown language or gibberish.
func fit(sum int, found []grams.Gram, class grams.Class) int {
	votes := 0
	for _, gram := range found {
		votes += int(gram.Votes)
	}
	percentOfTypical := 100 * sum / votes * 100 / class.Typical
	if grams.ScriptOf(class.Script) == grams.ScriptOf("Hani") { // These pairs of letters vary much with the subject.
		percentOfTypical += percentOfTypical / 4
	}
	return (ramp(percentOfTypical, 30, 55) + 9*ramp(percentOfTypical, 55, 83)) / 10
}

// lead is low if another language is almost as likely, as in any short text.
func lead(margin int) int {
	const marginForHalf = 60
	return whole * max(margin, 1) / (margin + marginForHalf)
}

// prose is low for text that is mostly numbers or has the signs of code.
func prose(text []byte) int {
	signs := 0
	for _, c := range text {
		signs += int(signWeights[c])
	}
	return whole - ramp(100*signs/len(text), 20, 45)*9/10
}

var signWeights = [256]uint8{
	'{': 12, '}': 12, '=': 12, '_': 8, '\\': 8, '<': 6, '>': 6, ';': 3, '(': 2, ')': 2, '[': 2, ']': 2, '/': 2, '*': 2, '$': 2, '#': 2,
	'0': 1, '1': 1, '2': 1, '3': 1, '4': 1, '5': 1, '6': 1, '7': 1, '8': 1, '9': 1,
}

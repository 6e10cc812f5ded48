package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/jobs/internal/minhash"
	"github.com/warcmill/warcmill/mapreduce"
)

// CurateOptions are the options of [Curate]. Each but the first and last few belongs to a step.
type CurateOptions struct {
	Steps     []string `doc:"only these of urls, text, language, quality, classify, dedup, pii and tokens"`
	SkipSteps []string `doc:"all steps but these"`

	BannedWords     mapreduce.File `doc:"urls: drop a page with one of these words in its URL (default: a short list that marks pornography)"`
	SoftBannedWords mapreduce.File `doc:"urls: drop a page with two of these words in its URL"`
	BannedSubwords  mapreduce.File `doc:"urls: drop a page with one of these anywhere in its URL"`
	IgnoreOptOuts   bool           `doc:"urls: keep pages that refuse AI training or text mining"`

	Markdown  bool `doc:"text: write Markdown, with headings, lists, tables, code and formulas; needs WARC"`
	Documents bool `doc:"also read PDF, Office and EPUB files; needs WARC"`

	Languages        []string       `flag:"lang" doc:"language: keep only these, as detected, such as de,fr (default: any)"`
	MinLanguageScore float64        `doc:"language: drop a document whose language is less certain than this"`
	LanguageModel    mapreduce.File `option:"model" doc:"language: detect with this fastText model, .bin or .ftz"`

	Thresholds []string       `flag:"threshold" doc:"quality: set NAME=VALUE or NAME=off, such as min_words=100 or c4=off"`
	Rules      mapreduce.File `option:"directory" doc:"quality: FineWeb-2's rule files: one, or a directory or archive of them"`

	Classifier         mapreduce.File `option:"model" doc:"classify: a fastText model, .bin or .ftz"`
	ClassifierLabels   []string       `flag:"classifier-label" doc:"classify: the labels of the documents to keep (default: hq or the like, in a model with two)"`
	MinClassifierScore float64        `doc:"classify: drop a document for which those are less likely than this"`

	Similarity float64            `doc:"dedup: the share of shingles, from 0.5 to 1, at which three in four pairs are found"`
	Against    mapreduce.SideRows `doc:"dedup: also drop what this earlier corpus holds; may be repeated"`

	Phones bool `doc:"pii: also replace phone numbers"`

	Decontaminate mapreduce.File `option:"list" doc:"drop documents that hold a text of this benchmark, which is plain text, JSON or rows"`
	Keep          []string       `doc:"keep only documents for which this expression over the signals is true; may be repeated"`
	Signals       bool           `doc:"add a column for each value that quality and classify measure"`
	KeepRejected  bool           `doc:"write the dropped documents too, and add the column reason"`
}

const (
	defaultLanguageScore   = 0.65
	defaultClassifierScore = 0.5
)

// Curate makes a corpus for training, by FineWeb's recipe and any steps of your own.
// Among the defaults, a MinLanguageScore of 0 stands for 0.65, a MinClassifierScore of
// 0 for 0.5, and a Similarity of 0 for 0.75.
func Curate(defaults CurateOptions, own ...CurateStep) *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "curate",
		Doc: `Make a corpus for training: extract, filter, deduplicate and scrub text.

Each document goes through these steps, whose defaults are FineWeb's:

  urls      banned words in the URL, and pages that refuse AI training
  text      the main text; without this step all text, so that WET serves too
  language  detects it, and drops other languages and uncertain ones
  quality   Gopher's, C4's and FineWeb's rules, to suit each language
  classify  a fastText model of yours, if one is given
  dedup     keeps the first of each cluster of similar documents, by MinHash
  pii       replaces email addresses and public IP addresses
  tokens    counts GPT-2's tokens

Blocklists go with --exclude-domain and --exclude-url. The summary says what each
step has dropped, and why. Input is WARC, or rows with a column of text.`,
		Example: `warcmill run curate crawl/ --lang en -o corpus/ --format parquet
warcmill run curate new/ --lang en --against corpus/ --decontaminate mmlu.jsonl -o more/
warcmill run curate texts.jsonl --steps quality --signals --keep-rejected -o judged.csv`,
		Version:      1,
		KeepFinished: true,
	}
	for _, step := range own {
		spec.Version += step.Version
	}
	defaults.MinLanguageScore = cmp.Or(defaults.MinLanguageScore, defaultLanguageScore)
	defaults.MinClassifierScore = cmp.Or(defaults.MinClassifierScore, defaultClassifierScore)
	defaults.Similarity = cmp.Or(defaults.Similarity, minhash.FineWeb)
	own = slices.Clone(own)
	return mapreduce.WithOptions(spec, defaults, func(spec mapreduce.Spec, o CurateOptions) (*mapreduce.Job, error) {
		c, err := newCurator(spec, o, own)
		if err != nil {
			return nil, err
		}
		return c.job(spec)
	})
}

// The names of the built-in steps, and of the start of the funnel.
const (
	stepInput         = "input"
	stepURLs          = "urls"
	stepText          = "text"
	stepLanguage      = "language"
	stepQuality       = "quality"
	stepClassify      = "classify"
	stepKeep          = "keep"
	stepDecontaminate = "decontaminate"
	stepDedup         = "dedup"
	stepPII           = "pii"
	stepTokens        = "tokens"
)

var builtInSteps = []string{stepURLs, stepText, stepLanguage, stepQuality, stepClassify, stepKeep, stepDecontaminate, stepDedup, stepPII, stepTokens}

// orderSteps returns the names of all steps. Those of the user that follow the same one
// keep their order.
func orderSteps(own []CurateStep) ([]string, error) {
	names := slices.Clone(builtInSteps)
	isAdded := map[string]bool{}
	for _, step := range own {
		at := slices.Index(names, cmp.Or(step.After, stepClassify))
		switch {
		case step.Name == "" || step.Do == nil || strings.ContainsAny(step.Name, ", "):
			return nil, errors.New("a CurateStep needs Do, and a Name without commas or spaces")
		case step.Name == stepInput || slices.Contains(names, step.Name):
			return nil, fmt.Errorf("there are two steps named %s", step.Name)
		case at < 0:
			return nil, fmt.Errorf("the step %s is to follow %s, which is none of %s", step.Name, step.After, strings.Join(names, ", "))
		}
		for at+1 < len(names) && isAdded[names[at+1]] {
			at++
		}
		names = slices.Insert(names, at+1, step.Name)
		isAdded[step.Name] = true
	}
	return names, nil
}

// chooseSteps returns those of all that are to run.
func (o *CurateOptions) chooseSteps(all []string) ([]string, error) {
	only, skipped := listed(o.Steps), listed(o.SkipSteps)
	if len(o.Steps) > 0 && len(only) == 0 {
		return nil, errors.New("--steps names no step")
	}
	for _, name := range slices.Concat(only, skipped) {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("there is no step %q; the steps are %s", name, strings.Join(all, ", "))
		}
	}
	// These have nothing to do without their flags. The last two need nothing else.
	flags := map[string]string{stepClassify: "--classifier", stepKeep: "--keep", stepDecontaminate: "--decontaminate"}
	hasFlag := map[string]bool{stepClassify: isGiven(o.Classifier), stepKeep: len(o.Keep) > 0, stepDecontaminate: isGiven(o.Decontaminate)}
	var chosen []string
	for _, name := range all {
		isNamed := slices.Contains(only, name)
		switch {
		case slices.Contains(skipped, name):
		case flags[name] != "" && !hasFlag[name] && isNamed:
			return nil, fmt.Errorf("the step %s needs %s", name, flags[name])
		case flags[name] != "" && !hasFlag[name]:
		case len(only) == 0, isNamed, name == stepKeep, name == stepDecontaminate:
			chosen = append(chosen, name)
		}
	}
	return chosen, o.checkUsed(chosen)
}

func isGiven(f mapreduce.File) bool { return f.Name != "" || f.Data != nil }

// checkUsed refuses an option that would silently have no effect.
func (o *CurateOptions) checkUsed(steps []string) error {
	for _, option := range []struct {
		flag, step string
		isSet      bool
	}{
		{"banned-words", stepURLs, isGiven(o.BannedWords)},
		{"soft-banned-words", stepURLs, isGiven(o.SoftBannedWords)},
		{"banned-subwords", stepURLs, isGiven(o.BannedSubwords)},
		{"ignore-opt-outs", stepURLs, o.IgnoreOptOuts},
		{"markdown", stepText, o.Markdown},
		{"lang", stepLanguage, len(o.Languages) > 0},
		{"min-language-score", stepLanguage, o.MinLanguageScore != defaultLanguageScore},
		{"language-model", stepLanguage, isGiven(o.LanguageModel)},
		{"threshold", stepQuality, len(o.Thresholds) > 0},
		{"rules", stepQuality, isGiven(o.Rules)},
		{"classifier", stepClassify, isGiven(o.Classifier)},
		{"classifier-label", stepClassify, len(o.ClassifierLabels) > 0},
		{"min-classifier-score", stepClassify, o.MinClassifierScore != defaultClassifierScore},
		{"keep", stepKeep, len(o.Keep) > 0},
		{"decontaminate", stepDecontaminate, isGiven(o.Decontaminate)},
		{"similarity", stepDedup, o.Similarity != minhash.FineWeb},
		{"against", stepDedup, len(o.Against.Names) > 0},
		{"phones", stepPII, o.Phones},
	} {
		switch {
		case !option.isSet || slices.Contains(steps, option.step):
		case option.step == stepClassify && !isGiven(o.Classifier):
			return fmt.Errorf("--%s needs --classifier", option.flag)
		default:
			return fmt.Errorf("--%s belongs to the step %s, which is left out", option.flag, option.step)
		}
	}
	return nil
}

func checkScore(flag string, score float64) error {
	if score >= 0 && score <= 1 {
		return nil
	}
	return fmt.Errorf("--%s must be from 0 to 1", flag)
}

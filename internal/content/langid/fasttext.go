package langid

import (
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/fasttext"
	"github.com/warcmill/warcmill/internal/content/langcode"
	"github.com/warcmill/warcmill/internal/content/langid/grams"
)

// NewFromModel returns a detector with a model whose labels are languages, as in
// lid.176 (en) or in GlotLID and OpenLID (eng_Latn). Other labels stay as they are.
// The score is the probability of the best label, for the whole text as one line.
func NewFromModel(m *fasttext.Model) *Detector {
	user := &userModel{predictor: m.NewPredictor()}
	for _, label := range m.Labels() {
		user.labels = append(user.labels, parseLabel(label))
	}
	return &Detector{model: user}
}

type userModel struct {
	predictor *fasttext.Predictor
	labels    []Result
	sampler   sampler
}

func parseLabel(label string) Result {
	code, script, _ := strings.Cut(label, "_")
	switch {
	case len(script) == len("Latn") && len(code) <= 3:
		if code == "und" || code == "zxx" { // GlotLID has these for noise.
			return Result{Script: script}
		}
		if script == "Hang" {
			script = "Kore"
		}
		return Result{Language: codeOf(code), Script: script}
	case wikipediaCodes[label] != "":
		return Result{Language: wikipediaCodes[label]}
	}
	return Result{Language: codeOf(label)}
}

func codeOf(label string) string {
	code := langcode.Of(label)
	if code == "" {
		return label
	}
	return code
}

// wikipediaCodes are the labels of lid.176 that mean something else in ISO 639.
var wikipediaCodes = map[string]string{"als": "gsw", "eml": "egl"}

func (u *userModel) knows(language string) bool {
	return slices.ContainsFunc(u.labels, func(label Result) bool { return label.Language == language })
}

func (u *userModel) detect(text []byte) Result {
	script := grams.MainScript(u.sampler.of(text))
	if script == 0 {
		return Result{}
	}
	probabilities := u.predictor.Predict(text)
	best := slices.Max(probabilities)
	result := u.labels[slices.Index(probabilities, best)]
	if best == 0 || result.Language == "" {
		return Result{Script: script.Code()}
	}
	result.Score = min(best, 1)
	switch {
	case result.Script != "":
	case result.Language == "jpn" && script == grams.ScriptOf("Jpan"):
		result.Script = "Jpan"
	default:
		result.Script = script.Code()
	}
	return result
}

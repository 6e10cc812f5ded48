// Package classifier scores texts with a user's fastText model.
package classifier

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/fasttext"
	"github.com/warcmill/warcmill/internal/safetext"
)

// usualLabels are what published quality models call the good documents.
var usualLabels = []string{"hq", "high", "positive", "good", "keep", "1"}

// A Scorer serves one goroutine at a time. A copy made before its first use is another.
type Scorer struct {
	model     *fasttext.Model
	wanted    []int
	predictor *fasttext.Predictor
}

// Load reads a model, and keeps data. Without labels, a model that has two must have a usual one.
func Load(name string, data []byte, labels []string) (Scorer, error) {
	model, err := fasttext.Load(data)
	if err != nil {
		return Scorer{}, fmt.Errorf("--classifier: %s: %w", name, err)
	}
	s, known := Scorer{model: model}, model.Labels()
	for _, label := range labels {
		at := slices.Index(known, strings.TrimPrefix(label, "__label__"))
		if at < 0 {
			return s, fmt.Errorf("--classifier-label: %s has no label %q; it has %s", name, label, spell(known))
		}
		if !slices.Contains(s.wanted, at) {
			s.wanted = append(s.wanted, at)
		}
	}
	if len(labels) > 0 {
		return s, nil
	}
	for at, label := range known {
		if slices.Contains(usualLabels, strings.ToLower(label)) {
			s.wanted = append(s.wanted, at)
		}
	}
	if len(known) != 2 || len(s.wanted) != 1 {
		return s, fmt.Errorf("say with --classifier-label which documents to keep; %s has %s", name, spell(known))
	}
	return s, nil
}

func spell(labels []string) string {
	const longest = 200
	return safetext.Short(strings.Join(labels, ", "), longest)
}

// Score returns the probability that the text has one of the labels.
func (s *Scorer) Score(text []byte) (score float64) {
	if s.predictor == nil {
		s.predictor = s.model.NewPredictor()
	}
	probabilities := s.predictor.Predict(text)
	for _, label := range s.wanted {
		score += probabilities[label]
	}
	return min(score, 1)
}

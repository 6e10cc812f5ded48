package search

import (
	"math"

	"github.com/warcmill/warcmill/internal/content/fulltext"
)

// These are the usual parameters of BM25, and what an occurrence outside the text counts for.
const (
	k1           = 1.2
	b            = 0.75
	titleWeight  = 5
	anchorWeight = 3
	urlWeight    = 2
)

func weightOfNames(c fulltext.Counts) float32 {
	return float32(titleWeight*c.Title + anchorWeight*c.Anchors + urlWeight*c.URL)
}

// A scorer has the statistics of the whole index, so its division makes no difference.
type scorer struct {
	meanLength float64
	// rarities are the inverse document frequencies of the condition's phrases.
	rarities []float64
}

func newScorer(totals fulltext.Totals, phrases int, parts []*matches) scorer {
	s := scorer{meanLength: float64(max(totals.Tokens, 1)) / float64(max(totals.Pages, 1))}
	for i := range phrases {
		pages := 0
		for _, m := range parts {
			pages += m.phrases[i].pages
		}
		s.rarities = append(s.rarities, math.Log1p((float64(totals.Pages-pages)+0.5)/(float64(pages)+0.5)))
	}
	return s
}

// scores returns BM25F by page. Only the text is judged by its length.
func (s scorer) scores(m *matches, lengths []uint32) []float64 {
	scores := make([]float64, len(lengths))
	frequencies := make([]float64, len(lengths))
	for i, phrase := range m.phrases {
		for _, p := range phrase.postings {
			frequencies[p.id] += float64(p.text)/(1-b+b*float64(lengths[p.id])/s.meanLength) + float64(p.names)
		}
		for _, p := range phrase.postings {
			f := frequencies[p.id]
			scores[p.id] += s.rarities[i] * f * (k1 + 1) / (f + k1)
			frequencies[p.id] = 0
		}
	}
	return scores
}

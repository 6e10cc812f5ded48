// Package quality judges a text by the rules of Gopher, C4 and FineWeb.
package quality

// A Book has the rules of every language. It is safe for concurrent use.
type Book struct{}

// NewBook returns the default rules, changed by rule files and thresholds.
func NewBook(thresholds []string, name string, files []byte) (*Book, error) { return &Book{}, nil }

// LeastLanguageScore returns the language_score of the language's rule file.
func (b *Book) LeastLanguageScore(language, script string) (score float64, ok bool) { return 0, false }

// A Checker judges texts, for one goroutine.
type Checker struct{}

// A Verdict is what the rules make of a text.
type Verdict struct {
	Reason  string
	Text    []byte
	Signals []float64
}

// Check judges a text.
func (c *Checker) Check(b *Book, text []byte, language, script string, measureAll bool) Verdict {
	return Verdict{Text: text}
}

// A Signal is something measured.
type Signal struct {
	Name, Doc string
	IsCount   bool
}

// Signals are in the order of Verdict.Signals.
var Signals []Signal

// A Threshold is a setting, with its default for English.
type Threshold struct{ Name, Default, Doc string }

// Thresholds lists the settings.
func Thresholds() []Threshold { return nil }

// Package corpus tests the commands that turn a crawl into a corpus and a graph.
package corpus

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// prose returns made-up sentences of n words in all.
func prose(rng *rand.Rand, n int) string {
	const consonants, vowels = "bcdfghlmnprst", "aeiou"
	var text strings.Builder
	for i := 1; i <= n; i++ {
		for range 1 + rng.IntN(4) {
			text.WriteByte(consonants[rng.IntN(len(consonants))])
			text.WriteByte(vowels[rng.IntN(len(vowels))])
		}
		if i%12 == 0 || i == n {
			text.WriteByte('.')
		}
		if i < n {
			text.WriteByte(' ')
		}
	}
	return text.String()
}

// sitePage puts paragraphs in a template that all pages share.
func sitePage(paragraphs ...string) string {
	return `<!doctype html><title>The mill</title><body><nav><a href="/">Home</a> <a href="/shop">Shop</a></nav><main><p>` +
		strings.Join(paragraphs, "</p><p>") + `</p></main><footer>` + prose(rand.New(rand.NewPCG(0, 0)), 300) + `</footer>`
}

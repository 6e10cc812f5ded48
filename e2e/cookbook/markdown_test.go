package cookbook

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// block is a fenced block of a page.
type block struct {
	// file is the word after the language, if there is one.
	language, file, text string
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```$")

func blocksIn(markdown string) (blocks []block) {
	for _, m := range fenced.FindAllStringSubmatch(markdown, -1) {
		blocks = append(blocks, block{m[1], m[2], m[3]})
	}
	return blocks
}

func readFile(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(testenv.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// mustShow compares output with a page's, in which ... stands for any part of a line.
func mustShow(t *testing.T, got, shown string) {
	t.Helper()
	pattern := strings.ReplaceAll(regexp.QuoteMeta(shown), `\.\.\.`, ".+")
	if !regexp.MustCompile("^" + pattern + "$").MatchString(got) {
		t.Errorf("the output is\n%s\nbut the page shows\n%s", got, shown)
	}
}

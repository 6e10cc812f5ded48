package langid

import (
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestAnEstimateHardlyEverNamesAnotherLanguage(t *testing.T) {
	file, err := os.Open(testenv.Shared(t, "languages/ntrex.tsv.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	table, err := io.ReadAll(unpacked)
	if err != nil {
		t.Fatal(err)
	}
	stories := map[string][]byte{}
	for line := range strings.Lines(string(table)) {
		cells := strings.SplitN(line, "\t", 3)
		if story := cells[1]; strings.HasSuffix(story, "0") {
			stories[cells[0]+story] = append(stories[cells[0]+story], cells[2]...)
		}
	}
	exact, estimating := New(), NewEstimating()
	estimated, others := 0, 0
	for _, text := range stories {
		want, got := exact.Detect(text), estimating.Detect(text)
		if got.Score != want.Score {
			estimated++
		}
		if got.Language != want.Language {
			others++
		}
	}
	t.Logf("of %d stories, %d have another score and %d another language", len(stories), estimated, others)
	if estimated == 0 || 200*others > len(stories) {
		t.Fail()
	}
}

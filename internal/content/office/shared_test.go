package office

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/content/doctext"
	"github.com/warcmill/warcmill/internal/testkit/labelled"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

type sample struct {
	name, format, expected string
	data                   []byte
}

// notation is what the expected Markdown has beside the words of a file.
var notation = regexp.MustCompile(`<!--.*?-->|\]\([^)]*\)|&[a-z]+;|\\[a-zA-Z]+|(?m)^\s*(\d+\.)+ `)

func samples(t testing.TB) (all []sample) {
	file, err := os.Open(testenv.Shared(t, "documents/office.tar.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{}
	for r := tar.NewReader(unzipped); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			t.Fatal(err)
		}
		files[path.Base(header.Name)], err = io.ReadAll(r)
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		expected := string(files[name+".txt"]) + notation.ReplaceAllString(string(files[name+".md"]), " ")
		if expected != "" {
			all = append(all, sample{name, path.Ext(name)[1:], expected, files[name]})
		}
	}
	return all
}

func TestRealFilesGiveTheExpectedWords(t *testing.T) {
	var r Reader
	scores := map[string][]float64{}
	for _, s := range samples(t) {
		if whole, start := Format(s.data), Format(s.data[:min(len(s.data), 64<<10)]); whole != s.format || start != s.format {
			t.Errorf("%s is %q, and its start %q", s.name, whole, start)
		}
		result, err := r.Read(t.Context(), s.data)
		if err != nil || result.IsSalvaged {
			t.Errorf("%s: %v, salvaged %v", s.name, err, result.IsSalvaged)
		}
		checkResult(t, result)
		score := labelled.Page{Text: s.expected}.F1(result.Text)
		scores[s.format] = append(scores[s.format], score)
		if score < 0.95 {
			t.Logf("%s: %.3f, %.200s", s.name, score, difference(s.expected, result.Text))
		}
	}
	for _, format := range []string{"docx", "pptx", "xlsx", "odt", "ods", "odp", "epub"} {
		sorted := slices.Sorted(slices.Values(scores[format]))
		median := (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
		t.Logf("%s: median F1 %.3f of %d files", format, median, len(sorted))
		floor := 0.95
		if format == "odp" {
			// The one file's expected text lacks its speaker notes, and makes up a title.
			floor = 0.91
		}
		if median < floor {
			t.Errorf("%s is below %v", format, floor)
		}
	}
}

// difference lists the words that text lacks, with a minus, and those that it adds.
func difference(expected, text string) string {
	surplus := map[string]int{}
	for _, word := range labelled.Words(text) {
		surplus[word]++
	}
	for _, word := range labelled.Words(expected) {
		surplus[word]--
	}
	var words []string
	for _, word := range slices.Sorted(maps.Keys(surplus)) {
		if surplus[word] < 0 {
			words = append(words, "-"+word)
		} else if surplus[word] > 0 {
			words = append(words, "+"+word)
		}
	}
	return strings.Join(words, " ")
}

func TestRealFilesCutAnywhereAreSalvagedOrTruncated(t *testing.T) {
	var r Reader
	random := rand.New(rand.NewPCG(1, 2))
	cuts, salvaged, recognised := 0, 0, 0
	for _, s := range samples(t) {
		whole, _ := r.Read(t.Context(), s.data)
		if result, err := r.Read(t.Context(), s.data[:len(s.data)-30]); err != nil || result.Text != whole.Text {
			t.Errorf("%s without the end of its directory has other text: %v", s.name, err)
		}
		for range 10 {
			cut := s.data[:4+random.IntN(len(s.data)-4)]
			result, err := r.Read(t.Context(), cut)
			checkResult(t, result)
			cuts++
			if result.IsSalvaged {
				salvaged++
			} else if !errors.Is(err, doctext.ErrTruncated) {
				t.Errorf("%s cut at %d: %v", s.name, len(cut), err)
			}
			if format := Format(cut); format == s.format {
				recognised++
			} else if format != "" {
				t.Errorf("%s cut at %d is %s", s.name, len(cut), format)
			}
		}
	}
	t.Logf("of %d cuts, %d are recognised and %d salvaged", cuts, recognised, salvaged)
	if salvaged < cuts/2 {
		t.Error("too few are salvaged")
	}
}

func BenchmarkRealFiles(b *testing.B) {
	all := samples(b)
	size := 0
	for _, s := range all {
		size += len(s.data)
	}
	b.SetBytes(int64(size))
	var r Reader
	for b.Loop() {
		for _, s := range all {
			if _, err := r.Read(b.Context(), s.data); err != nil {
				b.Fatal(err)
			}
		}
	}
}

package pdf

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/warcmill/warcmill/internal/content/doctext"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// A sample is a real file with the text that pdftotext gives for it.
type sample struct {
	name, want string
	data       []byte
}

func samples(t testing.TB) []sample {
	file, err := os.Open(testenv.Shared(t, "documents/pdf.tar.gz"))
	must(t, err)
	defer file.Close()
	inflated, err := gzip.NewReader(file)
	must(t, err)
	files := map[string][]byte{}
	for archive := tar.NewReader(inflated); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		files[path.Base(header.Name)], err = io.ReadAll(archive)
		must(t, err)
	}
	var found []sample
	for name, data := range files {
		if strings.HasSuffix(name, ".pdf") {
			found = append(found, sample{name: name, data: data, want: string(files[name+".txt"])})
		}
	}
	slices.SortFunc(found, func(a, b sample) int { return strings.Compare(a.name, b.name) })
	return found
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func words(text string) []string {
	text = strings.ReplaceAll(strings.ToLower(norm.NFKC.String(text)), "-\n", "")
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

// score compares bags of words.
func score(got, want string) (f1, precision float64) {
	gotWords, wantWords := words(got), words(want)
	left := map[string]int{}
	for _, word := range wantWords {
		left[word]++
	}
	var common float64
	for _, word := range gotWords {
		if left[word] > 0 {
			left[word]--
			common++
		}
	}
	return 2 * common / float64(max(len(gotWords)+len(wantWords), 1)), common / float64(max(len(gotWords), 1))
}

func TestTextAgreesWithPdftotext(t *testing.T) {
	var reader Reader
	defer reader.Close()
	var sum, count float64
	for _, s := range samples(t) {
		result, err := reader.Read(t.Context(), s.data, Limits{})
		if !Is(s.data) || result.IsSalvaged {
			t.Errorf("%s is not taken for a whole PDF", s.name)
		}
		if len(words(s.want)) == 0 {
			if err != nil && !errors.Is(err, doctext.ErrScanned) && !errors.Is(err, doctext.ErrEncrypted) {
				t.Errorf("%s: %v", s.name, err)
			}
			continue
		}
		f1, _ := score(result.Text, s.want)
		// In these, one glyph stands for several words and the others for none. PDFium gives
		// the numbers of those others as characters.
		isExplained := strings.Contains(s.name, "habibi")
		if err != nil || f1 < 0.9 && !isExplained {
			t.Errorf("%s: F1 %.3f, error %v", s.name, f1, err)
		}
		sum += f1
		count++
	}
	t.Logf("mean F1 %.4f over %.0f files", sum/count, count)
	if count == 0 || sum/count < 0.98 {
		t.Error("the mean F1 is under 0.98")
	}
}

func TestCutFilesAreAccountedFor(t *testing.T) {
	var reader Reader
	defer reader.Close()
	random := rand.New(rand.NewPCG(1, 2))
	outcomes := map[string]int{}
	for _, s := range samples(t) {
		for range 10 {
			size := random.IntN(len(s.data) - len("%%EOF\r\n"))
			result, err := reader.Read(t.Context(), s.data[:size], Limits{})
			switch {
			case err == nil && result.IsSalvaged && result.Text != "":
				outcomes["salvaged"]++
			case errors.Is(err, doctext.ErrTruncated), errors.Is(err, doctext.ErrEncrypted):
				outcomes[err.Error()]++
			default:
				t.Errorf("%s cut at %d of %d: salvaged %t, error %v", s.name, size, len(s.data), result.IsSalvaged, err)
			}
		}
	}
	t.Log(outcomes)
}

func TestMostCutFilesGiveTheirOwnWords(t *testing.T) {
	var reader Reader
	defer reader.Close()
	var withText, useful, gibberish int
	for _, s := range samples(t) {
		if len(words(s.want)) == 0 {
			continue
		}
		withText++
		result, _ := reader.Read(t.Context(), s.data[:len(s.data)*7/10], Limits{})
		f1, precision := score(result.Text, s.want)
		if f1 >= 0.3 {
			useful++
		}
		if result.Text != "" && precision < 0.7 {
			gibberish++
			t.Logf("%s: precision %.2f: %.100q", s.name, precision, result.Text)
		}
	}
	t.Logf("of %d files cut to 70%%, %d have an F1 of 0.3 or more, and %d give gibberish", withText, useful, gibberish)
	if useful < withText*3/4 || gibberish > 0 {
		t.Error("too little was salvaged, or too much")
	}
}

func BenchmarkSamples(b *testing.B) {
	var reader Reader
	defer reader.Close()
	all := samples(b)
	for b.Loop() {
		for _, s := range all {
			_, _ = reader.Read(b.Context(), s.data, Limits{})
		}
	}
}

package office

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/doctext"
)

// checkResult checks what doctext.Result promises.
func checkResult(t *testing.T, r doctext.Result) {
	t.Helper()
	all := strings.NewReplacer("\n", " ", "\t", " ").Replace(r.Text) + r.Title + r.Author + r.Published
	if !utf8.ValidString(all) || strings.ContainsFunc(all, unicode.IsControl) || strings.HasSuffix(r.Text, "\n") || r.Pages < 0 {
		t.Errorf("the result is not clean: %#v", r)
	}
}

func FuzzFile(f *testing.F) {
	for _, p := range []parts{report, slides, ledger, letter, table, talk, book} {
		f.Add(p.deflated())
		f.Add(p.stored())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		result, err := new(Reader).Read(t.Context(), data)
		checkResult(t, result)
		if format := Format(data); err == nil && format == "" {
			t.Error("a file of no format was read")
		}
	})
}

// fuzzParts replaces one part of a sound file, so that checksums do not stop the fuzzer.
func fuzzParts(f *testing.F, p parts) {
	for i := 1; i < len(p); i += 2 {
		f.Add(uint8(i/2), p[i], uint16(0))
	}
	var r Reader
	f.Fuzz(func(t *testing.T, which uint8, content string, lost uint16) {
		changed := slices.Clone(p)
		changed[(int(which)*2+1)%len(p)] = content
		data := changed.stored()
		result, _ := r.Read(t.Context(), data)
		checkResult(t, result)
		result, _ = r.Read(t.Context(), data[:len(data)-int(lost)*37%len(data)])
		checkResult(t, result)
	})
}

func FuzzDOCX(f *testing.F) { fuzzParts(f, report) }
func FuzzPPTX(f *testing.F) { fuzzParts(f, slides) }
func FuzzXLSX(f *testing.F) { fuzzParts(f, ledger) }
func FuzzODT(f *testing.F)  { fuzzParts(f, letter) }
func FuzzODS(f *testing.F)  { fuzzParts(f, table) }
func FuzzEPUB(f *testing.F) { fuzzParts(f, book) }

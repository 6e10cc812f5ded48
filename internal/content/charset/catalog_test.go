package charset

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// translations returns the messages beyond ASCII in a locale's installed
// gettext catalogs.
func translations(t *testing.T, locale string) (messages [][]byte) {
	files, _ := filepath.Glob("/usr/share/locale/" + locale + "/LC_MESSAGES/*.mo")
	for _, file := range files {
		mo, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		word := func(at uint32) uint32 { return binary.LittleEndian.Uint32(mo[at:]) }
		if strings.HasPrefix(filepath.Base(file), "iso_") || word(0) != 0x950412DE {
			continue // lists of foreign names, or big-endian
		}
		for i := uint32(1); i < word(8); i++ {
			entry := word(16) + 8*i
			if m := mo[word(entry+4):][:word(entry)]; utf8.Valid(m) && asciiPrefix(m) < len(m) {
				messages = append(messages, m)
			}
		}
	}
	return messages
}

// TestGuessOnCatalogs measures guessing on other people's text, with no help
// from the host. A guess is right if it gives the text back.
func TestGuessOnCatalogs(t *testing.T) {
	testenv.Slow(t)
	const rounds = 200
	var d Decoder
	for size, bar := range map[int]float64{1: 0.85, 10: 0.99} {
		right, total := 0, 0
		for pair := range strings.FieldsSeq(`de:windows-1252 fr:windows-1252 es:windows-1252 pt_BR:windows-1252
			it:windows-1252 sv:windows-1252 da:windows-1252 pl:iso-8859-2 pl:windows-1250 cs:windows-1250 cs:iso-8859-2
			hu:iso-8859-2 hr:windows-1250 tr:windows-1254 lt:windows-1257 ru:windows-1251 ru:koi8-r ru:ibm866
			uk:windows-1251 bg:windows-1251 el:iso-8859-7 he:windows-1255 ar:windows-1256 th:windows-874
			zh_CN:gbk zh_TW:big5 ja:shift_jis ja:euc-jp ko:euc-kr`) {
			locale, name, _ := strings.Cut(pair, ":")
			messages := translations(t, locale)
			if len(messages) < 500 {
				continue
			}
			enc, _ := htmlindex.Get(name)
			rng, hits := rand.New(rand.NewPCG(1, 2)), 0
			for range rounds {
				var text, body []byte
				for n := 0; n < size; {
					m := messages[rng.IntN(len(messages))]
					if encoded, err := enc.NewEncoder().Bytes(m); err == nil {
						text, body = append(append(text, m...), '\n'), append(append(body, encoded...), '\n')
						n++
					}
				}
				if got, _ := d.ToUTF8(body, "", "", false); bytes.Equal(got, text) {
					hits++
				}
			}
			t.Logf("%d messages, %s: %d of %d", size, pair, hits, rounds)
			right, total = right+hits, total+rounds
		}
		if total < 20*rounds {
			t.Skip("too few gettext catalogs are installed in /usr/share/locale")
		}
		t.Logf("%d messages: %d of %d", size, right, total)
		if float64(right) < bar*float64(total) {
			t.Errorf("fewer than %v of the guesses are right", bar)
		}
	}
}

package charset

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/warcmill/warcmill/internal/testkit/htmltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestToUTF8(t *testing.T) {
	comment := "<!--" + strings.Repeat("x", 1100) + "-->"
	far := strings.Repeat("<p>x", 20000)
	var d Decoder
	for _, c := range []struct{ about, contentType, body, name, suffix string }{
		{"empty", "", "", "utf-8", ""},
		{"mark over header", "text/html; charset=koi8-r", "\xEF\xBB\xBFé", "utf-8", "é"},
		{"little-endian mark", "", "\xFF\xFEa\x00\xE9\x00", "utf-16le", "aé"},
		{"big-endian mark, cut", "", "\xFE\xFF\x00a\x00", "utf-16be", "a\uFFFD"},
		{"UTF-16 XML", "", "<\x00?\x00x\x00", "utf-16le", "<?x"},
		{"header over meta", "text/html;CHARSET=\"Latin2\"", "<meta charset=utf-8>\xB1", "iso-8859-2", "ą"},
		{"repeated header", "text/html; charset=koi8-r, text/html", "\xC1", "koi8-r", "а"},
		{"unknown in header", "text/html; charset=none", "<meta charset=cp1251>\xE0", "windows-1251", "а"},
		{"Latin-1 is windows-1252", "text/html; charset=ISO-8859-1", "\x80", "windows-1252", "€"},
		{"GB2312 is gb18030", "text/html; charset=gb2312", "\x81\x30\x81\x30\xD6\xD0", "gbk", "\u0080中"},
		{"pragma", "", "<meta content='a; charset = sjis' HTTP-EQUIV=Content-Type>\x82\xA0", "shift_jis", "あ"},
		{"meta says UTF-16", "", "<meta charset=utf-16>é", "utf-8", "é"},
		{"meta in a comment", "", "<!--<meta charset=koi8-r>-->é", "utf-8", "é"},
		{"meta after a comment", "", comment + "<meta charset=koi8-r>\xC1", "koi8-r", "а"},
		{"meta far down", "", far + "<meta charset=iso-8859-5>\xD0", "iso-8859-5", "а"},
		{"meta in a script", "", "<script>write('<meta charset=koi8-r>')</script>\xC1", "koi8-r", "а"},
		{"XML declaration", "", "<?xml version='1.0' encoding='ISO-8859-15'?>\xA4", "iso-8859-15", "€"},
		{"replacement label", "text/html; charset=iso-2022-kr", "<p>a", "utf-8", "<p>a"},
		{"half a character", "", "<p>é\xE2\x82", "utf-8", "é\uFFFD"},
		{"half of the only character", "", "<p>a\xC3", "utf-8", "a\uFFFD"},
		{"half a character, declared", "text/html; charset=utf-8", "é\xF0\x9F\x98", "utf-8", "é\uFFFD"},
		{"a stray byte", "", "äöüß \xA9 é", "utf-8", "äöüß \uFFFD é"},
		{"bad sequences", "text/html; charset=utf-8", "äöüßé\xE2\x82a\xED\xA0\x80", "utf-8", "\uFFFDa\uFFFD\uFFFD\uFFFD"},
		{"ISO-2022-JP", "", "\x1b$B$\"\x1b(B", "iso-2022-jp", "あ"},
	} {
		got, name := d.ToUTF8([]byte(c.body), c.contentType, "", true)
		if name != c.name || !strings.HasSuffix(string(got), c.suffix) || bytes.HasPrefix(got, []byte("\uFEFF")) {
			t.Errorf("%s: %s, ending in %q", c.about, name, got[max(0, len(got)-40):])
		}
	}
}

func TestPlainTextHasNoMeta(t *testing.T) {
	if got, name := new(Decoder).ToUTF8([]byte("<meta charset=koi8-r> caf\xE9"), "text/plain", "", false); name != nameWestern {
		t.Errorf("%s: %q", name, got)
	}
}

func TestGuess(t *testing.T) {
	var d Decoder
	for _, c := range []struct{ name, host, text string }{
		{"windows-1252", "", "It’s £5 – “cheap” © 2004"},
		{"windows-1252", "example.ru", "Größere Bücher für die Schüler"},
		{"windows-1252", "", "Où est passée la bibliothèque du château ?"},
		{"windows-1252", "", "èetiri"},
		{"windows-1250", "example.HR.", "četiri"},
		{"windows-1250", "", "Śpiąca królewna obudziła się późną nocą"},
		{"iso-8859-2", "", "Śpiąca królewna obudziła się późną nocą"},
		{"windows-1254", "", "Kütüphane yarın sabah açılıyor, öğrenciler bekliyor"},
		{"windows-1251", "", "Библиотека открыта до вечера"},
		{"koi8-r", "", "Библиотека открыта до вечера"},
		{"windows-1253", "", "Η βιβλιοθήκη είναι ανοιχτή"},
		{"windows-1255", "", "הספרייה פתוחה היום עד הערב"},
		{"windows-1256", "", "المكتبة مفتوحة حتى المساء"},
		{"windows-874", "", "ห้องสมุดเปิดถึงตอนเย็น"},
		{"gbk", "", "图书馆今天开放到晚上"},
		{"big5", "", "圖書館今天開放到晚上"},
		{"shift_jis", "", "図書館は夕方まで開いています"},
		{"euc-jp", "", "図書館は夕方まで開いています"},
		{"euc-kr", "", "도서관은 저녁까지 문을 엽니다"},
	} {
		enc, _ := htmlindex.Get(c.name)
		page := "<html><p class=a>" + c.text + "</p>"
		body, err := enc.NewEncoder().Bytes([]byte(page))
		if err != nil {
			t.Fatal(err)
		}
		if got, name := d.ToUTF8(body, "text/html", c.host, true); name != c.name || string(got) != page {
			t.Errorf("%s in %s is taken for %s", c.text, c.name, name)
		}
	}
}

// Western pages are most of those that declare nothing, and must not be taken
// for something rarer.
func TestGuessOnCorpus(t *testing.T) {
	var d Decoder
	right, total := 0, 0
	for _, p := range htmltest.Corpus(t) {
		body, err := charmap.Windows1252.NewEncoder().Bytes(p.Body)
		if err != nil || utf8.Valid(body) {
			continue
		}
		total++
		if name := d.guess(body, "", true, false); bytes.Equal(d.convert(body, name), p.Body) {
			right++
		} else {
			t.Log(p.URL, name)
		}
	}
	if t.Logf("%d of %d", right, total); total < 100 || right*100 < total*98 {
		t.Error("too few are right")
	}
}

func TestHTML5LibVectors(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "vectors/html5lib/encoding"), "*.dat"))
	var d Decoder
	ran := 0
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, vector := range strings.Split(string(data), "#data\n")[1:] {
			body, label, _ := strings.Cut(vector, "\n#encoding\n")
			// Other characters could disprove the declaration, which browsers believe.
			body = strings.Map(func(r rune) rune {
				if r >= utf8.RuneSelf && r != '\ufeff' {
					return '?'
				}
				return r
			}, body)
			if lookup(label) != nameUTF8 {
				body += " \xA0" // A byte that is not UTF-8 brings out the vectors' default.
			} else {
				body += " é"
			}
			if _, name := d.ToUTF8([]byte(body+" ."), "", "", true); name != lookup(label) {
				t.Errorf("%.300q: %s, want %s", body, name, label)
			}
			ran++
		}
	}
	if t.Logf("%d cases", ran); ran < 80 {
		t.Error("too few cases ran")
	}
}

func TestCommonCasesCopyNothing(t *testing.T) {
	var d Decoder
	for contentType, page := range map[string]string{
		"text/html; charset=UTF-8": "<p>é", "text/html": "<meta charset=UTF-8>é", "": "<p>é",
		"text/html; charset=iso-8859-1": "<p>e",
	} {
		body := []byte(page + strings.Repeat("x", 500))
		n := testing.AllocsPerRun(5, func() {
			if got, _ := d.ToUTF8(body, contentType, "", true); &got[0] != &body[0] {
				t.Errorf("%q: copied", contentType)
			}
		})
		if n != 0 {
			t.Errorf("%q: %v allocations", contentType, n)
		}
	}
}

// Every sequence of four telling bytes is put across each edge in the
// validator: the start, the two halves of a block, the last block and the end.
func TestValidUTF8(t *testing.T) {
	telling := []byte("a\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xDF\xE0\xE1\xED\xEF\xF0\xF1\xF4\xF5\xFF")
	fence, n := htmltest.NewFence(t), len(telling)
	for _, size := range []int{131, 140} {
		b := fence.Place(bytes.Repeat([]byte("a"), size), 0, size == 131)
		for _, at := range []int{0, 1, 2, 33, 64, 65, 66, 127, min(128, size-4), min(130, size-4), size - 4} {
			for i := range n * n * n * n {
				b[at], b[at+1], b[at+2], b[at+3] = telling[i%n], telling[i/n%n], telling[i/n/n%n], telling[i/n/n/n]
				if ValidUTF8(b) != utf8.Valid(b) {
					t.Fatalf("wrong about % X at %d of %d", b[at:at+4], at, size)
				}
			}
			copy(b[at:], "aaaa")
		}
	}
}

var labels = strings.Fields(`none utf-8 utf-16le utf-16be latin1 x-user-defined iso-8859-8-i macintosh windows-874
	gbk gb18030 big5 euc-jp iso-2022-jp shift_jis euc-kr`)

func checkAny(t *testing.T, body []byte, label uint8) {
	t.Helper()
	if ValidUTF8(body) != utf8.Valid(body) {
		t.Fatalf("wrong about whether %q is UTF-8", body)
	}
	got, name := new(Decoder).ToUTF8(body, "text/html; charset="+labels[int(label)%len(labels)], "", true)
	if !utf8.Valid(got) || lookup(name) != name {
		t.Fatalf("%q as %s gives %q", body, name, got)
	}
}

func TestOutputIsAlwaysUTF8(t *testing.T) {
	testenv.Slow(t)
	rng := rand.New(rand.NewPCG(1, 2))
	valid := []string{"a", "<meta charset=", "sjis>", "é", "€", "😀", "\x1b$B", "\x00", strings.Repeat("x", 50)}
	for i := range 20000 {
		body := htmltest.Soup(rng, valid, 80)
		for range min(len(body), i%3*rng.IntN(8)) {
			body[rng.IntN(len(body))] = byte(rng.Uint32())
		}
		checkAny(t, body, uint8(rng.Uint32()))
	}
}

func FuzzToUTF8(f *testing.F) {
	for i := range labels {
		f.Add([]byte(strings.Repeat("é€😀", 20)+"<meta charset=big5>\xA4\x40"), uint8(i))
	}
	f.Fuzz(checkAny)
}

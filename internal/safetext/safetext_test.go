package safetext

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "",
		`plain \ é 日本 😀`:          `plain \ é 日本 😀`,
		"a\nb\r\tc":               `a\nb\r\tc`,
		"\x1b]0;title\a\x00\x7f":  `\x1b]0;title\x07\x00\x7f`,
		"\u009b2J\u0085":          `\u009b2J\u0085`,
		"\u202egpj.exe\u2066":     `\u202egpj.exe\u2066`,
		"\x9b\xc2":                "\ufffd\ufffd",
		"\xc0\x9b\xed\xa0\x80":    strings.Repeat("\ufffd", 5),
		"\u05d0\u200f \u200d\xff": "\u05d0\u200f \u200d\ufffd",
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestEveryCharacterAgreesWithUnicode(t *testing.T) {
	for r := range unicode.MaxRune + 1 {
		isMark := r == 0x200e || r == 0x200f || r == 0x61c
		unsafe := unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) && !isMark
		if text := "x" + string(r); (Line(text) != text) != unsafe {
			t.Fatalf("%U gives %q", r, Line(text))
		}
	}
}

var awkwardText = rapid.Map(rapid.SliceOf(rapid.OneOf(
	rapid.SampledFrom([]string{"abcdefg", "~ !", `"`, `\`, "\n", "\x7f", "é", "日", "😀", "\u009b", "\u202e", "\xe3\x81", "\xf0\x9f"}),
	rapid.Map(rapid.Byte(), func(b byte) string { return string([]byte{b}) }),
)), func(parts []string) string { return strings.Join(parts, "") })

func TestPlainPrefixAgreesWithASimpleLoop(t *testing.T) {
	check := func(t rapid.TB, text string, a, b byte) {
		want := 0
		for want < len(text) {
			r, size := utf8.DecodeRuneInString(text[want:])
			if r == utf8.RuneError && size == 1 || IsControl(r) || r == rune(a) || r == rune(b) {
				break
			}
			want += size
		}
		if got, ofBytes := PlainPrefix(text, a, b), PlainPrefix([]byte(text), a, b); got != want || ofBytes != want {
			t.Fatalf("PlainPrefix(%q, %q, %q) = %d and %d, want %d", text, a, b, got, ofBytes, want)
		}
	}
	for pair := range 1 << 16 {
		for _, at := range []int{0, 1, 4, 8} {
			check(t, "abcdefgh"[:at]+string([]byte{byte(pair >> 8), byte(pair)})+"\x80abcdefgh", '"', '\\')
		}
	}
	rapid.Check(t, func(t *rapid.T) { check(t, awkwardText.Draw(t, "text"), 0, 0) })
}

func TestWriterDoesNotDependOnWhereWritesEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText.Draw(t, "text")
		var got bytes.Buffer
		w := NewWriter(&got)
		for rest := text; rest != ""; {
			n, err := io.WriteString(w, rest[:rapid.IntRange(1, min(len(rest), 5)).Draw(t, "size")])
			if err != nil {
				t.Fatal(err)
			}
			rest = rest[n:]
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		var want []byte
		for _, r := range text {
			if r == '\n' || r == '\t' {
				want = append(want, byte(r))
			} else {
				want = append(want, Line(string(r))...)
			}
		}
		if !bytes.Equal(got.Bytes(), want) {
			t.Fatalf("got %q, want %q", got.Bytes(), want)
		}
	})
}

func TestWriterPassesOnErrors(t *testing.T) {
	r, closed := io.Pipe()
	_ = r.Close()
	if _, err := io.WriteString(NewWriter(closed), "x"); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

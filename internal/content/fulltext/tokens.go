package fulltext

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxToken is where a word is cut, in bytes.
const maxToken = 128

// A Token is a word in its folded form, or one character of a script without spaces.
// Whatever stands between two such characters is a token too, so that a word is not
// found across the end of another.
type Token struct {
	// Text is valid until the next token.
	Text []byte
	// Start and End are offsets in the original.
	Start, End int
}

// Tokens yields those of a text, which need not be valid UTF-8.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		t := tokenizer{yield: yield, word: make([]byte, 0, 2*maxToken)}
		for at := 0; at < len(text) && !t.stopped; {
			if isPlain(text[at]) {
				at = t.addPlain(text, at)
				continue
			}
			if text[at] < utf8.RuneSelf {
				t.finish()
				at++
				continue
			}
			r, size := utf8.DecodeRuneInString(text[at:])
			pieces := piecesOf(r)
			for _, p := range pieces {
				t.add(p, at, at+size)
			}
			if len(pieces) == 0 && t.current != separator {
				t.end = at + size
			}
			at += size
		}
		t.finish()
	}
}

// plainBytes has the letters and digits of ASCII in lower case, and 0 for any other byte.
var plainBytes = func() (table [256]byte) {
	for _, b := range []byte("0123456789abcdefghijklmnopqrstuvwxyz") {
		table[b] = b
		table[unicode.ToUpper(rune(b))] = b
	}
	return table
}()

func isPlain(b byte) bool { return plainBytes[b] != 0 }

type tokenizer struct {
	yield   func(Token) bool
	stopped bool
	// word, start and end are the token in hand.
	word       []byte
	start, end int
	// current is its class, or separator if there is none. previous is that of the one before.
	current, previous class
}

// addPlain takes a stretch of ASCII, and returns its end.
func (t *tokenizer) addPlain(text string, at int) int {
	if t.current != letter {
		t.begin(letter, at)
	}
	word := t.word
	for ; at < len(text) && isPlain(text[at]); at++ {
		if len(word) < maxToken {
			word = append(word, plainBytes[text[at]])
		}
	}
	t.word = word
	t.end = at
	return at
}

func (t *tokenizer) add(p piece, start, end int) {
	switch {
	case p.class == separator:
		t.finish()
		return
	case p.class == unit:
		t.begin(unit, start)
	case t.current == separator, t.current == unit && p.class == letter:
		t.begin(letter, start)
	}
	if len(t.word) < maxToken {
		t.word = append(t.word, p.text...)
	}
	t.end = end
}

func (t *tokenizer) begin(c class, start int) {
	if c == unit && t.previous == unit && t.current == separator {
		t.word = append(t.word[:0], gapToken...)
		t.emit(Token{t.word, t.end, max(start, t.end)})
	}
	t.finish()
	t.word = t.word[:0]
	t.start = start
	t.current = c
}

func (t *tokenizer) finish() {
	if t.current != separator {
		t.emit(Token{t.word, t.start, t.end})
		t.previous = t.current
		t.current = separator
	}
}

func (t *tokenizer) emit(token Token) {
	if !t.stopped {
		t.stopped = !t.yield(token)
	}
}

// A Phrase is tokens that follow each other, with a space between each two.
type Phrase string

// maxPhrase bounds the tokens of a Phrase, since each takes memory while it is looked up.
const maxPhrase = 1000

// PhraseOf returns the first tokens of a text. It is empty if that has none.
func PhraseOf(text string) Phrase {
	var tokens []string
	for token := range Tokens(text) {
		tokens = append(tokens, string(token.Text))
		if len(tokens) == maxPhrase {
			break
		}
	}
	return Phrase(strings.Join(tokens, " "))
}

// SitePhrase is in the pages of a domain and its subdomains. The domain is in normal form.
func SitePhrase(domain string) Phrase { return Phrase(hashToken(sitePrefix, domain)) }

// KeyPhrase is in the pages whose URL has this [Key].
func KeyPhrase(key string) Phrase { return Phrase(hashToken(keyPrefix, key)) }

// Tokens takes a phrase apart.
func (p Phrase) Tokens() []string { return strings.Split(string(p), " ") }

package maintext

import (
	"bytes"
	"hash/maphash"
	"strings"

	"github.com/cespare/xxhash/v2"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// A meaning is what the names in an attribute say of their element.
type meaning struct {
	hints  hintSet
	weight int16
	// look is a hash of the first name, without its number.
	look uint32
}

func (m *meaning) add(o meaning) { m.hints, m.weight = m.hints|o.hints, m.weight+o.weight }

// A vocabulary finds the meaning of elements.
type vocabulary struct {
	tags  [256]hintSet
	words map[string]meaning
	whole map[string]hintSet
	// known spares most words a look into those.
	known hashSet
}

func newVocabulary(weights map[string]int16) *vocabulary {
	v := &vocabulary{words: map[string]meaning{}, whole: map[string]hintSet{}}
	for word, weight := range weights {
		v.words[word] = meaning{weight: weight}
	}
	for x, def := range hintDefinitions {
		for tag := range strings.FieldsSeq(def.tags) {
			v.tags[h.Lookup([]byte(tag))] |= 1 << x
		}
		for word := range strings.FieldsSeq(def.words) {
			v.words[word] = meaning{hints: v.words[word].hints | 1<<x, weight: v.words[word].weight}
		}
	}
	for x, names := range wholeNames {
		for name := range strings.FieldsSeq(names) {
			v.whole[name] |= 1 << x
			v.known.add(quickHash([]byte(name)))
		}
	}
	for word := range v.words {
		v.known.add(quickHash([]byte(word)))
	}
	return v
}

// meaningOf reads the names in an attribute.
func (p *parser) meaningOf(value []byte) meaning {
	all, known := p.attributes.find(value)
	if known {
		return *all
	}
	name, value := cutName(value)
	all.look = uint32(xxhash.Sum64(trimEnd(name, isDigit)))
	for ; len(name) > 0; name, value = cutName(value) {
		own, isKnownName := p.names.find(name)
		if !isKnownName {
			*own = p.words.meaningOfName(name)
		}
		all.add(*own)
	}
	return *all
}

func cutName(value []byte) (name, rest []byte) {
	value = trimStart(value, isSpace)
	for i, c := range value {
		if isSpace(c) {
			return value[:i], value[i+1:]
		}
	}
	return value, nil
}

func (v *vocabulary) meaningOfName(name []byte) meaning {
	var m meaning
	if v.known.has(quickHash(name)) {
		m.hints = v.whole[string(name)]
	}
	var words nameWords
	words.split(name)
	for i := range words.count {
		if word := words.span(i, i+1); v.known.has(quickHash(word)) {
			m.add(v.words[string(word)])
		}
		if pair := words.span(max(0, i-1), i+1); i > 0 && v.known.has(quickHash(pair)) {
			m.hints |= v.words[string(pair)].hints
		}
	}
	return m
}

// quickHash looks at the length and three bytes of a word.
func quickHash(word []byte) uint32 {
	n := len(word)
	return (uint32(word[0]) | uint32(word[n/2])<<8 | uint32(word[n-1])<<16 | uint32(n)<<24) * 0x9E3779B1
}

// isAboutContent is false for a name that describes a state, a topic or a
// style, such as "no-sidebar", "tag-cookies" or "md:hidden".
func isAboutContent(name []byte) bool {
	first, _, compound := bytes.Cut(name, []byte("-"))
	switch string(first) {
	case "has", "no", "with", "without", "tag", "category", "overflow", "text", "bg", "border":
		if compound && string(name) != "text-editor" {
			return false
		}
	}
	return bytes.IndexByte(name, ':') < 0 && bytes.IndexByte(name, '[') < 0
}

// maxName is how much of a name is read.
const maxName = 64

// nameWords are the words of a name, in lower case and one after another.
type nameWords struct {
	letters [maxName]byte
	// ends[i] is where word i-1 ends.
	ends  [maxName + 1]uint8
	count int
}

func (w *nameWords) span(from, to int) []byte { return w.letters[w.ends[from]:w.ends[to]] }

// split parts a name at anything but a letter, and where camelCase does. A name that is
// not about content has no words.
func (w *nameWords) split(name []byte) {
	if !isAboutContent(name) {
		return
	}
	length := uint8(0)
	endWord := func() {
		if length > w.ends[w.count] {
			w.count++
			w.ends[w.count] = length
		}
	}
	for i, c := range name[:min(len(name), maxName)] {
		if !isLetter(c) || isUpper(c) && i > 0 && !isUpper(name[i-1]) {
			endWord()
		}
		if isLetter(c) {
			w.letters[length] = c | 0x20
			length++
		}
	}
	endWord()
}

// seed is random, but hashes are only compared, so no result depends on it.
var seed = maphash.MakeSeed()

// A meaningCache remembers texts by their hash, since pages repeat them.
type meaningCache [1024]struct {
	hash uint64
	meaning
}

// find returns where the meaning of key is. Unless it is known, it is empty, and the
// caller fills it in.
func (c *meaningCache) find(key []byte) (m *meaning, known bool) {
	hash := maphash.Bytes(seed, key)
	entry := &c[hash%uint64(len(c))]
	known = entry.hash == hash
	if !known {
		entry.hash, entry.meaning = hash, meaning{}
	}
	return &entry.meaning, known
}

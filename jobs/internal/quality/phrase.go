package quality

import (
	"bytes"
	"encoding/binary"
	"sync"
)

// A phraseSet says which kinds of phrase a line has.
type phraseSet uint8

const (
	fillerPhrase phraseSet = 1 << iota
	javaScriptPhrase
	policyPhrase
)

var phrases = []struct {
	text string
	kind phraseSet
}{
	{"lorem ipsum", fillerPhrase}, {"javascript", javaScriptPhrase},
	{"terms of use", policyPhrase}, {"privacy policy", policyPhrase}, {"cookie policy", policyPhrase},
	{"uses cookies", policyPhrase}, {"use of cookies", policyPhrase}, {"use cookies", policyPhrase},
}

// A line is sampled in pieces, so close together that the shortest phrase must hold one whole.
const (
	pieceSize = 4
	stride    = len("javascript") - pieceSize + 1
)

// pieceSlot hashes the piece that starts text, whatever the case of its letters.
func pieceSlot(text []byte) uint32 {
	return (binary.LittleEndian.Uint32(text) | 0x20202020) * 0x9e3779b1 >> 20
}

// piecePhrases has, for the slot of each piece, a bit for each phrase that holds it.
var piecePhrases = sync.OnceValue(func() *[1 << 12]uint8 {
	table := new([1 << 12]uint8)
	for i, phrase := range phrases {
		for at := range stride {
			table[pieceSlot([]byte(phrase.text[at:]))] |= 1 << i
		}
	}
	return table
})

// findPhrases ignores case.
func findPhrases(line []byte) (found phraseSet) {
	table := piecePhrases()
	for at := 0; at+pieceSize <= len(line); at += stride {
		for i, candidates := 0, table[pieceSlot(line[at:])]; candidates != 0; i, candidates = i+1, candidates>>1 {
			if candidates&1 != 0 && startsNear(line, at, phrases[i].text) {
				found |= phrases[i].kind
			}
		}
	}
	return found
}

// startsNear reports whether the phrase starts within a stride before an offset.
func startsNear(line []byte, at int, phrase string) bool {
	for start := max(0, at-stride+1); start <= at && start+len(phrase) <= len(line); start++ {
		if line[start]|0x20 == phrase[0] && bytes.EqualFold(line[start:start+len(phrase)], []byte(phrase)) {
			return true
		}
	}
	return false
}

package urlwords

import (
	"slices"
	"strings"
)

// startSize is by how many bytes a subword is looked up.
const startSize = 4

// An entrySet holds the entries of one list.
type entrySet struct {
	words, subwords map[string]bool
	// lengths has those of the subwords that share a start, so that the time
	// does not grow with their number.
	lengths    map[string][]int
	startSizes []int
}

func (s *entrySet) size() int { return len(s.words) + len(s.subwords) }

// addWord makes a subword of an entry whose script does not mark where words end.
func (s *entrySet) addWord(entry string) {
	if strings.ContainsFunc(entry, isUnspaced) {
		s.addSubword(entry)
		return
	}
	if s.words == nil {
		s.words = map[string]bool{}
	}
	s.words[entry] = true
}

func (s *entrySet) addSubword(entry string) {
	if s.subwords == nil {
		s.subwords = map[string]bool{}
		s.lengths = map[string][]int{}
	}
	s.subwords[entry] = true
	start := entry[:min(len(entry), startSize)]
	s.lengths[start] = appendNew(s.lengths[start], len(entry))
	s.startSizes = appendNew(s.startSizes, len(start))
}

// count returns how many different entries a URL has. It stops soon after two,
// since no rule asks for more.
func (s *entrySet) count(words []string, joined string) int {
	const enough = 2
	found := make([]string, 0, enough)
	for _, word := range words {
		if len(found) < enough && s.words[word] {
			found = appendNew(found, word)
		}
	}
	for _, size := range s.startSizes {
		for rest := joined; len(rest) >= size && len(found) < enough; rest = rest[1:] {
			for _, length := range s.lengths[rest[:size]] {
				if length <= len(rest) && s.subwords[rest[:length]] {
					found = appendNew(found, rest[:length])
				}
			}
		}
	}
	return len(found)
}

func appendNew[T comparable](values []T, value T) []T {
	if slices.Contains(values, value) {
		return values
	}
	return append(values, value)
}

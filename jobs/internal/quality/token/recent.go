package token

// A recentField holds the tokens of an English field. Looking them up is much faster
// than applying the rules again, and fields such as "don't" and "1." come often.
type recentField struct {
	hash    uint64
	hashes  [maxRecentTokens]uint64
	lengths [maxRecentTokens]uint16
	classes [maxRecentTokens]class
	tokens  uint8
}

const maxRecentTokens, recentBits = 4, 11

type recentFields [1 << recentBits]recentField

// addEnglish adds the tokens of a field, which has the given hash.
func (s *Scanner) addEnglish(field []byte, hash uint64) {
	if s.recent == nil {
		s.recent = new(recentFields)
	}
	recent := &s.recent[hash>>(64-recentBits)]
	if recent.hash != hash || recent.tokens == 0 {
		cuts := s.english.split(field)
		if len(cuts) > maxRecentTokens || len(field) >= maxField {
			start := 0
			for _, end := range cuts {
				s.addText(field[start:end])
				start = end
			}
			return
		}
		s.remember(recent, field, cuts)
		recent.hash = hash
	}
	for i := range recent.tokens {
		s.add(recent.hashes[i], int(recent.lengths[i]), recent.classes[i])
	}
}

func (s *Scanner) remember(recent *recentField, field []byte, cuts []int) {
	recent.tokens = uint8(len(cuts))
	start := 0
	for i, end := range cuts {
		length, all := s.describe(field[start:end])
		recent.hashes[i] = hashPrefix(field[start:], end-start)
		recent.lengths[i] = uint16(length)
		recent.classes[i] = all
		start = end
	}
}

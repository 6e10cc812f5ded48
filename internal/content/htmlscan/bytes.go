package htmlscan

// Classes of bytes within a tag.
const (
	space  = 1 << iota
	slash  // /
	closer // >
	equals // =

	endsTagName  = space | slash | closer
	endsAttrName = endsTagName | equals
)

var class = func() (c [256]uint8) {
	for _, b := range "\t\n\f\r " {
		c[b] = space
	}
	c['/'], c['>'], c['='] = slash, closer, equals
	return c
}()

const replacement = "\uFFFD"

func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }

func lower(c byte) byte {
	if c-'A' < 26 {
		c += 'a' - 'A'
	}
	return c
}

// hasPrefixFold ignores ASCII case in b; prefix is in lower case.
func hasPrefixFold(b []byte, prefix string) bool {
	if len(b) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if lower(b[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

// EqualFold reports whether b is word, which is in lower case, ignoring ASCII
// case alone, as HTML does for keywords.
func EqualFold(b []byte, word string) bool {
	return len(b) == len(word) && hasPrefixFold(b, word)
}

// skip returns the first position from i whose byte is in none of classes.
func skip(b []byte, i int, classes uint8) int {
	for uint(i) < uint(len(b)) && class[b[i]]&classes != 0 {
		i++
	}
	return i
}

// until returns the first position from i whose byte is in one of classes.
func until(b []byte, i int, classes uint8) int {
	for uint(i) < uint(len(b)) && class[b[i]]&classes == 0 {
		i++
	}
	return i
}

func appendName(dst, name []byte) []byte {
	for _, c := range name {
		if c == 0 {
			dst = append(dst, replacement...)
		} else {
			dst = append(dst, lower(c))
		}
	}
	return dst
}

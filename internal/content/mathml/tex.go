package mathml

import "bytes"

// delimiters are those that MathJax and KaTeX look for. Longer ones come first.
var delimiters = [...][2]string{{"$$", "$$"}, {`\(`, `\)`}, {`\[`, `\]`}, {"$", "$"}}

// maxTeX bounds the search for a closing delimiter.
const maxTeX = 2000

// FindTeX returns where the first formula in text is, with its delimiters, or 0 and 0.
func FindTeX(text []byte) (from, to int) {
	// Each delimiter that is left open costs a search, so only a few may be.
	const mostOpen = 16
	for open := 0; open < mostOpen; from++ {
		n := bytes.IndexAny(text[from:], `$\`)
		if n < 0 {
			break
		}
		from += n
		for _, pair := range delimiters {
			rest, opens := bytes.CutPrefix(text[from:], []byte(pair[0]))
			if !opens {
				continue
			}
			length := bytes.Index(rest[:min(len(rest), maxTeX)], []byte(pair[1]))
			if length > 0 && (pair[0] != "$" || isBetweenDollars(rest[:length], rest[length+1:])) {
				return from, from + len(pair[0]) + length + len(pair[1])
			}
			open++
			break
		}
	}
	return 0, 0
}

// isBetweenDollars tells $x$ from two prices.
func isBetweenDollars(tex, after []byte) bool {
	return tex[0] != ' ' && tex[len(tex)-1] != ' ' && (len(after) == 0 || after[0] < '0' || after[0] > '9')
}

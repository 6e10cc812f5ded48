// Package named reads flag values of the form NAME=VALUE.
package named

import (
	"strings"
	"unicode"
)

// Cut splits off a leading name. The = in a[href=x] or a == b ends none, and
// then the name is empty.
func Cut(text string) (name, value string) {
	name, value, found := strings.Cut(text, "=")
	name = strings.TrimSpace(name)
	isOdd := func(r rune) bool { return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if !found || name == "" || strings.HasPrefix(value, "=") || strings.ContainsFunc(name, isOdd) {
		return "", strings.TrimSpace(text)
	}
	return name, strings.TrimSpace(value)
}

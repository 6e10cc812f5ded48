//go:build !amd64 || purego

package charset

import "unicode/utf8"

// ValidUTF8 is utf8.Valid, and several times faster with vector instructions.
func ValidUTF8(b []byte) bool { return utf8.Valid(b) }

package weburl

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// encodeQuery percent-encodes the non-ASCII characters of ref's query in a
// legacy charset. One that the charset lacks becomes a character reference.
func encodeQuery(ref string, enc encoding.Encoding) string {
	_, query, fragment := cutRef(ref)
	if isASCII(query) {
		return ref
	}
	if scheme := schemeOf(ref); scheme != "" && webScheme(scheme) == "" {
		return ref
	}
	out := []byte(ref[:len(ref)-len(query)-len(fragment)])
	encoder := enc.NewEncoder()
	for _, r := range query {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
		} else if s, err := encoder.String(string(r)); err == nil {
			out = appendEscaped(out, s, inQuery)
		} else {
			out = append(out, "%26%23"+strconv.Itoa(int(r))+"%3B"...)
		}
	}
	return string(out) + fragment
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

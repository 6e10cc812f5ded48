package htmlscan

var rawTextTags = NewSet(Title, Textarea, Style, Xmp, Iframe, Noembed, Noframes, Script)

// WithImpliedEndTags writes out the end tags that the scanner implies, so that a
// tree from another parser has the text and the links that it finds.
func WithImpliedEndTags(src []byte) []byte {
	var s Scanner
	var out []byte
	copied := 0
	for s.Reset(src); s.Seek(rawTextTags); {
		if s.IsImplied() {
			out = append(out, src[copied:s.End()]...)
			out = append(out, "</"+s.Tag().String()+">"...)
			copied = s.End()
		}
	}
	if out == nil {
		return src
	}
	return append(out, src[copied:]...)
}

package htmlscan

var modeAfter = [256]Mode{
	Title: RCDATA, Textarea: RCDATA,
	Style: RawText, Xmp: RawText, Iframe: RawText, Noembed: RawText, Noframes: RawText,
	Script:    ScriptData,
	Plaintext: PlainText,
}

// rawEnd returns where the end tag of the element name begins, or len(src).
func rawEnd(src []byte, i int, mode Mode, name string) int {
	if mode == PlainText {
		return len(src)
	}
	for {
		i += indexRawStop(src[i:], name[0])
		switch {
		case i == len(src) || isTag(src[i:], "</", name):
			return i
		case mode == ScriptData && hasPrefix(src[i:], "<!--"):
			i = escapeEnd(src, i+len("<!"))
		default:
			i++
		}
	}
}

// escapeEnd reads a script from the dashes of "<!--". Up to the next "-->",
// a "<script" hides the following "</script" from the tokenizer. It returns
// the position after "-->", or of an end tag that is not hidden.
func escapeEnd(src []byte, i int) int {
	limit, hidden := i, false
	// Each round covers the bytes up to one ">", so that none is read twice.
	for limit < len(src) {
		limit = min(find(src, limit, '>')+1, len(src))
		for i = find(src[:limit], i, '<'); i < limit; i = find(src[:limit], i+1, '<') {
			if isTag(src[i:], "</", "script") {
				if !hidden {
					return i
				}
				hidden = false
			} else if isTag(src[i:], "<", "script") {
				hidden = true
			}
		}
		if hasPrefix(src[limit-3:], "-->") {
			break
		}
	}
	return limit
}

// isTag reports whether b starts with opener and the whole tag name.
func isTag(b []byte, opener, name string) bool {
	n := len(opener) + len(name)
	return len(b) > n && hasPrefix(b, opener) && hasPrefixFold(b[len(opener):], name) && class[b[n]]&endsTagName != 0
}

// indexRawStopGo returns the position of the first "<" that has "-" or letter,
// in either case, two bytes on, as "<!--" and the end tag do; or else len(b).
func indexRawStopGo(b []byte, letter byte) int {
	for i := 0; ; i++ {
		i = find(b, i, '<')
		if i+2 >= len(b) {
			return len(b)
		}
		if c := b[i+2] | 0x20; c == letter || c == '-' {
			return i
		}
	}
}

package filter

import (
	"fmt"
	"slices"
	"strings"
)

// mediaTypeSet holds whole types (text/html), top-level types (image/*) and
// words (pdf). The empty string stands for no type.
type mediaTypeSet map[string]bool

// mediaTypeWords covers the words that are not simply a subtype.
var mediaTypeWords = map[string][]string{
	"html": {"application/xhtml+xml"},
	"htm":  {"text/html", "application/xhtml+xml"},
	"txt":  {"text/plain"},
	"js":   {"javascript"},
	"jpg":  {"jpeg"},
	"mp3":  {"audio/mpeg"},
	"doc":  {"application/msword"},
	"xls":  {"application/vnd.ms-excel"},
	"ppt":  {"application/vnd.ms-powerpoint"},
	"docx": {"application/vnd.openxmlformats-officedocument.wordprocessingml.document"},
	"xlsx": {"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
	"pptx": {"application/vnd.openxmlformats-officedocument.presentationml.presentation"},
}

func newMediaTypeSet(values []string) (mediaTypeSet, error) {
	set := mediaTypeSet{}
	for _, value := range values {
		// A header is cut at a space too, but here that would hide a typing mistake.
		name, _, _ := strings.Cut(strings.ToLower(value), ";")
		name = strings.TrimPrefix(strings.Trim(name, " \t\"'"), ".")
		top, sub, hasSlash := strings.Cut(name, "/")
		switch {
		case name == noValue:
			set[""] = true
		case name == anyValue || name == "*" || name == "*/*":
			set[anyValue] = true
		case !isToken(top) || hasSlash && sub != "*" && !isToken(sub):
			return nil, fmt.Errorf("%q is not a media type: use forms such as text/html, image/* or pdf", value)
		default:
			set[name] = true
			for _, other := range mediaTypeWords[name] {
				set[other] = true
			}
		}
	}
	if set[anyValue] {
		return nil, nil
	}
	return set, nil
}

func isToken(s string) bool {
	return s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789!#$&^_.+-") == ""
}

func (s mediaTypeSet) has(mediaType string) bool {
	top, sub, hasSlash := strings.Cut(mediaType, "/")
	if !hasSlash {
		return s[mediaType]
	}
	base, suffix, _ := strings.Cut(strings.TrimPrefix(sub, "x-"), "+")
	return s[top+"/*"] || slices.ContainsFunc([]string{mediaType, top, sub, base, suffix}, func(key string) bool { return key != "" && s[key] })
}

package office

import (
	"bytes"
	"context"
	"strings"
)

// Format returns "docx", "pptx", "xlsx", "odt", "ods", "odp" or "epub" for a file of that
// format or a variant of it, and "ooxml" for one of the first three that needs a password.
// For any other file it returns "". The start of a file is nearly always enough.
func Format(data []byte) string {
	if isEncryptedOOXML(data) {
		return "ooxml"
	}
	if !hasPrefix(data, localSignature) {
		return ""
	}
	// A damaged file has a format too, and Read says what is wrong with it.
	files, _ := openArchive(data)
	return files.format(new(inflater))
}

// isEncryptedOOXML looks for the stream EncryptedPackage in the directory of an OLE container.
func isEncryptedOOXML(data []byte) bool {
	const (
		oleSignature = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
		streamName   = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00\x00\x00"
		entrySize    = 128
	)
	if !hasPrefix(data, oleSignature) {
		return false
	}
	for at := entrySize; at < len(data); at += entrySize {
		if hasPrefix(data[at:], streamName) {
			return true
		}
	}
	return false
}

type formatSign struct{ sign, format string }

// These are prefixes, which also cover templates and master documents.
var mimetypes = []formatSign{
	{"application/epub+zip", "epub"},
	{"application/vnd.oasis.opendocument.text", "odt"},
	{"application/vnd.oasis.opendocument.spreadsheet", "ods"},
	{"application/vnd.oasis.opendocument.presentation", "odp"},
}

var mainContentTypes = []formatSign{
	{"wordprocessingml.document.main+xml", "docx"},
	{"wordprocessingml.template.main+xml", "docx"},
	{"ms-word.document.macroenabled.main+xml", "docx"},
	{"ms-word.template.macroenabledtemplate.main+xml", "docx"},
	{"presentationml.presentation.main+xml", "pptx"},
	{"presentationml.slideshow.main+xml", "pptx"},
	{"presentationml.template.main+xml", "pptx"},
	{"ms-powerpoint.presentation.macroenabled.main+xml", "pptx"},
	{"ms-powerpoint.slideshow.macroenabled.main+xml", "pptx"},
	{"ms-powerpoint.template.macroenabled.main+xml", "pptx"},
	{"spreadsheetml.sheet.main+xml", "xlsx"},
	{"spreadsheetml.template.main+xml", "xlsx"},
	{"ms-excel.sheet.macroenabled.main+xml", "xlsx"},
	{"ms-excel.template.macroenabled.main+xml", "xlsx"},
}

var usualFolders = []formatSign{{"word/", "docx"}, {"ppt/", "pptx"}, {"xl/", "xlsx"}}

const contentTypesPart = "[Content_Types].xml"

func (a *archive) format(f *inflater) string {
	mimetype := bytes.TrimSpace(a.peek(f, "mimetype"))
	for _, m := range mimetypes {
		if hasPrefix(mimetype, m.sign) {
			return m.format
		}
	}
	contentTypes := a.peek(f, contentTypesPart)
	for _, m := range mainContentTypes {
		if bytes.Contains(contentTypes, []byte(m.sign)) {
			return m.format
		}
	}
	switch {
	case len(mimetype) == 0 && a.has(containerPart):
		return "epub"
	case a.has("xl/workbook.bin"), !a.isCut && !a.has(contentTypesPart):
		return ""
	}
	// The content types are damaged, or were to come later.
	for _, e := range a.entries {
		name := nameKey(e.name)
		for _, m := range usualFolders {
			if strings.HasPrefix(name, m.sign) && (strings.HasSuffix(name, ".xml") || strings.HasSuffix(name, ".xml.rels")) {
				return m.format
			}
		}
	}
	return ""
}

// peek returns as much of the start of a part as can be read, in lower case. It leaves
// out zero bytes, which makes ASCII of UTF-16.
func (a *archive) peek(f *inflater, name string) []byte {
	const limit = 512 << 10
	e := a.find(name)
	if e == nil {
		return nil
	}
	content, _ := f.inflate(context.Background(), e, limit)
	f.held = f.held[:0]
	return bytes.ToLower(bytes.ReplaceAll(content, []byte{0}, nil))
}

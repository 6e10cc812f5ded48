// Package inert writes archived HTML anew, with only what can neither act nor load.
//
// A Content Security Policy is not enough for that: it stops neither a click on a
// link nor the connections that a browser opens ahead of time.
package inert

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// Policy is for the response that carries the result. It also stops what style sheets would load.
const Policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

// preamble comes before the page's own styles, which override it.
const preamble = `<!doctype html><meta charset="utf-8"><style>` +
	`:where(a[title]){color:LinkText;text-decoration:underline}:where(body){overflow-wrap:break-word}:where(img){max-width:100%}</style>`

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

// Of an element that is neither kept nor dropped, only the content is written.
var (
	kept = setOf(`a abbr address article aside b bdi bdo big blockquote body br button caption center cite code col colgroup dd del
		details dfn div dl dt em fieldset figcaption figure font footer h1 h2 h3 h4 h5 h6 header hgroup hr html i img ins kbd label
		legend li main mark menu nav nobr ol p pre q rp rt ruby s samp section small span strike strong sub summary sup table tbody
		td tfoot th thead time tr tt u ul var wbr`)
	dropped = setOf(`annotation annotation-xml applet audio datalist dialog frameset iframe noembed noframes script select svg
		template textarea title video`)
	void       = setOf(`br col hr img wbr`)
	attributes = setOf(`align alt bgcolor border cellpadding cellspacing class color colspan dir face height hidden id lang nowrap
		open reversed rowspan size span start style text valign width`)
)

var inlinePicture = regexp.MustCompile(`^data:image/(?:png|jpeg|gif|webp);base64,`)

// Render returns a document in UTF-8. Every "<" in it starts one of its own tags, so a
// browser that builds another tree than the parser did still finds nothing else.
func Render(document *html.Node) []byte {
	out := bytes.NewBufferString(preamble)
	writeChildren(out, document)
	return out.Bytes()
}

func writeChildren(out *bytes.Buffer, parent *html.Node) {
	for n := range parent.ChildNodes() {
		switch {
		case n.Type == html.TextNode:
			out.WriteString(html.EscapeString(n.Data))
		case n.Type != html.ElementNode, dropped[n.Data]:
		case n.Data == "style":
			writeStyle(out, n)
		case kept[n.Data] && n.Namespace == "":
			writeElement(out, n)
		default:
			writeChildren(out, n)
		}
	}
}

func writeElement(out *bytes.Buffer, n *html.Node) {
	out.WriteString("<" + n.Data)
	for _, a := range n.Attr {
		switch {
		case n.Data == "a" && a.Key == "href":
			writeAttribute(out, "title", a.Val)
		case attributes[a.Key], n.Data == "img" && a.Key == "src" && inlinePicture.MatchString(a.Val):
			writeAttribute(out, a.Key, a.Val)
		}
	}
	out.WriteString(">")
	if !void[n.Data] {
		writeChildren(out, n)
		out.WriteString("</" + n.Data + ">")
	}
}

func writeAttribute(out *bytes.Buffer, name, value string) {
	out.WriteString(" " + name + `="` + html.EscapeString(value) + `"`)
}

// Old pages wrap their style sheets in the marks of a comment.
var styleEscaper = strings.NewReplacer("<!--", "", "<", `\3c `)

func writeStyle(out *bytes.Buffer, n *html.Node) {
	out.WriteString("<style")
	for _, a := range n.Attr {
		if a.Key == "media" {
			writeAttribute(out, a.Key, a.Val)
		}
	}
	out.WriteString(">")
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode {
			out.WriteString(styleEscaper.Replace(child.Data))
		}
	}
	out.WriteString("</style>")
}

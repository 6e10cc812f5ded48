// Package mathml reads a formula from MathML, and gives it as TeX and as plain text.
package mathml

import (
	"bytes"

	"github.com/warcmill/warcmill/internal/content/extract"
	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// A Formula has two spellings, which are the same if its author gave TeX.
type Formula struct {
	Plain, TeX []byte
	// IsDisplay says that it has a line of its own.
	IsDisplay bool
}

// FromTeX removes the delimiters and the wrapper that tex may have. The result may alias it.
func FromTeX(tex []byte, isDisplay bool) Formula {
	tex = bytes.TrimSpace(withoutComments(tex))
	for _, pair := range [...][2]string{{`{\displaystyle`, "}"}, {`{\textstyle`, "}"}, {"$$", "$$"}, {"$", "$"}, {`\(`, `\)`}, {`\[`, `\]`}} {
		inner, opens := bytes.CutPrefix(tex, []byte(pair[0]))
		inner, closes := bytes.CutSuffix(inner, []byte(pair[1]))
		if opens && closes && isBalanced(inner) {
			tex = bytes.TrimSpace(inner)
			isDisplay = isDisplay || pair[0] == "$$" || pair[0] == `\[`
			break
		}
	}
	return Formula{Plain: tex, TeX: tex, IsDisplay: isDisplay}
}

// withoutComments removes those that end with their line, since the lines will be joined.
func withoutComments(tex []byte) []byte {
	if bytes.IndexByte(tex, '%') < 0 {
		return tex
	}
	var kept []byte
	for line := range bytes.Lines(tex) {
		for i := 0; i < len(line) && line[len(line)-1] == '\n'; i++ {
			switch line[i] {
			case '\\':
				i++
			case '%':
				line = line[:i]
			}
		}
		kept = append(kept, line...)
	}
	return kept
}

// isBalanced reports whether no brace closes what was opened before tex.
func isBalanced(tex []byte) bool {
	depth := 0
	for i := 0; i < len(tex) && depth >= 0; i++ {
		switch tex[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			depth--
		}
	}
	return depth >= 0
}

// Beyond these limits, further elements are read as their text alone.
const maxDepth, maxElements = 48, 1 << 14

// An element without a name is text.
type element struct {
	name     string
	text     []byte
	children []*element
}

// A Reader holds memory for reuse. The zero value is ready.
type Reader struct {
	name, decoded, plain, tex []byte
}

// These are all the elements of MathML that the scanner knows by name.
var own = h.NewSet(h.Unknown, h.Math, h.Mi, h.Mn, h.Mo, h.Ms, h.Mtext, h.AnnotationXML)

// Read reads the <math> whose start tag s has reached. It leaves s at the end tag, or at
// the first tag of HTML if that is missing. The result is valid until the next call.
func (r *Reader) Read(s *h.Scanner) Formula {
	isDisplay := h.EqualFold(s.Attr("display"), "block")
	r.tex = s.Attr("alttext").Append(r.tex[:0])
	root := r.readTree(s)
	if source := root.find(texAnnotation); source != nil {
		r.tex = source.appendText(r.tex[:0])
	} else if !bytes.ContainsAny(r.tex, `\^_`) && len(root.children) > 0 {
		// Without any such sign, an alttext may be words for a screen reader.
		r.plain, r.tex = plainStyle.append(r.plain[:0], root), texStyle.append(r.tex[:0], root)
		return Formula{Plain: r.plain, TeX: r.tex, IsDisplay: isDisplay}
	}
	return FromTeX(r.tex, isDisplay)
}

// texAnnotation is the name given to an <annotation> that holds TeX.
const texAnnotation = "annotation tex"

// binomial is the name given to a fraction without a line.
const binomial = "mfrac binomial"

func (r *Reader) readTree(s *h.Scanner) *element {
	stack := []*element{{name: "math"}}
	// flattened counts the open elements that are not in the tree.
	elements, flattened := 0, 0
	for s.Next() {
		top := stack[len(stack)-1]
		r.addText(top, s)
		switch {
		case s.Kind() != h.StartTag && s.Kind() != h.EndTag:
		case s.Tag() == h.Math, !own[s.Tag()] && top.name != "mtext":
			return stack[0]
		case !own[s.Tag()], s.SelfClosing() && elements >= maxElements:
		case s.Kind() == h.EndTag && flattened > 0:
			flattened--
		case s.Kind() == h.EndTag:
			stack = stack[:max(1, len(stack)-1)]
		case !s.SelfClosing() && (len(stack) == maxDepth || elements >= maxElements):
			flattened++
		default:
			elements++
			child := &element{name: r.nameOf(s)}
			top.children = append(top.children, child)
			if !s.SelfClosing() {
				stack = append(stack, child)
			}
		}
	}
	return stack[0]
}

func (r *Reader) nameOf(s *h.Scanner) string {
	r.name = s.AppendName(r.name[:0])
	if string(r.name) == "annotation" && bytes.HasSuffix(bytes.ToLower(s.Attr("encoding")), []byte("tex")) {
		return texAnnotation
	}
	if string(r.name) == "mfrac" && bytes.HasPrefix(s.Attr("linethickness"), []byte("0")) && !bytes.Contains(s.Attr("linethickness"), []byte(".")) {
		return binomial
	}
	return string(r.name)
}

func (r *Reader) addText(to *element, s *h.Scanner) {
	if s.IsCode() {
		return
	}
	r.decoded = s.AppendText(r.decoded[:0])
	if s.Kind() == h.CDATA {
		r.decoded = s.AppendData(r.decoded)
	}
	if len(bytes.TrimSpace(r.decoded)) == 0 {
		return
	}
	if last := len(to.children) - 1; last < 0 || to.children[last].name != "" {
		to.children = append(to.children, &element{})
	}
	text := to.children[len(to.children)-1]
	if to.name == texAnnotation {
		r.decoded = withoutComments(r.decoded)
	}
	text.text = extract.CollapseSpace(text.text, r.decoded)
}

// find returns the first element of that name among the first two levels.
func (e *element) find(name string) *element {
	for _, child := range e.children {
		for _, inner := range child.children {
			if inner.name == name {
				return inner
			}
		}
	}
	return nil
}

func (e *element) appendText(dst []byte) []byte {
	dst = append(dst, e.text...)
	for _, child := range e.children {
		dst = child.appendText(dst)
	}
	return dst
}

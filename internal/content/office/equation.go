package office

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/script"
)

// readEquation writes Office Math in a linear form, such as (a+b)/2 or x^2.
func (m *markup) readEquation(s *scanner) {
	terms := strings.Fields(linearSequence(s))
	m.out.writeAt(baseline, []byte(strings.Join(terms, " ")))
}

// linearSequence joins the children of the current element.
func linearSequence(s *scanner) string {
	var text strings.Builder
	for level := s.depth(); s.nextChild(level); {
		switch name := string(s.name); name {
		case "t":
			text.Write(s.content())
		case "del", "moveFrom", "rPr":
		case "f", "sSup", "sSub", "sSubSup", "sPre", "rad", "d", "nary", "func", "limLow", "limUpp", "m", "mr", "eqArr", "acc":
			text.WriteString(readStructure(s).linear(name))
		default:
			text.WriteString(linearSequence(s))
		}
		s.checkEquation(text.Len())
	}
	return text.String()
}

func (s *scanner) checkEquation(size int) {
	if size > maxEquation {
		s.d.fail(errLongEquation)
	}
}

// A structure is a fraction, a root or the like.
type structure struct {
	// bases are the arguments that may repeat.
	bases []string
	// named holds the other arguments and the properties, by the names of their elements.
	named map[string]string
}

func readStructure(s *scanner) structure {
	t := structure{named: map[string]string{}}
	size := 0
	for level := s.depth(); s.nextChild(level); {
		argument := ""
		switch name := string(s.name); name {
		case "e":
			argument = linearSequence(s)
			t.bases = append(t.bases, argument)
		case "mr":
			argument = readStructure(s).linear(name)
			t.bases = append(t.bases, argument)
		case "num", "den", "sub", "sup", "deg", "fName", "lim":
			argument = linearSequence(s)
			t.named[name] = argument
		default:
			t.readProperties(s)
		}
		size += len(argument) + 1
		s.checkEquation(size)
	}
	return t
}

func (t structure) readProperties(s *scanner) {
	const longest = len("noBar")
	for level := s.depth(); s.nextChild(level); {
		switch name := string(s.name); name {
		case "chr", "begChr", "endChr", "sepChr", "type":
			if value := s.attribute("val"); len(value) <= longest {
				t.named[name] = string(value)
			}
		}
	}
}

// property tells one that is empty from one that is absent.
func (t structure) property(name, fallback string) string {
	if value, isSet := t.named[name]; isSet {
		return value
	}
	return fallback
}

func (t structure) linear(kind string) string {
	base := strings.Join(t.bases, "")
	scripts := signed("_", t.named["sub"]) + signed("^", t.named["sup"])
	switch kind {
	case "f":
		if t.named["type"] == "noBar" {
			return t.named["num"] + "¦" + t.named["den"]
		}
		return " " + grouped(t.named["num"]) + "/" + divisor(t.named["den"]) + " "
	case "sPre":
		return " " + scripts + " " + base
	case "rad":
		if degree := t.named["deg"]; degree != "" {
			return "√(" + degree + "&" + base + ")"
		}
		return "√" + divisor(base) + " "
	case "d":
		return t.property("begChr", "(") + strings.TrimSpace(strings.Join(t.bases, t.property("sepChr", "|"))) + t.property("endChr", ")")
	case "nary":
		return cmp.Or(t.named["chr"], "∫") + scripts + " " + base
	case "func":
		return " " + strings.TrimSpace(t.named["fName"]) + " " + base
	case "limLow":
		return base + signed("_", t.named["lim"]) + " "
	case "limUpp":
		return base + signed("^", t.named["lim"]) + " "
	case "acc":
		return grouped(base) + t.property("chr", "\u0302")
	case "mr":
		return strings.Join(t.bases, ", ")
	case "m", "eqArr":
		return strings.Join(t.bases, "; ")
	}
	return grouped(base) + scripts + " "
}

func signed(sign, script string) string {
	if script == "" {
		return ""
	}
	return sign + grouped(script)
}

// divisor also brackets a product, since 1/2a may be read as half of a.
func divisor(text string) string {
	text = strings.TrimSpace(text)
	if utf8.RuneCountInString(text) > 1 && strings.Trim(text, "0123456789.,") != "" && grouped(text) == text && text[0] != '(' {
		return "(" + text + ")"
	}
	return grouped(text)
}

func grouped(text string) string {
	text = strings.TrimSpace(text)
	if len(text) <= script.MaxLength && script.IsOneTerm([]byte(text)) {
		return text
	}
	return "(" + text + ")"
}

package pagemeta

import (
	"bytes"
	"net/url"
	"regexp"
	"strings"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
)

const commonsHost = "creativecommons.org/"

var (
	commonsURL  = regexp.MustCompile(`creativecommons\.org/(?:licenses|publicdomain)/(by(?:-(?:nc|nd|sa)){0,2}|zero|mark)\b(?:/(\d\.\d)(?:/([a-z]{2}|igo)(?:/|$))?)?`)
	commonsName = regexp.MustCompile(`\bcc[ -]?(by(?:[ -](?:nc|nd|sa)){0,2}|0)\b(?:[ -](\d\.\d))?()`)
	licenseLink = regexp.MustCompile(`(?i)<([^<>]*)>[^<]*;\s*rel="?license\b`)

	// creditWords show that a line is about a picture or a sound.
	creditWords = newPhrases(`photo|foto|image|imagen|immagine|picture|bild|illustrat|icon|flickr|wikimedia|unsplash|music|grafik|zdjęci|фото|图片|写真|画像|사진`)
	// ownWords show that it is about the page itself.
	ownWords = newPhrases(`this work|this article|this site|this page|this post|this blog|website|content|text|otherwise|dieses werk|dieser|inhalt|
		cette œuvre|cette oeuvre|ce site|contenu|esta obra|este obra|este sitio|contenido|conteúdo|quest'opera|материал|本作品|本文|本站|本博客`)
)

var licenseHints = htmlscan.NewHints("veco", "icen")

// mentionsLicense is a cheap test for whether the text can have a link to a licence.
func mentionsLicense(html []byte) bool {
	for i := licenseHints.Next(html, 0); i < len(html); i = licenseHints.Next(html, i+1) {
		switch rest := html[i:]; rest[0] {
		case 'v':
			if bytes.HasPrefix(rest, []byte(commonsHost[len("creati"):])) {
				return true
			}
		case 'i':
			if bytes.HasPrefix(rest, []byte("icense")) && bytes.Contains(html[max(0, i-32):i], []byte("rel=")) {
				return true
			}
		}
	}
	return false
}

// license returns the first licence in the markup, the header or the text.
func (e *Extractor) license() string {
	for r, value := range e.stated.values[license] {
		found := commonsID(value)
		if found == "" && rank(r) != rankFallback { // A statement of rights may lead anywhere.
			found = e.licenseURL(value, rank(r) == rankExact)
		}
		if found != "" {
			return found
		}
	}
	for _, field := range e.source.Links {
		if m := licenseLink.FindStringSubmatch(clip(field, 8*maxValue)); m != nil {
			return e.linkedLicense(m[1])
		}
	}
	if !mentionsLicense(e.source.HTML) {
		return ""
	}
	b := e.visible(wholeText)
	for _, m := range b.marks {
		if m.hints&isLicense == 0 || !b.isOwnLicense(m) || m.hints&isDeclared == 0 && commonsID(m.value) == "" {
			continue
		}
		if found := e.linkedLicense(m.value); found != "" {
			return found
		}
	}
	return ""
}

func (e *Extractor) linkedLicense(href string) string {
	if id := commonsID(href); id != "" {
		return id
	}
	return e.licenseURL(href, true)
}

// isOwnLicense tells the page's licence from that of a picture, or one that it talks about.
func (b *body) isOwnLicense(m mark) bool {
	zone := b.regions[m.region].all
	line := b.lower(b.lineAround(m.from))
	switch {
	case zone&(inCaption|inComment|inQuote) != 0:
		return false
	case creditWords.occurIn(line):
		return ownWords.occurIn(line) && (zone&inFooter != 0 || m.hints&isDeclared != 0)
	case m.hints&isDeclared != 0, zone&(inFooter|inSidebar) != 0, m.from == m.to: // The last is a badge.
		return true
	}
	return ownWords.occurIn(line) && len(line) < maxLine
}

// commonsID returns the identifier of a Creative Commons licence in a URL or a name, or "".
func commonsID(text string) string {
	if text == "" {
		return ""
	}
	text = strings.ToLower(text)
	m := commonsURL.FindStringSubmatch(text)
	if m == nil {
		m = commonsName.FindStringSubmatch(text)
	}
	if m == nil {
		return ""
	}
	switch m[1] {
	case "zero", "0":
		return "CC0-1.0"
	case "mark":
		return "CC-PDM-1.0"
	}
	terms := strings.Replace(m[1], "nd-nc", "nc-nd", 1) // as version 1.0 has it
	return strings.ToUpper(strings.Join(strings.Fields("cc "+terms+" "+m[2]+" "+m[3]), "-"))
}

// licenseURL returns value as an absolute URL of the web, or "".
func (e *Extractor) licenseURL(value string, mayBeRelative bool) string {
	if value == "" || value[0] == '#' || !mayBeRelative && !strings.HasPrefix(value, "http") {
		return ""
	}
	base, err := url.Parse(e.source.URL)
	if err != nil {
		return ""
	}
	target, err := base.Parse(strings.TrimSpace(value))
	if err != nil || target.Scheme != "http" && target.Scheme != "https" || len(target.String()) > maxValue {
		return ""
	}
	return target.String()
}

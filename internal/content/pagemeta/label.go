package pagemeta

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// The words that introduce an author.
//
//nolint:misspell // These are other languages.
var (
	prepositions = newWordSet("by von par por door przez oleh bởi بقلم")
	// commonPrepositions count only at the start of a line, or after a verb.
	commonPrepositions = newWordSet("di da av af")
	verbs              = newWordSet(`written posted published submitted reported story words text article post blog review recipe started created authored analysis opinion
		geschrieben verfasst veröffentlicht erstellt gepostet eingestellt beitrag artikel kommentar interview gastbeitrag bericht
		écrit publié rédigé posté recueillis escrito publicado postado scritto pubblicato geschreven geplaatst napisane napisany ditulis diposting skrevet skriven`)
	timeWords = newWordSet("am pm uhr ago est edt pst pdt gmt utc")
	// nouns need a colon, or a line of their own.
	nouns = newWordSet(`author authors author(s) writer reporter contributor contributors text words autor autorin autoren autora autores autore autorka autor*in
		verfasser verfasserin auteur auteure tekst texte texto автор авторы текст yazar yazan penulis giả szerző الكاتب
		作者 撰文 记者 記者 文 著者 執筆 筆者 글 작성자 लेखक`)
)

const maxLabelWord = 24 // bytes

// appendLower appends the start of a word in lower case.
func appendLower(dst, word []byte) []byte {
	for _, r := range string(clip(word, maxLabelWord)) {
		dst = utf8.AppendRune(dst, unicode.ToLower(r))
	}
	return dst
}

func (s wordSet) has(word []byte) bool {
	var lower [2 * maxLabelWord]byte
	return s[string(appendLower(lower[:0], word))]
}

// findLabel returns the first words such as "Written by" or "Author:" in a line.
// It is empty if there are none.
func findLabel(line []byte) span {
	var last []byte
	at := 0
	for word := range bytes.SplitSeq(line, []byte(" ")) {
		end := at + len(word)
		bare := bytes.TrimSuffix(word, []byte(":"))
		isShort := len(bare) >= 2 && len(bare) <= len("بقلم")
		switch {
		case isShort && (prepositions.has(bare) || commonPrepositions.has(bare)):
			if at > 0 && verbs.has(last) {
				return span{at - len(last) - 1, end}
			}
			if at == 0 || prepositions.has(bare) && endsPhrase(last) {
				return span{at, end}
			}
		case len(word) == len(line) && len(word) > len("words") && nouns.has(word):
			return span{at, end}
		case len(word) > 0 && len(bare) == 0 && nouns.has(last):
			return span{at - len(last) - 1, end}
		default:
			if n := nounLength(word); n > 0 {
				return span{at, at + n}
			}
		}
		last, at = word, end+1
	}
	return span{}
}

// nounLength returns the length of the noun and colon that a word starts with, or 0.
func nounLength(word []byte) int {
	for _, colon := range [...]string{":", "：", "/", "／", "丨"} {
		noun, _, found := bytes.Cut(word, []byte(colon))
		if found && nouns.has(noun) && (colon == ":" || noun[0] >= utf8.RuneSelf) {
			return len(noun) + len(colon)
		}
	}
	return 0
}

// endsPhrase reports whether a word ends a date or is a sign that parts a line.
func endsPhrase(word []byte) bool {
	r, _ := utf8.DecodeLastRune(word)
	return !unicode.IsLetter(r) || timeWords.has(bytes.TrimLeft(word, "0123456789:"))
}

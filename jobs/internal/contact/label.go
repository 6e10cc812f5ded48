package contact

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A label is what the words before a number say that it is.
type label uint8

const (
	unlabelled label = iota
	phoneLabel
	faxLabel
	otherLabel
)

var (
	phoneWords = set(`tel telephone telephones phone phones ph mobile mob cell cellphone call text hotline helpline landline
		tollfree toll dial whatsapp viber voice freephone
		telefon telefonnummer telefonisch rufnummer fon mobil handy ruf
		tél téléphone portable appelez teléfono teléfonos telefono telf tlf tfno tfn móvil celular cel llámanos llame
		telefone telefones fone telemóvel ligue cellulare telefoon telefoonnummer bel gsm puh puhelin sími
		telefonu kom infolinia zadzwoń telefón tālrunis telefonas τηλ τηλέφωνο тел телефон телефоны телефону телефона моб звоните
		telp telepon thoại sđt đt هاتف الهاتف جوال تلفن טלפון טל फोन`)
	// phoneSigns are found anywhere in a word, for scripts that have no spaces.
	phoneSigns = strings.Fields("電話 电话 手机 手機 热线 熱線 携帯 ＴＥＬ ℡ 전화 연락처 โทร ☎ ☏ 📞 📱 ✆")
	faxWords   = set("fax telefax facsimile faks télécopie télécopieur факс فاکس فاكس פקס")
	faxSigns   = strings.Fields("传真 傳真 ファックス ファクス ＦＡＸ 팩스 📠")
	// otherWords name other things that have long numbers.
	otherWords = set(`isbn issn ean upc gtin sku asin mpn part model item article artikel artikelnummer art bestellnummer order invoice
		serial id ref reference code doi pmid patent licence license lic registration reg charity vat ust ustid
		steuernummer tax ein abn acn siret siren iva nif cif cnpj cpf nip regon krs kvk инн огрн кпп iban bic blz konto
		account imei ndc cas nsn case version qq icq`)
	// fillers may stand between a label and its number.
	fillers = set("no nr number nummer numéro número us me now today at on or and free is our oder und ou o y или unter au al")
)

// labelOf reads up to maxWords that lead up to a number. Text is all that stands
// between it and the last long number, which had the label previous.
func labelOf(text []byte, maxWords int, previous label) label {
	const maxBytes = 200
	isWhole := len(text) <= maxBytes
	text = text[max(len(text)-maxBytes, 0):]
	var lower [64]byte
	distance, sawFax := 0, false
	for words := 0; distance < maxWords; words++ {
		rest, word, after := cutLastWord(text)
		if bytes.ContainsAny(after, "0123456789") || words > 0 && bytes.IndexByte(after, blockMark) >= 0 {
			break
		}
		label := wordLabel(appendLower(lower[:0], word), after)
		switch {
		case sawFax && label == phoneLabel && len(after) <= len(" / "):
			return phoneLabel // Tel/Fax
		case sawFax:
			return faxLabel
		case label == faxLabel && distance <= 1:
			sawFax = true
		case label == phoneLabel, label == otherLabel && distance == 0:
			return label
		case len(word) == 0 && isWhole && distance == 0 && bytes.Count(after, []byte{blockMark}) <= 1 && previous != otherLabel:
			return previous // the next in a list
		case len(word) == 0:
			return unlabelled
		case !fillers[string(appendLower(lower[:0], word))]:
			distance++
		}
		text = rest
	}
	if sawFax {
		return faxLabel
	}
	return unlabelled
}

// isJoined reports whether a number that follows text is an amount, or part of
// a URL or a longer code.
func isJoined(text []byte, plus bool) bool {
	r, size := utf8.DecodeLastRune(text)
	before, _ := utf8.DecodeLastRune(text[:len(text)-size])
	switch {
	case plus && unicode.IsLetter(r):
		return false
	case r == '#':
	case r == '=', r == '_', unicode.Is(unicode.Sc, r):
		return true
	case r == ',' || r == ':':
		return '0' <= before && before <= '9'
	case r == '-' || r == '/':
		if !isLatinOrDigit(before) {
			return false
		}
	case !isLatinOrDigit(r):
		return false
	}
	_, word, _ := cutLastWord(text[max(len(text)-maxLocal, 0):])
	return !phoneWords[strings.ToLower(string(word))]
}

// isFaxRemark reports whether the text after a number starts with "(fax)".
func isFaxRemark(after []byte) bool {
	const remark = "(fax)"
	after = bytes.TrimLeft(after[:min(len(after), 2*len(remark))], " "+string(inlineMark))
	return len(after) >= len(remark) && bytes.EqualFold(after[:len(remark)], []byte(remark))
}

func cutLastWord(text []byte) (rest, word, after []byte) {
	isPart := func(r rune) bool {
		return unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Mn, unicode.Mc) && r != '\ufe0f'
	}
	upToEnd := bytes.TrimRightFunc(text, func(r rune) bool { return !isPart(r) })
	rest = bytes.TrimRightFunc(upToEnd, isPart)
	return rest, upToEnd[len(rest):], text[len(upToEnd):]
}

func appendLower(dst, word []byte) []byte {
	for _, r := range string(word) {
		dst = utf8.AppendRune(dst, unicode.ToLower(r))
	}
	return dst
}

// wordLabel judges a word in lower case, and the signs after it.
func wordLabel(word, after []byte) label {
	isInitial := len(after) > 0 && (after[0] == ':' || after[0] == '.' || after[0] == inlineMark)
	switch {
	case hasSign(after, faxSigns), hasSign(word, faxSigns):
		return faxLabel
	case hasSign(after, phoneSigns), hasSign(word, phoneSigns), phoneWords[string(word)]:
		return phoneLabel
	case faxWords[string(word)], string(word) == "f":
		return faxLabel
	case isInitial && (string(word) == "t" || string(word) == "т" || after[0] == ':' && (string(word) == "p" || string(word) == "m")):
		return phoneLabel
	case otherWords[string(word)]:
		return otherLabel
	}
	return unlabelled
}

func hasSign(text []byte, signs []string) bool {
	if utf8.RuneCount(text) == len(text) {
		return false
	}
	return slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(text, []byte(strings.ToLower(sign))) })
}

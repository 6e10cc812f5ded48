package pagemeta

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxAuthors = 20
	maxName    = 80 // bytes
)

const (
	// verbs may come before "by".
	verbs = `written|posted|published|submitted|reported|story|words|text|article|post|blog|review|recipe|started|created|authored|analysis|` +
		`geschrieben|verfasst|veröffentlicht|erstellt|gepostet|ein (?:beitrag|artikel|kommentar|interview|gastbeitrag|bericht)|artikel|beitrag|` +
		`écrit|publié|rédigé|posté|propos recueillis|escrito|publicado|postado|scritto|pubblicato|geschreven|geplaatst|napisan[ey]|ditulis|diposting|skrevet|skriven`
	prepositions = `by|von|par|por|door|przez|oleh|di|da|av|af|bởi|بقلم`
	// nouns need a colon.
	nouns = `authors?|author\(s\)|writer|reporter|text|words|autor(?:in|en|a|es|e|ka)?|autor\*in|verfasser(?:in)?|auteure?|tekst|texte|texto|redaktion|` +
		`автор|авторы|текст|yazar|yazan|penulis|tác giả|szerző|الكاتب|作者|撰文|记者|記者|文|著者|執筆|筆者|글|작성자|लेखक`
)

var (
	// byLabel matches what introduces a name.
	byLabel = regexp.MustCompile(`(?i)^(?:(?:(?:` + verbs + `) )?(?:` + prepositions + `)(?: ?:|\s)|(?:` + nouns + `) ?[:：/／|])\s*`)
	// byInside matches the same after a date or a sign.
	byInside = regexp.MustCompile(`(?i)(?:^|[\d|·•,.–—/)-] ?|[ap]m |uhr |(?:` + verbs + `) )(?:by|von|par|por|door|przez|oleh):? |(?:作者|автор|autor|author) ?[:：] ?`)
	// afterNames matches what ends a list of names.
	afterNames = regexp.MustCompile(`(?i)[|·•»«\n]|\s[-–—/]\s|\s\d|\d\d[.:/-]\d|\s(?:on|in|at|for|from|am|um|für|aus|le|el|em|il|op|via|of|is|ist|has|` +
		`(?:last )?updated?|published|posted|(?:medically )?reviewed|edited|fact.checked|follow|photos?|fotos?|aktualisiert|veröffentlicht|publié)(?:[\s:]|$)|\s\S+[:：]|来源|发布|时间|编辑`)
	betweenNames = regexp.MustCompile(`(?i)[,&/、，]|\s(?:and|und|et|with|mit|и|ve|dan|và|og|och)\s`)
	// weakAnd may also be part of a surname.
	weakAnd  = regexp.MustCompile(`^(\S+ \S+) (?:y|e|i|en|a) (\S+ .+)$`)
	asides   = regexp.MustCompile(`\([^)]*\)?|（[^）]*）|\[[^\]]*\]|<[^>]*>|https?:[^\s;]+|www\.[^\s;]+|[^\s;]*@[^\s;]+`)
	honorary = regexp.MustCompile(`^(?:(?:Dr|Prof|Mr|Mrs|Ms|med)\.? )+| 기자$`)
)

var (
	// roles are words that no name has.
	roles = newWordSet(`editor editors writer writers reporter correspondent contributor columnist journalist author authors manager director
		founder cofounder co-founder ceo cto cmo coo president officer specialist expert analyst engineer consultant strategist lead head senior chief
		contributing producer photographer professor marketer advocate developer coach trainer dietitian redakteur redakteurin korrespondent korrespondentin
		autor autorin journaliste rédacteur redactor periodista phd ph.d md m.d rd rdn ms msc mba mph rn cpa cfp cfa dvm esq ma bsc ld cpt cscs`)
	// notNames are labels and placeholders.
	notNames = newWordSet(`by von par por the about view all posts more read share follow comments comment reply admin administrator unknown anonymous
		null undefined none user guest login profile home contact subscribe name n/a email website twitter facebook linkedin bio min
		posted published updated written our your this default webmaster über mehr alle`)
	particles = newWordSet("de del della di da do dos das du la le van von vom der den ter ten zu bin ibn al el y e i of the af av")
	suffixes  = newWordSet("jr sr ii iii inc llc ltd")
)

// splitNames returns the names in a list. Where isLoose, a name need not have capitals.
func splitNames(list string, isLoose bool) (names []string) {
	for part := range strings.SplitSeq(asides.ReplaceAllString(list, " "), ";") {
		for _, name := range namesInByline(part, isLoose) {
			isRepeat := slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
			if !isRepeat && len(names) < maxAuthors {
				names = append(names, name)
			}
		}
	}
	return names
}

func namesInByline(text string, isLoose bool) (names []string) {
	text = strings.TrimLeft(text, " \n|·•-–—,:")
	text = text[len(byLabel.FindString(text)):]
	text = withoutDate(text)
	if end := afterNames.FindStringIndex(text); end != nil {
		text = text[:end[0]]
	}
	parts := betweenNames.Split(weakAnd.ReplaceAllString(strings.TrimSpace(text), "$1,$2"), 2*maxAuthors)
	if len(parts) == 2 && strings.Contains(text, ",") && isSurnameFirst(parts[0], parts[1]) {
		parts = []string{parts[1] + " " + parts[0]}
	}
	for i, part := range parts {
		name := honorary.ReplaceAllString(strings.Trim(strings.Join(strings.Fields(part), " "), " .:-–—*\"“”"), "")
		// After a comma, a lone word is a place or a degree.
		isQualifier := i > 0 && !strings.Contains(name, " ") && !isUncased(name)
		if looksLikeName(name, isLoose && i == 0) && !isQualifier {
			names = append(names, name)
		} else if strings.Contains(name, " ") {
			break // A role is followed by more of the same, or by an employer.
		}
	}
	return names
}

// withoutDate cuts text before a month that is followed by a number.
func withoutDate(text string) string {
	at, last, lastAt := 0, "", 0
	for word := range strings.SplitSeq(text, " ") {
		if word != "" && isDigit(word[0]) && months[strings.ToLower(strings.Trim(last, ".,"))] > 0 {
			return text[:lastAt]
		}
		last, lastAt = word, at
		at += len(word) + 1
	}
	return text
}

func isSurnameFirst(surname, given string) bool {
	given = strings.TrimSpace(given)
	words := strings.Fields(given)
	hasInitial := len(words) == 2 && len(words[1]) <= 2
	return len(strings.Fields(surname)) == 1 && (len(words) == 1 || hasInitial) && looksLikeName(given, false) && !isUncased(given)
}

func isUncased(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return unicode.Is(unicode.Lo, r)
}

func looksLikeName(name string, isLoose bool) bool {
	const maxWords = 5
	words := strings.Fields(name)
	if len(name) < 2 || len(name) > maxName || len(words) > maxWords || !strings.ContainsFunc(name, unicode.IsLetter) || strings.ContainsAny(name, "{}<>=?!%$#©:。") {
		return false
	}
	for i, word := range words {
		key := strings.ToLower(strings.TrimRight(word, "."))
		first, _ := utf8.DecodeRuneInString(word)
		switch {
		case roles[key], notNames[key] && !particles[key], len(words) == 1 && (particles[key] || suffixes[key]):
			return false
		case isLoose, unicode.IsUpper(first), unicode.Is(unicode.Lo, first):
		case i == 0 || !particles[key]:
			return false
		}
	}
	return true
}

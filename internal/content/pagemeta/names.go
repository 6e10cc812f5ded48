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

var (
	// afterNames matches what ends a list of names.
	afterNames = regexp.MustCompile(`(?i)[|·•»«\n]|\s[-–—/]\s|\s\d|\d\d[.:/-]\d|\s(?:on|in|at|from|am|um|aus|le|el|em|il|op|via|is|ist|has|` +
		`(?:last )?updated?|published|posted|(?:medically )?reviewed|edited|fact.checked|follow|photos?|fotos?|aktualisiert|veröffentlicht|publié)(?:[\s:]|$)|\s\S+[:：]|来源|发布|时间|编辑`)
	// employer follows a person, but may be part of the name of a body.
	employer     = regexp.MustCompile(` (?:for|für|of) .*`)
	betweenNames = regexp.MustCompile(`(?i)[,&/、，]|\s(?:and|und|et|with|mit|и|ve|dan|và|og|och)\s`)
	// weakAnd may also be part of a surname.
	weakAnd  = regexp.MustCompile(`^(\S+ \S+) (?:y|e|i|en|a) (\S+ .+)$`)
	asides   = regexp.MustCompile(`\([^)]*\)?|（[^）]*）|\[[^\]]*\]|<[^>]*>|https?:[^\s;]+|www\.[^\s;]+|[^\s;]*@[^\s;]+`)
	honorary = regexp.MustCompile(`^(?:(?:Dr|Prof|Mr|Mrs|Ms|med)\.? )+|^(?:本报)?记者 ?| 기자$`)
)

var (
	// roles are words that no name has.
	//
	//nolint:misspell // These are other languages.
	roles = newWordSet(`editor editors writer writers reporter correspondent contributor columnist journalist author authors manager director
		founder cofounder co-founder ceo cto cmo coo president officer specialist expert analyst engineer consultant strategist lead head senior chief
		contributing producer photographer professor marketer advocate developer coach trainer dietitian redakteur redakteurin korrespondent korrespondentin
		autor autorin journaliste rédacteur redactor periodista copyright`)
	degrees = newWordSet("phd ph.d md m.d rd rdn ms msc mba mph rn cpa cfp cfa dvm esq ma bsc ld cpt cscs")
	// notNames are labels and placeholders.
	notNames = newWordSet(`by von par por the about view all posts more read share follow comments comment reply admin administrator unknown anonymous
		null undefined none user guest login profile home contact subscribe name n/a email website twitter facebook linkedin bio min
		posted published updated written our your this default webmaster über mehr alle zur zum log sign register bluesky instagram mastodon github visit article publisher data anónimo
		mon tue wed thu fri sat today yesterday monday tuesday wednesday thursday friday saturday sunday`)
	particles = newWordSet("de del della di da do dos das du la le van von vom der den ter ten zu bin ibn al el y e i of the af av")
	// notAlone are no names by themselves.
	notAlone = newWordSet("jr sr ii iii inc llc ltd sun")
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
	label := findLabel([]byte(text))
	if label.to == 0 {
		firstLine, _, _ := strings.Cut(text, "\n")
		label = findLabel([]byte(firstLine))
	}
	if label.from == 0 && !startsName(text[:label.to], isLoose) {
		text = strings.TrimLeft(text[label.to:], " \n")
	}
	if !isLoose {
		text = employer.ReplaceAllString(text, "")
	}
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
		isQualifier := i > 0 && !strings.Contains(name, " ") && !isUncased(name) && strings.Contains(text, ",")
		if looksLikeName(name, isLoose && i == 0) && !isQualifier {
			names = append(names, name)
		} else if strings.Contains(name, " ") {
			break // A role is followed by more of the same, or by an employer.
		}
	}
	return names
}

// startsName reports whether a label is rather the first word of a stated name, as in Di Wu.
func startsName(label string, isLoose bool) bool {
	return isLoose && commonPrepositions[strings.ToLower(label)]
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
	parts := strings.Fields(surname)
	isOneName := len(parts) == 1 || len(parts) > 1 && particles[parts[0]]
	return isOneName && (len(words) == 1 || hasInitial) && looksLikeName(given, false) && !isUncased(given)
}

func isUncased(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return unicode.Is(unicode.Lo, r)
}

func looksLikeName(name string, isLoose bool) bool {
	const maxWords = 5
	words := strings.Fields(name)
	if len(name) < 2 || len(name) > maxName || len(words) > maxWords || !strings.ContainsFunc(name, unicode.IsLetter) || strings.ContainsAny(name, "{}<>=?!%$#©:：。") {
		return false
	}
	for i, word := range words {
		key := strings.ToLower(strings.TrimRight(word, "."))
		first, _ := utf8.DecodeRuneInString(word)
		switch {
		case degrees[key] && (i > 0 && word != "Ma" || len(words) == 1), roles[key], notNames[key] && !particles[key], len(words) == 1 && (particles[key] || notAlone[key]):
			return false
		case isLoose, unicode.IsUpper(first), unicode.Is(unicode.Lo, first):
		case i == 0 || !particles[key]:
			return false
		}
	}
	return true
}

package pagemeta

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
)

// published returns the first of: what markup states, the date in the URL, the best
// date in the text, and the day of the last change.
func (e *Extractor) published() day {
	stated := e.stated.values[published]
	found := e.firstDay(stated[:rankLoose])
	if found == 0 {
		found = e.unstatedDay()
	}
	if found > e.calendar.latest {
		return 0
	}
	return found
}

func (e *Extractor) firstDay(values []string) day {
	for _, value := range values {
		if found := e.calendar.parse(value); found != 0 {
			return found
		}
	}
	return 0
}

// A date in the text with sureScore overrules the URL and loose markup.
const sureScore = 25

func (e *Extractor) unstatedDay() day {
	stated := e.stated.values[published]
	inURL := readURL(e.source.URL)
	search := daySearch{body: e.visible(), calendar: &e.calendar, url: inURL}
	search.run()
	loose := e.firstDay(stated[rankLoose:rankFallback])
	switch {
	case search.score >= sureScore:
		return search.best
	case inURL.day != 0:
		return inURL.day
	case loose != 0 && loose != e.calendar.today:
		return loose
	case search.score > 0:
		return search.best
	}
	return e.firstDay(stated[rankFallback:])
}

// urlDate is the day in a URL, or only its month as YYYYMM.
type urlDate struct{ day, month day }

var (
	dayInURL   = regexp.MustCompile(`[/_=.-]((?:19|20)\d\d)(?:[/_-](\d\d?|[a-z]{3})[/_-](\d\d?)(?:[/_.-]|$)|[/-]?(\d\d)[/-]?(\d\d)(?:[/_.-]|$))`)
	monthInURL = regexp.MustCompile(`/((?:19|20)\d\d)/(\d\d)/`)
)

func readURL(url string) (found urlDate) {
	url = clip(url, 2*maxValue)
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits)
		return n
	}
	if !strings.Contains(url, "20") && !strings.Contains(url, "19") {
		return found
	}
	if m := dayInURL.FindStringSubmatch(url); m != nil {
		found.day = newDay(number(m[1]), max(number(m[2]+m[4]), months[m[2]]), number(m[3]+m[5]))
	}
	if m := monthInURL.FindStringSubmatch(url); m != nil {
		found.month = newDay(number(m[1]), number(m[2]), 1) / 100
	}
	return found
}

// Labels stand before a date.
var (
	publishedLabels = newPhrases(`publish|posted|written|created|submitted|released|asked|started|date:|veröffentlich|erstellt|geschrieben|verfasst|
		gepostet|publiziert|erschienen|datum|publi|posté|mis en ligne|pubblicat|postado|fecha|gepubliceerd|geplaatst|opublikow|dodano|
		опубликов|опубліков|дата|yayın|diterbitkan|diposting|đăng|نشر|发布|发表|發布|發佈|發表|时间|時間|日期|公開|投稿|掲載|配信|입력|등록|작성|δημοσ|प्रकाशित`)
	modifiedLabels = newPhrases(`update|modifi|edited|revised|reviewed|aktualis|geändert|änderung|bearbeitet|stand:|stand |mis à jour|mise à jour|actualiz|atualiz|
		aggiorna|bijgewerkt|gewijzigd|aktualiz|обновл|оновл|güncelle|diperbarui|cập nhật|تحديث|更新|修改|수정`)
	otherLabels = newPhrases(`joined|join date|member since|registered|last seen|last post|last active|today|expire|until|deadline|born|effective|retrieved|accessed|
		deliver|registriert|dabei seit|mitglied seit|heute|abgerufen|inscrit|aujourd|hoy es|registrado|сегодня|регистрац|注册|今天|가입`)
)

// A daySearch finds the best date in the text. Of equals the first wins.
type daySearch struct {
	*body
	calendar *calendar
	url      urlDate

	best  day
	score int
	tried int
}

// maxTried bounds the dates that are rated.
const maxTried = 2000

func (s *daySearch) run() {
	for _, m := range s.marks {
		if m.hints&isDate != 0 && m.value != "" {
			m.near |= m.hints
			s.consider(s.calendar.parse(m.value), m.run, 8)
		}
	}
	for line := range s.lines() {
		s.searchLine(line)
	}
}

// Beyond proseLength a line is a paragraph, whose dates are of what it tells.
const proseLength = 250

func (s *daySearch) searchLine(line span) {
	text := s.text[line.from:line.to]
	if len(text) < len("1/2/20") || !bytes.ContainsFunc(clip(text, proseLength), func(r rune) bool { return digitValue(r) >= 0 }) {
		return
	}
	for at, found := range s.calendar.dates(string(clip(text, proseLength))) {
		where := s.runAt(line.from + at.from)
		others := where.to - where.from - (at.to - at.from)
		where.span = span{line.from + at.from, line.from + at.to}
		score := 0
		switch {
		case len(text) > proseLength && others > 40:
			score = -30
		case others > 70:
			score = -18
		case others > 35:
			score = -8
		case len(text) < 100:
			score = 3
		}
		if s.regions[where.region].all&inLink != 0 && others > 20 {
			score -= 20
		}
		if where.from >= s.headline.from && where.from < s.headline.to && others > 5 {
			score -= 20
		}
		s.consider(found, where, score)
	}
}

func (s *daySearch) consider(found day, where run, score int) {
	if found == 0 || found > s.calendar.latest || s.tried == maxTried {
		return
	}
	s.tried++
	score += s.ratePlace(where) + s.rateLabel(where) - 14
	switch {
	case where.near&isPublished != 0 && where.near&isDeclared != 0:
		score += 30
	case where.near&isPublished != 0:
		score += 20
	case where.near&isDate != 0:
		score += 12
	case where.near&(isMeta|isAuthor) != 0:
		score += 8
	}
	if where.near&(isModified|isPublished) == isModified {
		score -= 10
	}
	if where.near&isOtherDate != 0 {
		score -= 25
	}
	switch {
	case found == s.url.day:
		score += 40
	case found/100 == s.url.month:
		score += 20
	case s.url.day != 0 || s.url.month != 0:
		score -= 15
	case found == s.calendar.today && s.rateDistance(where.from) < 20:
		score -= 25
	}
	if score > s.score {
		s.best, s.score = found, score
	}
}

// rateLabel scores the last label before a date.
func (s *daySearch) rateLabel(where run) int {
	const reach = 40
	before := s.lower(span{max(where.from-reach, 0), where.from})
	before = before[strings.LastIndexByte(strings.TrimRight(before, "\n"), '\n')+1:]
	if where.to > where.from { // An element may hold its own label.
		inside := s.lower(span{where.from, min(where.to, where.from+reach)})
		before += inside[:max(0, strings.IndexAny(inside, "0123456789"))]
	}
	publishedAt, modifiedAt, otherAt := publishedLabels.lastEnd(before), modifiedLabels.lastEnd(before), otherLabels.lastEnd(before)
	switch {
	case otherAt >= 0 && otherAt >= max(publishedAt, modifiedAt):
		return -40
	case modifiedAt >= 0 && (publishedAt < 0 || modifiedAt > publishedAt-len("时间")-1):
		return -6
	case publishedAt >= 0:
		return 16
	}
	return 0
}

package pagemeta

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Labels stand before a date.
var (
	publishedLabels = newPhrases(`publish|posted|written|created|submitted|asked|started|date:|veröffentlich|erstellt|geschrieben|verfasst|
		gepostet|publiziert|erschienen|datum|publi|posté|en ligne|pubblicat|postado|fecha|gepubliceerd|geplaatst|opublikow|dodano|
		опубликов|опубліков|дата|yayın|diterbitkan|diposting|đăng|نشر|发布|发表|發布|發佈|發表|时间|時間|日期|公開|投稿|掲載|配信|입력|등록|작성|δημοσ|प्रकाशित`)
	modifiedLabels = newPhrases(`update|modifi|edited|revised|reviewed|aktualis|geändert|änderung|bearbeitet|stand:|stand |mis à jour|mise à jour|actualiz|atualiz|
		aggiorna|bijgewerkt|gewijzigd|aktualiz|обновл|оновл|güncelle|diperbarui|cập nhật|تحديث|更新|修改|수정`)
	originalWords = newPhrases(`originally|first publ|ursprünglich|erstmals|zuerst|initialement|originalmente`)
	otherLabels   = newPhrases(`joined|join date|first available|release date|member since|registered|last seen|last post|last active|today|expire| ends|valid |until|deadline|born|effective|retrieved|accessed|
		deliver|registriert|dabei seit|mitglied seit|heute|abgerufen|inscrit|aujourd|hoy es|registrado|сегодня|регистрац|注册|今天|가입`)
)

// A daySearch finds the best date in the text. Of equals the first wins.
type daySearch struct {
	*body
	calendar *calendar
	url      urlDate
	stated   day // in markup, if any

	sightings []sighting

	best  day
	where run
	score int
	tried int
	// isUpdate says that best is the day of a change, and showsStated that readers see the stated day too.
	isUpdate, showsStated bool
	// isByline says that best is marked or labelled as the page's own, and is not one that it tells of.
	isByline bool
}

// maxTried bounds the dates that are rated.
const maxTried = 2000

func (s *daySearch) run() {
	for _, m := range s.marks {
		if m.hints&isDate != 0 && m.value != "" {
			s.searchMark(m)
		}
	}
	for line := range s.lines() {
		s.searchLine(line)
	}
}

// A sighting is a date outside side matter.
type sighting struct {
	day   day
	where run
}

// isHeadOfList reports whether older dates follow the best in the same markup. A list of
// articles starts with the newest, and a thread with the oldest.
func (s *daySearch) isHeadOfList() bool {
	older := map[day]bool{}
	for _, other := range s.sightings {
		isAlike := other.where.near == s.where.near && s.regions[other.where.region].all == s.regions[s.where.region].all
		if isAlike && other.where.from > s.where.from && other.day < s.best {
			older[other.day] = true
		}
	}
	return len(older) >= 3 && s.url == urlDate{}
}

func (s *daySearch) searchMark(m mark) {
	m.near |= m.hints
	found := s.calendar.parse(m.value)
	shown := s.calendar.parse(string(clip(s.text[m.from:m.to], proseLength)))
	if shown.isBeside(found) || shown == found.swapped() && strings.Contains(m.value, "/") {
		found = shown
	}
	if shown != 0 || s.stated == 0 { // What is not shown cannot correct other markup.
		s.consider(found, m.run, 8)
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
		case at.from == 0 && others > 35: // a dateline
			score = -6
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
	place, label := s.ratePlace(where), s.labelOf(where)
	if label == noLabel && where.near&(isModified|isPublished) == isModified {
		label = updateLabel
	}
	s.showsStated = s.showsStated || found == s.stated && label != updateLabel && place >= 20
	score += place + labelScores[label] - 14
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
	if place >= 0 {
		s.sightings = append(s.sightings, sighting{found, where})
	}
	if score > s.score {
		s.best, s.where, s.score, s.isUpdate = found, where, score, label == updateLabel
		s.isByline = label != noLabel || where.near&(isPublished|isMeta|isAuthor) != 0 || !s.followsWord(where)
	}
}

// followsWord reports whether a date goes on from a word, as it does in a sentence.
func (s *daySearch) followsWord(where run) bool {
	last, _ := utf8.DecodeLastRune(bytes.TrimRight(s.text[:where.from], " "))
	return unicode.IsLower(last)
}

// A dateLabel is what the words before a date say of it.
type dateLabel uint8

const (
	noLabel dateLabel = iota
	originalLabel
	publishedLabel
	updateLabel
	otherLabel
)

var labelScores = [...]int{originalLabel: 50, publishedLabel: 16, updateLabel: -6, otherLabel: -40}

// labelOf returns the last label before a date, on its line or else on a short one above.
func (s *daySearch) labelOf(where run) dateLabel {
	const reach = 40
	from := max(where.from-reach, 0)
	if where.from >= s.headline.to {
		from = max(from, s.headline.to)
	}
	before := s.lower(span{from, where.from})
	lineStart := strings.LastIndexByte(strings.TrimSuffix(before, "\n"), '\n')
	if lineStart < 0 && strings.HasSuffix(before, "\n") && from > 0 {
		before = ""
	}
	before = before[lineStart+1:]
	if where.to > where.from { // An element may hold its own label.
		inside := s.lower(span{where.from, min(where.to, where.from+reach)})
		before += inside[:max(0, strings.IndexAny(inside, "0123456789"))]
	}
	publishedAt, modifiedAt, otherAt := publishedLabels.lastEnd(before), modifiedLabels.lastEnd(before), otherLabels.lastEnd(before)
	switch {
	case otherAt >= 0 && otherAt >= max(publishedAt, modifiedAt):
		return otherLabel
	case modifiedAt >= 0 && (publishedAt < 0 || modifiedAt > publishedAt-len("时间")-1):
		return updateLabel
	case publishedAt >= 0 && originalWords.occurIn(before):
		return originalLabel
	case publishedAt >= 0:
		return publishedLabel
	}
	return noLabel
}

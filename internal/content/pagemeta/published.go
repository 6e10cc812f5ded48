package pagemeta

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
)

// published returns the date that markup states, or else that in the URL or the text.
func (e *Extractor) published() day {
	inURL := readURL(e.source.URL)
	found := e.firstDay(e.stated.values[published][:rankLoose])
	latest := e.calendar.latest
	if found != 0 {
		// A post may be scheduled, and an archive made from saved files has no true dates.
		found, latest = e.corrected(found, inURL), max(latest, dayOf(e.source.Captured.AddDate(1, 0, 0)))
	} else {
		found = e.unstatedDay(inURL)
	}
	if found > latest {
		return 0
	}
	return found
}

// localOffset matches a time that names a zone other than UTC.
var localOffset = regexp.MustCompile(`:\d\d(?:\.\d+)? ?[+-](?:0[1-9]|1\d)`)

// corrected checks a stated day against what readers see. Markup is often in UTC, and
// some systems state the day on which the site was last built.
func (e *Extractor) corrected(stated day, inURL urlDate) day {
	mayShift := !localOffset.MatchString(e.stated.best(published))
	if inURL.day == stated || inURL.day.isBeside(stated) && mayShift {
		return inURL.day
	}
	search := daySearch{body: e.visible(nearHeadline), calendar: &e.calendar, url: inURL, stated: stated}
	search.run()
	shown := search.best
	switch {
	case search.showsStated || search.score < likelyScore || search.isUpdate && shown > stated:
		return stated
	case shown.isBeside(stated) && !mayShift:
		return stated
	case shown < stated && search.isByline, shown.isBeside(stated), shown == stated.swapped():
		return shown
	}
	return stated
}

func (e *Extractor) firstDay(values []string) day {
	for _, value := range values {
		if found := e.calendar.parse(value); found != 0 {
			return found
		}
	}
	return 0
}

// A date in the text overrules loose markup from likelyScore on, and the URL from sureScore.
const likelyScore, sureScore = 11, 25

func (e *Extractor) unstatedDay(inURL urlDate) day {
	stated := e.stated.values[published]
	search := daySearch{calendar: &e.calendar, url: inURL}
	if e.mayBeWork() {
		search.body = e.visible(wholeText)
		search.run()
	}
	if !e.stated.isArticle && e.stated.best(kind) != "article" && search.isHeadOfList() {
		search.score = 0
	}
	loose := e.firstDay(stated[rankLoose:rankFallback])
	switch {
	case search.score >= sureScore:
		return search.best
	case inURL.day != 0:
		return inURL.day
	case search.score >= likelyScore && !search.isUpdate:
		return search.best
	case loose != 0 && loose != e.calendar.today:
		return loose
	case search.score > 0:
		return search.best
	case search.body == nil:
		return 0
	}
	return e.firstDay([]string{stated[rankFallback], scriptedDate(e.source.HTML)})
}

// scriptedDate returns what follows the key datePublished in a script that was not read:
// one that is beyond repair, or that writes JSON-LD. Several such keys are of a list.
func scriptedDate(html []byte) string {
	key := []byte("Published")
	value := ""
	for _, rest, found := bytes.Cut(html, key); found; _, rest, found = bytes.Cut(rest, key) {
		before := html[:len(html)-len(rest)-len(key)]
		m := dateAfterKey.FindSubmatch(clip(rest, 24))
		switch {
		case m == nil || !bytes.HasSuffix(before, []byte(`"date`)):
		case value == "":
			value = string(m[1])
		case value != string(m[1]):
			return ""
		}
	}
	return value
}

// urlDate is the day in a URL, or only its month as YYYYMM.
type urlDate struct{ day, month day }

var (
	dayInURL      = regexp.MustCompile(`[/_=.-]((?:19|20)\d\d)(?:[/_-](\d\d?|[a-z]{3,9})[/_-](\d\d?)(?:[/_.-]|$)|[/-]?(\d\d)[/-]?(\d\d)(?:[/_.-]|$))`)
	dayFirstInURL = regexp.MustCompile(`[/_-](\d\d)[.-](\d\d)[.-](20\d\d)(?:[/_.-]|$)`)
	dateAfterKey  = regexp.MustCompile(`^\\?" ?: ?\\?"(\d{4}-\d\d-\d\d)`)
	monthInURL    = regexp.MustCompile(`/((?:19|20)\d\d)/(\d\d)/`)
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
	if m := dayFirstInURL.FindStringSubmatch(url); m != nil && found.day == 0 && number(m[1]) > 12 {
		found.day = newDay(number(m[3]), number(m[2]), number(m[1]))
	}
	if m := monthInURL.FindStringSubmatch(url); m != nil {
		found.month = newDay(number(m[1]), number(m[2]), 1) / 100
	}
	return found
}

package commoncrawl

import (
	"strings"

	"github.com/warcmill/warcmill/internal/account"
)

// Kind is one of the sets of files that make up a crawl.
type Kind string

// The kinds of archive, which a FileSpec can name.
const (
	WARC      Kind = "warc"
	WAT       Kind = "wat"
	WET       Kind = "wet"
	RobotsTxt Kind = "robotstxt"
	Non200    Kind = "non200"
)

// The files of the two indexes, which only Client.Keys lists.
const (
	Index      Kind = "cc-index"
	IndexTable Kind = "cc-index-table"
)

// ParseKind also accepts the names that Common Crawl's own listings and
// directories have for Non200.
func ParseKind(text string) (Kind, error) {
	switch k := Kind(strings.ToLower(strings.TrimSpace(text))); k {
	case WARC, WAT, WET, RobotsTxt, Non200:
		return k, nil
	case "non200responses", "crawldiagnostics":
		return Non200, nil
	}
	return "", account.Usagef("{kind} %q: use warc, wat, wet, robotstxt or non200", text)
}

func (k Kind) listingKey(crawl string) string {
	if k == Non200 {
		k = "non200responses"
	}
	return "crawl-data/" + crawl + "/" + string(k) + ".paths.gz"
}

// typicalSize is the mean size of a file in CC-MAIN-2025-05.
var typicalSize = map[Kind]int64{WARC: 1089 << 20, WAT: 251 << 20, WET: 98 << 20, RobotsTxt: 1909 << 10, Non200: 36 << 20}

// layout takes apart a name that ends in segments/SEGMENT/DIRECTORY/FILE. For any
// other it returns empty strings.
func layout(name string) (segment string, kind Kind) {
	_, rest, _ := strings.Cut(name, "/segments/")
	segment, rest, _ = strings.Cut(rest, "/")
	directory, _, ok := strings.Cut(rest, "/")
	if !ok {
		return "", ""
	}
	kind, _ = ParseKind(directory)
	return segment, kind
}

// KindOf returns the kind that a key or URL in Common Crawl's layout has, or "".
func KindOf(name string) Kind {
	if strings.Contains(name, newsDirectory) {
		return WARC
	}
	_, kind := layout(name)
	return kind
}

package mirror

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Kind is the name of one of a crawl's listings.
type Kind string

// The listings that name archives.
const (
	WARC      Kind = "warc"
	WAT       Kind = "wat"
	WET       Kind = "wet"
	RobotsTxt Kind = "robotstxt"
	Non200    Kind = "non200responses"
)

// Segment returns the name of the segment at a position.
func Segment(position int) string {
	return fmt.Sprintf("%d.%d", 1736703361941+position*1000, position*37%100)
}

// Key returns the key of a file, by its segment's position and its number in that segment.
func Key(crawl string, kind Kind, segment, number int) string {
	dir, suffix := string(kind), ".warc.gz"
	switch kind {
	case WAT, WET:
		suffix = ".warc." + string(kind) + ".gz"
	case Non200:
		dir = "crawldiagnostics"
	}
	const stamp = "20060102150405"
	from := time.Date(2025, 1, 12, 3*segment, 0, 0, 0, time.UTC)
	name := fmt.Sprintf("CC-MAIN-%s-%s-%05d%s", from.Format(stamp), from.Add(3*time.Hour).Format(stamp), number, suffix)
	return fmt.Sprintf("crawl-data/%s/segments/%s/%s/%s", crawl, Segment(segment), dir, name)
}

// AddCrawl serves one kind of a crawl's files, a slice of them for each
// segment, with their listings and an entry in collinfo.json. It returns the
// files' keys. A nil file is listed but missing, until it is Put.
func (s *Server) AddCrawl(crawl string, kind Kind, segments ...[][]byte) []string {
	var keys, directories []string
	for position, files := range segments {
		directories = append(directories, fmt.Sprintf("crawl-data/%s/segments/%s/", crawl, Segment(position)))
		for number, data := range files {
			key := Key(crawl, kind, position, number)
			if keys = append(keys, key); data != nil {
				s.Put(key, data)
			}
		}
	}
	s.Put(fmt.Sprintf("crawl-data/%s/%s.paths.gz", crawl, kind), Listing(keys))
	s.Put(fmt.Sprintf("crawl-data/%s/segment.paths.gz", crawl), Listing(directories))
	s.announce(crawl)
	return keys
}

// AddNews serves a month of CC-NEWS with one file a day from the first, and
// returns their keys.
func (s *Server) AddNews(year int, month time.Month, files ...[]byte) []string {
	dir := fmt.Sprintf("crawl-data/CC-NEWS/%d/%02d/", year, month)
	var keys []string
	for i, data := range files {
		keys = append(keys, fmt.Sprintf("%sCC-NEWS-%d%02d%02d002957-%05d.warc.gz", dir, year, month, i+1, int(month)*100+i))
		s.Put(keys[i], data)
	}
	s.Put(dir+"warc.paths.gz", Listing(keys))
	return keys
}

// Listing returns keys as a *.paths.gz file.
func Listing(keys []string) []byte {
	var buf bytes.Buffer
	z := gzip.NewWriter(&buf)
	for _, key := range keys {
		fmt.Fprintln(z, key)
	}
	_ = z.Close() // writes to memory do not fail
	return buf.Bytes()
}

func (s *Server) announce(crawl string) {
	s.mu.Lock()
	s.crawls = slices.Compact(slices.Sorted(slices.Values(append(s.crawls, crawl))))
	var entries []map[string]string
	for _, id := range slices.Backward(s.crawls) {
		year, _, _ := strings.Cut(strings.TrimPrefix(id, "CC-MAIN-"), "-")
		entries = append(entries, map[string]string{
			"id": id, "name": year + " Index", "timegate": s.URL + "/" + id + "/", "cdx-api": s.URL + "/" + id + "-index",
			"from": year + "-01-12T00:00:00", "to": year + "-01-26T00:00:00",
		})
	}
	s.mu.Unlock()
	data, _ := json.Marshal(entries) // strings always marshal
	s.Put("collinfo.json", data)
}

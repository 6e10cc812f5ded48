package pagekey

import "github.com/warcmill/warcmill/internal/input/filter"

// CrawlOf returns the crawl that an archive's path names, as --where has it, or "".
func CrawlOf(path string) string { return filter.CrawlOf(path) }

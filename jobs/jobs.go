// Package jobs holds the built-in jobs. Each function takes the options that a
// command line starts from, and returns a job for mapreduce.Run.
//
// Each field of the options is a flag of "warcmill run", and its doc tag is that
// flag's help. A zero field is the command line's default too, but for
// GrepOptions.Context (40 there) and ExecOptions.Timeout (a minute).
package jobs

import (
	"time"

	"github.com/warcmill/warcmill/mapreduce"
)

// All returns every built-in job with its default options.
func All() []*mapreduce.Job {
	return []*mapreduce.Job{
		Anchors(AnchorsOptions{}),
		Contacts(ContactsOptions{}),
		Links(LinksOptions{}),
		Images(ImagesOptions{}),
		Text(TextOptions{}),
		Words(WordsOptions{}),
		Grep(GrepOptions{Context: 40}),
		Count(CountOptions{}),
		Select(SelectOptions{}),
		JSONLD(JSONLDOptions{}),
		Sitemaps(SitemapsOptions{}),
		Dedup(DedupOptions{}),
		Curate(CurateOptions{}),
		Hostgraph(HostgraphOptions{}),
		Fulltext(FulltextOptions{}),
		Exec(ExecOptions{Timeout: time.Minute}),
	}
}

package commoncrawl

import (
	"cmp"
	"context"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	catalog "github.com/warcmill/warcmill/internal/input/commoncrawl"
)

// Crawl is one of Common Crawl's crawls.
type Crawl struct {
	// ID is such as CC-MAIN-2025-05, and Name such as "January 2025 Index".
	ID, Name string
	// From and To are zero where the server does not give them.
	From, To time.Time
}

// Crawls returns all of them, the newest first.
func (c *Client) Crawls(ctx context.Context) ([]Crawl, error) {
	env, err := c.newEnv(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := env.Crawls.Crawls(ctx)
	if err != nil {
		return nil, err
	}
	crawls := make([]Crawl, len(listed))
	for i, crawl := range listed {
		crawls[i] = Crawl{ID: crawl.ID, Name: crawl.Name, From: crawl.From, To: crawl.To}
	}
	return crawls, nil
}

// Files chooses whole files of a crawl, or of CC-NEWS. Its fields hold what the flags of
// the same names take.
type Files struct {
	// Crawl is an ID such as CC-MAIN-2025-05, "latest", "last:3", a year, or several of
	// those between commas.
	Crawl string
	// News, in place of Crawl, is a period of CC-NEWS such as "2024-03" or "2024-03-01..2024-03-07".
	News string
	// Kind is warc, wat, wet, robotstxt or non200. The default is warc, and for a job the
	// smallest that serves it.
	Kind string
	// Segments are positions from 0 such as "0-9", or names, between commas.
	Segments string
	// Sample is a share such as "0.1%", spread over the segments. The same Seed takes the same files.
	Sample string
	Seed   uint64
	// MaxFiles keeps only the first so many.
	MaxFiles int
}

// Validate finds the wrong usage that shows without a request. Every call that takes f does so too.
func (f Files) Validate() error { return account.Usage(f.spec().Validate()) }

func (f Files) spec() catalog.FileSpec {
	return catalog.FileSpec{Crawl: f.Crawl, News: f.News, Kind: f.Kind, Segments: f.Segments, Sample: f.Sample, Seed: f.Seed, MaxFiles: f.MaxFiles}
}

func (f Files) apply(r *input.Request) { r.Files = f.spec() }

// Files returns the URLs or paths of the chosen files, in the order of Common Crawl's listings.
func (c *Client) Files(ctx context.Context, files Files) ([]string, error) {
	env, err := c.newEnv(ctx)
	if err != nil {
		return nil, err
	}
	list, err := env.Crawls.Resolve(ctx, files.spec())
	if err != nil {
		return nil, err
	}
	return list.Files, nil
}

// Downloaded counts what [Client.Download] has done.
type Downloaded struct {
	// Fetched and Kept count files. Those that are kept were there already.
	Fetched, Kept int
	// Bytes is what this call has transferred.
	Bytes int64
}

// Download mirrors the chosen files in dir, a directory or an s3:// URL, which can then
// be a Client's DataURL. If there are listings, which are *.paths.gz files or the URLs of
// archives, they name the files, and files only narrows them.
//
// A file gets its name once it is whole and checked. One that fails does not stop the
// others, and a repeated call does only what is left.
func (c *Client) Download(ctx context.Context, files Files, dir string, listings ...string) (Downloaded, error) {
	env, err := c.newEnv(ctx)
	if err != nil {
		return Downloaded{}, err
	}
	set, err := input.Request{Files: files.spec(), Paths: listings}.Resolve(ctx, env)
	if err != nil {
		return Downloaded{}, err
	}
	// The list of a crawl brings its listings along.
	list := cmp.Or(set.Crawl, &catalog.FileList{Files: input.Names(set.Files)})
	done, err := env.Crawls.Download(ctx, list, dir, catalog.DownloadOptions{Files: env.Connections, Observer: env.Observer})
	return Downloaded{Fetched: done.Fetched, Kept: done.Kept, Bytes: done.Bytes}, err
}

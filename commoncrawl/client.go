// Package commoncrawl lists Common Crawl's crawls and files, searches its URL index,
// and fetches single captures. It does the same for a mirror, and for archives and
// indexes of your own.
//
//	var cc commoncrawl.Client
//	for p, err := range cc.Pages(ctx, commoncrawl.Query{Patterns: []string{"*.example.com"}, Latest: true}) {
//		if err != nil {
//			return err
//		}
//		fmt.Println(p.URL())
//	}
//
// Requests are paced and retried as on the command line, and every record is checked
// against its row of the index. An iterator that ends without an error has given the
// whole answer.
//
// To read whole files, or very many captures on all cores, give a [Files] or a [Query]
// to package mapreduce.
package commoncrawl

import (
	"context"
	"errors"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
)

// ErrUsage is found by [errors.Is] in an error about what was asked for, such as a
// malformed pattern. Asking again cannot help. Its text names the field at fault.
var ErrUsage = errUsage

var errUsage = account.ErrUsage

// ErrIncomplete is found in the last error of a search that could not read all
// of the index. Any captures before it are right, and a later try may find more.
var ErrIncomplete = errors.New("the answer is incomplete")

// Client is the way to Common Crawl. Its zero value is ready for use, and is polite to
// Common Crawl's own servers.
//
// All its calls share one budget of requests, and so do the runs of package mapreduce that
// are given it. A program should therefore have one Client. It is safe for concurrent use,
// and must not be changed or copied after its first call.
type Client struct {
	// DataURL is where the files are: an http(s)://, hf:// or s3:// URL, such as
	// s3://commoncrawl, or the directory of a mirror. The default is $WARCMILL_DATA_URL,
	// or else https://data.commoncrawl.org.
	DataURL string
	// IndexURL is that of the index server, which also has the list of crawls. The default
	// is $WARCMILL_INDEX_URL, or else https://index.commoncrawl.org.
	IndexURL string
	// Rate is the most requests in a second. The default is polite to Common Crawl, and
	// no limit elsewhere.
	Rate float64
	// Connections is the most downloads at once from one host. The default is 10 for
	// Common Crawl over HTTPS.
	Connections int
	// TempDir takes what does not fit in memory. The default is os.TempDir.
	TempDir string
	// CacheDir keeps listings and parts of remote indexes from one program to the next. The default is
	// $WARCMILL_CACHE_DIR, or else warcmill in os.UserCacheDir. A test should give a directory of its own.
	CacheDir string
	// OnWarning, if set, is told of retries, of a fallback to another index, and the like.
	// It may be called from several goroutines at once.
	OnWarning func(error)

	budget //nolint:unused // Package input reaches it by a promoted method.
}

// budget keeps the embedded field unexported.
type budget = input.Budget //nolint:unused // It is embedded.

func init() {
	input.UseClient = func(o *input.Options, c input.Client) { c.(*Client).apply(o) }
	input.Choose = func(r *input.Request, choice input.Choice) { choice.(chooser).apply(r) }
}

// chooser is a Files, a Query, a Filter or a Capture.
type chooser interface{ apply(*input.Request) }

func (c *Client) apply(o *input.Options) {
	o.DataURL = c.DataURL
	o.IndexURL = c.IndexURL
	o.Rate = c.Rate
	o.Connections = c.Connections
	o.TmpDir = c.TempDir
	o.CacheDir = c.CacheDir
	o.Budget = input.BudgetOf(c)
	o.OnRetry = c.OnWarning
}

// newEnv returns the one for a single call.
func (c *Client) newEnv(ctx context.Context) (*input.Env, error) { return input.NewEnv(c.options(ctx)) }

func (c *Client) options(ctx context.Context) input.Options {
	options := input.OptionsFrom(ctx, &account.Callbacks{OnWarning: c.OnWarning})
	c.apply(&options)
	return options
}

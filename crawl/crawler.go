// Package crawl is warcmill's crawler, with hooks for your own code. It obeys robots.txt, keeps
// a delay for each host, stores every response in WARC files, and can be stopped and run again.
//
//	c := crawl.New("site", "me@example.com")
//	c.Visit = func(ctx context.Context, p *crawl.Page) error {
//		title, err := p.Title()
//		fmt.Printf("%s %q\n", p.URL(), title)
//		return err
//	}
//	status, err := c.Run(ctx, crawl.Seed{URL: "https://example.com/"})
//
// The directory is that of "warcmill crawl", so any job reads it, and the commands status,
// report and serve show it.
//
// # Hooks
//
// Hooks are called from many goroutines at once, but one at a time for the requests of one
// host. A slow hook holds up only that host.
//
// A page is stored only after its hooks have returned. If the program stops in between, the next
// Run fetches the page again. So a hook is called at least once for each page, and what it does
// should be safe to repeat.
//
// An error or a panic in Prepare, Visit or Choose fails that URL alone: it is not stored, its
// links are not followed, and OnWarning is told. [URLs] has the reason, and RetryFailed tries
// it again. To stop the whole crawl, cancel the context of Run.
//
// No hook can widen the scope, shorten a delay, or get past robots.txt or the refusal of
// private addresses.
package crawl

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	crawler "github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/scope"
	"github.com/warcmill/warcmill/internal/input"
)

// ErrUsage is found by [errors.Is] in an error about what was asked for, such as a bad seed or
// setting, or an Output that holds something else. It is the same value as mapreduce.ErrUsage.
var ErrUsage = errUsage

var errUsage = account.ErrUsage

// ErrEnded is returned by [Crawler.Add] once the crawl takes no more seeds.
var ErrEnded = errors.New("the crawl has ended")

// Crawler is one run of a crawl. Get it from [New], which sets the defaults given here. Change
// its fields before [Crawler.Run], and do not copy it.
//
// The settings stand for the flags of "warcmill crawl" with the same names. All may differ
// from those of an earlier run in the same directory.
type Crawler struct {
	// Output is the local directory for the WARC files, their index and the state.
	Output string
	// Contact is an email address or a URL at which site owners can reach you.
	Contact string

	// Prepare may add headers to the request for a URL, before each try. It is not
	// called for robots.txt.
	Prepare func(ctx context.Context, r *Request) error
	// Visit is given each response with a 2xx status, of any media type, but for robots.txt,
	// sitemaps and the pages that ask not to be stored.
	Visit func(ctx context.Context, p *Page) error
	// Choose returns those links of a page, feed or sitemap that are to be followed, and may rank them. It
	// comes after Visit. It is called again for a stored page if a shorter way to that is found, or if Depth,
	// Scope or the like is widened, but not because the hook itself has changed.
	//
	// It is given the links that Depth, Include, Exclude and nofollow allow. The Scope is judged
	// afterwards, and a URL is fetched only once however often it is chosen. Redirects and
	// requisites are followed without asking.
	Choose func(ctx context.Context, p *Page, links []*Link) ([]*Link, error)
	// Observe is told of every request once it has ended, also of those that have failed and of
	// those for robots.txt. A panic in it gives only a warning.
	Observe func(ctx context.Context, t Trace)
	// OnWarning is told of a hook that has failed, of a crawl that has stored no page, and the like.
	// Its calls come one at a time.
	OnWarning func(error)

	// SeedLists name files of more seeds: text, CSV or JSON lines, on disk or in S3. Each may also be a URL to crawl.
	SeedLists []string
	// ListColumn has the headings or positions to read in lists that are tables.
	ListColumn []string
	// SkipBadRows passes over the bad rows of lists, with a warning.
	SkipBadRows bool

	// Scope is "host" for the seeds' hosts with or without www., "domain" for their
	// registered domains, or "any". The default is "host".
	Scope string
	// Depth is the most links from a seed, so 0 fetches only the seeds. The default is 3.
	Depth int
	// Include and Exclude are regular expressions, which are searched in each link's URL.
	Include, Exclude []string
	// Prefer are regular expressions for the URL or text of the links to fetch first, in any letter case.
	Prefer []string
	// MaxSubdomains is the most hosts of a registered domain. The default is 100, and 0 is no limit.
	MaxSubdomains int
	// NoSitemaps follows none that robots.txt or a page names.
	NoSitemaps bool
	// Requisites also fetches the images, styles, scripts, fonts and media of each page, from any host.
	Requisites bool

	// MaxPages is the most pages over all runs, and MaxDomainPages the most of each
	// registered domain. What they leave stays queued. 0 is no limit.
	MaxPages, MaxDomainPages int64
	// TimeLimit is how long this run starts requests. 0 is no limit.
	TimeLimit time.Duration
	// Priority names a table of weights for hosts, domains and top-level domains. The heaviest go first.
	Priority string
	// Hosts is how many have a request under way at once. The default is 500.
	Hosts int
	// Timeout ends a request, and MaxSize cuts its body. The defaults are a minute and 32 MiB.
	Timeout time.Duration
	MaxSize int64

	// Agent is the name in the User-Agent, and to look for in robots.txt. The default is "warcmill".
	Agent string
	// Delay is the wait after a response before its host is asked again, unless
	// robots.txt asks for more. The default is a second.
	Delay time.Duration
	// MaxDelay gives up a host that asks for a longer wait. The default is five minutes.
	MaxDelay time.Duration
	// Backoff is the wait after a failure, and doubles with each next one. The default is two seconds.
	Backoff time.Duration
	// Retries is how many more times a URL is asked for if its failure may pass. The default is 2.
	Retries int
	// MaxFailures in a row give up a host. The default is 8.
	MaxFailures int
	// PerAddress keeps the Delay between all hosts of an IP address.
	PerAddress bool
	// Bandwidth is the most bytes received in a second. 0 is no limit.
	Bandwidth int64
	// KeepNoindex stores the pages that say noindex.
	KeepNoindex bool

	// Header holds lines for the hosts of the seeds that Run begins with: "Name: value",
	// "HOST=Name: value" or "@FILE".
	Header []string
	// Cookies names a file in Netscape's format to begin with. NoCookies keeps none that a site sets.
	Cookies   string
	NoCookies bool
	// Proxy is the URL of an HTTP or SOCKS5 proxy, or "none". The default is what the environment names.
	Proxy string
	// Insecure accepts any TLS certificate of a site.
	Insecure bool
	// DNS holds the addresses of servers to ask in place of the system's.
	DNS []string
	// Resolve holds HOST=ADDRESS pairs that take the place of DNS. HOST may be *.example.com or *.
	Resolve []string
	// AllowPrivate also crawls loopback and private addresses, as a test must.
	AllowPrivate bool

	// Refresh asks again for seeds, feeds and sitemaps that are so old, and for other pages
	// when they are due. Follow keeps running, and refreshes whatever becomes due.
	Refresh time.Duration
	Follow  bool
	// Previous is the Output of an earlier crawl. Pages that are unchanged since are stored as revisits.
	Previous string
	// RetryFailed queues again the URLs that have failed in earlier runs.
	RetryFailed bool

	// FileSize is where a new WARC file starts, and Level is that of gzip. The defaults are 1 GB and 2.
	FileSize int64
	Level    int
	// Upload is an s3:// URL that gets a copy of each finished file.
	Upload string
	// MissingFiles is "refetch" or "moved", to go on without WARC files that have left Output.
	MissingFiles string
	// Log names a file that gets a JSON line for each request.
	Log string
	// Metrics is a port of loopback, or HOST:PORT, on which to serve Prometheus metrics.
	Metrics string

	handle
	// self tells a Crawler from New from a literal or a copy.
	self   *Crawler
	inlet  crawler.Inlet
	hasRun atomic.Bool
}

// handle keeps the embedded field unexported.
type handle = crawler.Handle

// New returns a Crawler with the default settings, which begins a crawl in the directory
// output or goes on with the one that is there.
func New(output, contact string) *Crawler {
	d := crawler.Defaults()
	c := &Crawler{
		Output: output, Contact: contact,
		Scope: d.Scope.Scope, Depth: d.Scope.Depth, MaxSubdomains: d.Scope.MaxSubdomains,
		Hosts: d.Hosts, Timeout: d.Timeout, MaxSize: d.MaxSize, FileSize: d.FileSize, Level: d.Level,
		Agent: d.Agent, Delay: d.Delay, MaxDelay: d.MaxDelay, Backoff: d.Backoff, Retries: d.Retries, MaxFailures: d.MaxFailures,
	}
	c.self = c
	c.handle = crawler.NewHandle(c.config)
	return c
}

func (c *Crawler) config() crawler.Config {
	cfg := crawler.Defaults()
	cfg.Settings = crawler.Settings{
		Scope: scope.Spec{
			Scope: c.Scope, Depth: c.Depth, Include: c.Include, Exclude: c.Exclude, Prefer: c.Prefer,
			MaxSubdomains: c.MaxSubdomains, NoSitemaps: c.NoSitemaps, Requisites: c.Requisites, Edition: scope.Edition,
		},
		Agent: c.Agent, Contact: c.Contact,
		Delay: c.Delay, MaxDelay: c.MaxDelay, Backoff: c.Backoff, Retries: c.Retries, MaxFailures: c.MaxFailures,
		Hosts: c.Hosts, KeepNoindex: c.KeepNoindex, Bandwidth: c.Bandwidth,
		MaxPages: c.MaxPages, MaxDomainPages: c.MaxDomainPages, TimeLimit: c.TimeLimit, Timeout: c.Timeout, MaxSize: c.MaxSize,
		AllowPrivate: c.AllowPrivate, Resolve: c.Resolve, DNS: c.DNS,
		Headers: c.Header, NoCookies: c.NoCookies, Insecure: c.Insecure, Proxy: c.Proxy,
		FileSize: c.FileSize, Level: c.Level, RetryFailed: c.RetryFailed,
	}
	cfg.Dir = c.Output
	cfg.Refresh = c.Refresh
	cfg.Follow = c.Follow
	cfg.PerAddress = c.PerAddress
	cfg.Priority = c.Priority
	cfg.Cookies = c.Cookies
	cfg.Previous = c.Previous
	cfg.MissingFiles = c.MissingFiles
	cfg.Upload = c.Upload
	cfg.Metrics = c.Metrics
	cfg.Log = c.Log
	cfg.Hooks = c.hooks()
	return cfg
}

// Seed is a URL to begin with. Its host is in scope, and no rule but robots.txt applies to it.
type Seed struct {
	// URL may lack its scheme, and is then tried with both.
	URL string
	// Data is your own, such as the ID of a company, and may have 4 KiB. It is stored, and
	// every URL that the seed leads to has it. One that several seeds lead to has that of the
	// shortest way known when it is fetched. Of two seeds with one URL the first counts, with a warning.
	Data string
}

func given(seeds []Seed) (all []crawler.GivenSeed) {
	for _, seed := range seeds {
		all = append(all, crawler.GivenSeed{URL: seed.URL, Data: seed.Data})
	}
	return all
}

// Run crawls until nothing is queued, a limit is reached or ctx ends. It can be called once.
// To go on afterwards, run a new Crawler with the same Output. It needs no seeds, and fetches
// no page again that is stored.
//
// Failed URLs are normal on the web, so they are no error unless all have failed. After ctx
// has ended, the error is its cause, and the Status says what was kept.
func (c *Crawler) Run(ctx context.Context, seeds ...Seed) (Status, error) {
	switch {
	case c.self != c:
		return Status{}, account.Usagef("a Crawler comes from New, which sets its defaults, and must not be copied")
	case c.hasRun.Swap(true):
		return Status{}, account.Usagef("a Crawler runs once; to go on, make another with the same Output")
	}
	defer c.inlet.Close()
	options := input.OptionsFrom(ctx, &account.Callbacks{OnWarning: c.OnWarning})
	options.Lists.Columns = c.ListColumn
	options.Lists.SkipBadRows = c.SkipBadRows
	env, err := input.NewEnv(options)
	if err != nil {
		return Status{}, err
	}
	cfg := c.config()
	cfg.Inlet = &c.inlet
	status, err := crawler.FromSeeds(ctx, env, cfg, c.SeedLists, given(seeds)...)
	status.Running = false
	return statusOf(&status), err
}

// Add queues more seeds, from a hook or from any goroutine, before or during Run. They are
// stored within a second, and no later than the page whose hook has added them. A seed that the
// crawl knows already is not fetched again.
//
// A crawl that has nothing to do ends, and Add then returns [ErrEnded]. Outside a hook, call
// [Crawler.KeepOpen] first. If any of seeds is wrong, none is added.
func (c *Crawler) Add(seeds ...Seed) error {
	checked, err := new(crawler.Config).SeedsOf(given(seeds))
	if err != nil {
		return err
	}
	if !c.inlet.Add(checked...) {
		return ErrEnded
	}
	return nil
}

// KeepOpen makes Run wait for more seeds when it has nothing to do, until release is called. Call
// it before Run, which then needs no seeds of its own. The limits and the context still end the run.
//
//	release := c.KeepOpen()
//	go func() {
//		defer release()
//		for url := range queue {
//			if err := c.Add(crawl.Seed{URL: url}); err != nil {
//				log.Print(err)
//			}
//		}
//	}()
//	status, err := c.Run(ctx)
func (c *Crawler) KeepOpen() (release func()) { return c.inlet.Hold() }

package cmd

import (
	"time"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/crawl"
	crawler "github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/sharded"
)

// crawlerFlags are those that crawl and fill share.
type crawlerFlags struct {
	*crawl.Crawler
	common runFlags
	rounds sharded.Request
}

func newCrawlerFlags() *crawlerFlags { return &crawlerFlags{Crawler: crawl.New("", "")} }

func (f *crawlerFlags) registerOutput(flags *pflag.FlagSet) {
	flags.StringVarP(&f.Output, "output", "o", "", "the local `DIR` for WARC files, index and state")
	flags.StringVar(&f.Upload, "upload", "", "copy each finished file to this s3:// `URL`")
	flags.Var((*byteSize)(&f.FileSize), "file-size", "start a new WARC file at this `SIZE`")
	flags.IntVar(&f.Level, "level", f.Level, "compress at gzip level `N`, from 1 to 9")
	flags.BoolVar(&f.RetryFailed, "retry-failed", false, "queue again the URLs that failed in earlier runs")
	flags.StringVar(&f.MissingFiles, "missing-files", "", "go on without WARC files that have left DIR; `ACTION` is refetch, or moved if that was on purpose")
	flags.StringVar(&f.Metrics, "metrics", "", "serve Prometheus metrics on this `PORT` of loopback, or on HOST:PORT")
	flags.StringVar(&f.Log, "log", "", "append a JSON line for each request, with its times, to this `FILE`")
	f.common.quietly(quietHelp)(flags)
}

func (f *crawlerFlags) registerPoliteness(flags *pflag.FlagSet) {
	flags.StringVar(&f.Contact, "contact", "", "your email `ADDRESS` or URL, for the User-Agent (required)")
	flags.StringVar(&f.Agent, "agent", f.Agent, "the `NAME` in the User-Agent, and to look for in robots.txt")
	flags.DurationVar(&f.Delay, "delay", f.Delay, "wait this `TIME` after a response before asking its host again")
	flags.DurationVar(&f.MaxDelay, "max-delay", f.MaxDelay, "give up a host that asks for a longer `TIME` between requests")
	flags.DurationVar(&f.Backoff, "backoff", f.Backoff, "wait this `TIME` after a failure, and twice as long after each next one")
	flags.IntVar(&f.Retries, "retries", f.Retries, "ask up to `N` more times for a URL whose failure may pass")
	flags.IntVar(&f.MaxFailures, "max-failures", f.MaxFailures, "give up a host after `N` failures in a row")
	flags.BoolVar(&f.PerAddress, "per-address", false, "keep the delay between all hosts of an IP address")
	flags.Var((*byteSize)(&f.Bandwidth), "bandwidth", "receive at most this `SIZE` in a second, over all hosts")
	flags.BoolVar(&f.KeepNoindex, "keep-noindex", false, "store pages that say noindex")
}

func (f *crawlerFlags) registerLimits(flags *pflag.FlagSet) {
	flags.Int64Var(&f.MaxPages, "max-pages", 0, "stop at `N` pages, counted over all runs")
	flags.Int64Var(&f.MaxDomainPages, "max-domain-pages", 0, "fetch at most `N` pages of each registered domain")
	flags.DurationVar(&f.TimeLimit, "time-limit", 0, "start no request after this `TIME`, such as 2h")
	flags.StringVar(&f.Priority, "priority", "", "prefer hosts by the weights of hosts, domains and TLDs in this `FILE`")
	refuseRepeats(flags, "priority")
	flags.IntVar(&f.Hosts, "hosts", f.Hosts, "have requests to `N` hosts under way at once")
	flags.DurationVar(&f.Timeout, "timeout", f.Timeout, "end a request after this `TIME`")
	flags.Var((*byteSize)(&f.MaxSize), "max-size", "truncate a body at this `SIZE`")
}

func (f *crawlerFlags) registerRequests(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.Header, "header", nil, "send this `HEADER` to the seeds' hosts: 'Name: value', 'HOST=Name: value' or @FILE")
	flags.StringVar(&f.Cookies, "cookies", "", "begin with the cookies of this `FILE`, in Netscape's format")
	refuseRepeats(flags, "cookies")
	flags.BoolVar(&f.NoCookies, "no-cookies", false, "keep no cookie that a site sets")
	flags.StringVar(&f.Proxy, "proxy", "", "crawl through the HTTP or SOCKS5 proxy at this `URL`; none ignores the proxy variables")
	flags.BoolVar(&f.Insecure, "insecure", false, "accept any TLS certificate of a site")
	flags.StringSliceVar(&f.DNS, "dns", nil, "ask the DNS server at this `ADDRESS`, or another that is given, and not the system's")
	flags.BoolVar(&f.AllowPrivate, "allow-private", false, "also crawl loopback and private addresses; link-local ones never are")
	flags.StringArrayVar(&f.Resolve, "resolve", nil, "take `HOST=ADDRESS` in place of DNS; HOST may be *.example.com or *")
}

func (f *crawlerFlags) registerScope(flags *pflag.FlagSet) {
	flags.IntVar(&f.Depth, "depth", f.Depth, "follow links up to `N` steps from a seed; 0 fetches only the seeds")
	flags.StringVar(&f.Scope, "scope", f.Scope, "stay within this `SCOPE` of the seeds: host, domain or any")
	flags.StringArrayVar(&f.Include, "include", nil, "follow only URLs that match this `REGEXP`, or another that is given")
	flags.StringArrayVar(&f.Exclude, "exclude", nil, "follow no URL that matches this `REGEXP`")
	flags.IntVar(&f.MaxSubdomains, "max-subdomains", f.MaxSubdomains, "follow links to `N` hosts of a registered domain; 0 is no limit")
	flags.BoolVar(&f.NoSitemaps, "no-sitemaps", false, "follow no sitemap that robots.txt or a page names")
	flags.BoolVar(&f.Requisites, "requisites", false, "also fetch the images, styles, scripts, fonts and media of each page, from any host")
	flags.StringArrayVar(&f.Prefer, "prefer", nil, "fetch first the links whose URL or text matches this `REGEXP`, in any letter case")
}

func (f *crawlerFlags) registerRecrawl(flags *pflag.FlagSet) {
	flags.Var((*age)(&f.Refresh), "refresh", "ask again for seeds, feeds and sitemaps after this `AGE`, such as 15m or 7d, and for other pages when they are due")
	flags.BoolVar(&f.Follow, "follow", false, "keep running, and refresh whatever becomes due")
	flags.StringVar(&f.Previous, "previous", "", "write revisit records for pages that are unchanged since the crawl in `DIR`")
	refuseRepeats(flags, "previous")
}

// age is a flag such as 7d.
type age time.Duration

func (*age) Type() string { return "age" }

func (a *age) String() string {
	if *a == 0 {
		return ""
	}
	return time.Duration(*a).String()
}

func (a *age) Set(text string) error {
	value, err := crawler.ParseAge(text)
	*a = age(value)
	return err
}

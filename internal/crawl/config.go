package crawl

import (
	"context"
	"fmt"
	"net/mail"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/scope"
	"github.com/warcmill/warcmill/internal/crawl/session"
	"github.com/warcmill/warcmill/internal/crawl/wire"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/store/polite"
	"github.com/warcmill/warcmill/warc"
)

// Config describes a crawl. Start from Defaults. Most fields hold the flags of
// the same names.
type Config struct {
	Dir string
	crawldir.FixedOptions
	Settings
	rules *scope.Rules // the Scope, once prepared

	// Refresh is the shortest time between two requests for a URL, or 0 for only one.
	Refresh time.Duration
	Follow  bool
	clock   clock

	Version    string
	PerAddress bool

	// Priority names a file, which Prepare reads into Weights.
	Priority string
	Weights  scope.Weights

	Lookup wire.Lookup
	// Cookies names a file.
	Cookies string
	session *session.Session
	proxy   *wire.Proxy

	// Previous is the directory of an earlier crawl.
	Previous string
	// MissingFiles is crawldir.Moved, crawldir.Refetch or "".
	MissingFiles string
	// Upload is a place for copies of the finished files.
	Upload string
	// Metrics is an address to listen on.
	Metrics string
	// Log names a file.
	Log string

	Hooks Hooks
	// Inlet may be nil.
	Inlet *Inlet
	// Partition is nil unless the crawl is one of several that share the hosts.
	Partition *Partition
}

// Settings are the part of a Config that a plan for many machines stores.
type Settings struct {
	Scope scope.Spec `json:"scope"`

	Agent   string `json:"agent"`
	Contact string `json:"contact"`

	Delay       time.Duration `json:"delay"`
	MaxDelay    time.Duration `json:"max_delay"`
	Backoff     time.Duration `json:"backoff"`
	Retries     int           `json:"retries"`
	MaxFailures int           `json:"max_failures"`
	// Hosts is how many hosts have a request under way at once.
	Hosts       int  `json:"hosts"`
	KeepNoindex bool `json:"keep_noindex,omitempty"`
	// Bandwidth is in bytes a second.
	Bandwidth int64 `json:"bandwidth,omitempty"`

	// A budget of 0 is no limit.
	MaxPages       int64         `json:"max_pages,omitempty"`
	MaxDomainPages int64         `json:"max_domain_pages,omitempty"`
	TimeLimit      time.Duration `json:"time_limit,omitempty"`

	Timeout      time.Duration `json:"timeout"`
	MaxSize      int64         `json:"max_size"`
	AllowPrivate bool          `json:"allow_private,omitempty"`
	// Resolve holds HOST=ADDRESS pairs, which go before Lookup.
	Resolve []string `json:"resolve,omitempty"`
	// DNS holds servers, which replace Lookup.
	DNS []string `json:"dns,omitempty"`

	Headers   []string `json:"headers,omitempty"`
	NoCookies bool     `json:"no_cookies,omitempty"`
	Insecure  bool     `json:"insecure,omitempty"`
	Proxy     string   `json:"proxy,omitempty"`

	FileSize    int64 `json:"file_size"`
	Level       int   `json:"level"`
	RetryFailed bool  `json:"retry_failed,omitempty"`
}

// Defaults lacks only Dir and Contact.
func Defaults() Config {
	return Config{
		FixedOptions: crawldir.FixedOptions{Command: "crawl"}, clock: systemClock{}, Version: polite.BuildVersion(), Lookup: wire.SystemLookup,
		Settings: Settings{
			Scope: scope.Spec{Scope: scope.Host, Depth: 3, MaxSubdomains: 100, Edition: scope.Edition}, Agent: "warcmill",
			Delay: time.Second, MaxDelay: 5 * time.Minute, Backoff: 2 * time.Second, Retries: 2, MaxFailures: 8, Hosts: 500,
			Timeout: time.Minute, MaxSize: 32 << 20, FileSize: 1e9, Level: 2,
		},
	}
}

// Handle is embedded in the public type of a crawler. It adds nothing to that
// type's API, yet lets [ConfigOf] reach its settings.
type Handle struct{ config func() Config }

// NewHandle takes a function that reads the public type's fields.
func NewHandle(config func() Config) Handle { return Handle{config} }

func (h Handle) unwrap() Handle { return h }

// ConfigOf returns what the fields of a *crawl.Crawler say now.
func ConfigOf(public interface{ unwrap() Handle }) Config { return public.unwrap().config() }

// Prepare checks the Config and reads the files that it names. Its errors are wrong usage.
func (c *Config) Prepare(ctx context.Context, env *input.Env) error {
	if err := c.validate(); err != nil {
		return account.Usage(err)
	}
	if err := c.prepareNetwork(); err != nil {
		return err
	}
	if err := c.prepareSession(ctx, env); err != nil {
		return err
	}
	return c.readWeights(ctx, env)
}

func (c *Config) prepareNetwork() (err error) {
	if len(c.DNS) > 0 {
		c.Lookup, err = wire.DNSLookup(c.DNS)
		if err != nil {
			return account.Usagef("{dns}: %w", err)
		}
	}
	c.Lookup, err = wire.Override(c.Resolve, c.Lookup)
	if err != nil {
		return account.Usagef("{resolve}: %w", err)
	}
	c.proxy, err = wire.NewProxy(c.Proxy, os.Getenv)
	return account.Usage(err)
}

func (c *Config) prepareSession(ctx context.Context, env *input.Env) (err error) {
	options := session.Options{Headers: c.Headers, NoCookies: c.NoCookies}
	if c.Cookies != "" {
		file, err := env.Store.Open(ctx, c.Cookies, 0, -1)
		if err != nil {
			return input.ListError(account.Errorf("{cookies}: %w", err))
		}
		defer file.Close()
		options.CookieFile, options.CookieFileName = file, account.Describe(c.Cookies)
	}
	c.session, err = session.New(options)
	return err
}

func (c *Config) readWeights(ctx context.Context, env *input.Env) error {
	if c.Priority == "" {
		return nil
	}
	list, err := env.OpenList(ctx, input.File{Name: c.Priority})
	if err == nil {
		defer list.Close()
		c.Weights, err = scope.ReadWeights(account.Describe(c.Priority), list, env.Lists)
	}
	if err != nil {
		return input.ListError(account.Errorf("{priority}: %w", err))
	}
	return nil
}

func (c *Config) validate() (err error) {
	switch {
	case c.Dir == "" || c.Dir == "-":
		return account.Errorf("name a directory with {output}")
	case !store.IsLocal(c.Dir):
		return account.Errorf("{output} must be a local directory; {upload} copies its files to S3")
	case c.Previous != "" && filepath.Clean(c.Previous) == filepath.Clean(c.Dir):
		return account.Errorf("a recrawl needs a new directory; {output} cannot be {previous}")
	case store.IsHTTP(c.Upload):
		return account.Errorf("{upload} takes an s3:// URL or a directory")
	case c.MissingFiles != "" && c.MissingFiles != crawldir.Moved && c.MissingFiles != crawldir.Refetch:
		return account.Errorf("{missing-files} is refetch or moved, not %q", c.MissingFiles)
	case c.Contact == "":
		return account.Errorf("{contact} is required: an email address or URL at which site owners can reach you")
	case !isContact(c.Contact):
		return account.Errorf("{contact} must be an email address or an http(s) URL, in ASCII, not %q", c.Contact)
	case !robots.IsToken(c.Agent):
		return account.Errorf("{agent} may hold only letters, digits, - and _, not %q", c.Agent)
	case min(c.Delay, c.Backoff, c.TimeLimit) < 0 || min(c.MaxPages, c.MaxDomainPages, int64(c.Retries)) < 0:
		return account.Errorf("{delay}, {backoff}, {retries}, {time-limit} and page budgets cannot be negative")
	case min(c.Timeout, c.MaxDelay) <= 0 || min(c.Hosts, c.MaxFailures) <= 0:
		return account.Errorf("{timeout}, {max-delay}, {hosts} and {max-failures} must be positive")
	case c.Hosts > maxHosts:
		return account.Errorf("{hosts} is at most %d", maxHosts)
	case c.Follow && c.Refresh == 0:
		return account.Errorf("{follow} needs {refresh}, which says how often to ask again")
	case c.Refresh < 0 || c.Bandwidth < 0:
		return account.Errorf("{refresh} and {bandwidth} cannot be negative")
	case c.MaxSize <= 0 || c.FileSize <= 0:
		return account.Errorf("{max-size} and {file-size} must be positive")
	case c.Log == "-" || c.Log != "" && !store.IsLocal(c.Log):
		return account.Errorf("{log} must be a local file")
	case c.Level < 1 || c.Level > 9:
		return account.Errorf("{level} must be from 1 to 9")
	}
	c.rules, err = c.Scope.Compile()
	return err
}

// HasSecrets reports whether a prepared Config, or a seed that it has read, holds any.
func (c *Config) HasSecrets() bool { return c.session.HasSecrets() || strings.Contains(c.Proxy, "@") }

const maxHosts = 10_000

func isContact(contact string) bool {
	if strings.ContainsFunc(contact, func(r rune) bool { return r <= ' ' || r > '~' || r == '(' || r == ')' }) {
		return false
	}
	_, err := mail.ParseAddress(strings.TrimPrefix(contact, "mailto:"))
	return err == nil || weburl.Canonical(weburl.Normalize(contact)) != ""
}

func (c *Config) userAgent() string {
	return fmt.Sprintf("%s/%s (+%s)", c.Agent, strings.Trim(c.Version, "v()"), c.Contact)
}

func (c *Config) warcinfo() *warc.Header {
	info := new(warc.Header)
	info.Add("software", "warcmill/"+c.Version)
	info.Add("format", "WARC File Format 1.1")
	info.Add("operator", c.Contact)
	info.Add("robots", "obey")
	info.Add("http-header-user-agent", c.userAgent())
	return info
}

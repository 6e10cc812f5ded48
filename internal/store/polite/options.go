// Package polite makes requests that survive a bad network without burdening
// the server: one request budget, patient retries and stall detection. It does
// not depend on the AWS SDK.
package polite

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"
)

// Options tune a Client. The zero value is ready for use.
type Options struct {
	// Rate is the requests per second for all hosts together. Zero is polite to
	// Common Crawl and unlimited elsewhere; a negative rate is unlimited. Common
	// Crawl's index server never gets more than one a second.
	Rate float64
	// Connections caps the downloads in flight from one host, and separately the
	// other requests. Zero means 10 for Common Crawl over HTTPS and 64 elsewhere.
	Connections int
	// UserAgent replaces the default, which names this program and its version.
	UserAgent string
	// Patience is how long a request is retried without progress. Zero means
	// $WARCMILL_PATIENCE, else 20 minutes for Common Crawl and 2 elsewhere.
	Patience time.Duration
	// Stall is how long a server may stay silent before it is asked again. Zero
	// means $WARCMILL_STALL, else a minute.
	Stall time.Duration
	// Backoff is the first wait before a retry; later ones double, to 60 times
	// as long. Zero means $WARCMILL_BACKOFF, else 250 ms. For Common Crawl it is
	// at least a second.
	Backoff time.Duration
	// Warn receives one-line notices about retries, from any goroutine.
	Warn func(message string)
}

// withEnvironment fills in what is the same for every host.
func (o Options) withEnvironment() (Options, error) {
	err := cmp.Or(
		durationFromEnv(&o.Patience, "WARCMILL_PATIENCE"),
		durationFromEnv(&o.Stall, "WARCMILL_STALL"),
		durationFromEnv(&o.Backoff, "WARCMILL_BACKOFF"))
	if strings.ContainsFunc(o.UserAgent, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		err = errors.New("the User-Agent contains a control character")
	}
	o.Stall = cmp.Or(o.Stall, time.Minute)
	o.Backoff = cmp.Or(o.Backoff, 250*time.Millisecond)
	o.UserAgent = cmp.Or(o.UserAgent, defaultUserAgent())
	o.Connections = max(o.Connections, 0)
	return o, err
}

func durationFromEnv(d *time.Duration, variable string) error {
	if *d > 0 {
		return nil
	}
	*d = 0
	text := os.Getenv(variable)
	if text == "" {
		return nil
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%s=%q is not a duration such as 500ms or 2m", variable, text)
	}
	*d = parsed
	return nil
}

func defaultUserAgent() string {
	const module = "github.com/warcmill/warcmill"
	version := "dev"
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&build.Main}, build.Deps...) {
			if m.Path == module && strings.HasPrefix(m.Version, "v") {
				version = m.Version[1:]
			}
		}
	}
	return "warcmill/" + version + " (+https://" + module + ")"
}

// manners are the limits for one host.
type manners struct {
	// rate applies on top of the budget for the process; zero is unlimited.
	rate        float64
	connections int
	patience    time.Duration
	backoff     time.Duration
	// lendAfter is how long a download may lie unread before it stops counting
	// against connections, so that holding many open cannot deadlock.
	lendAfter   time.Duration
	commonCrawl bool
}

// mannersFor takes a host name without its port, or "s3://bucket".
func (o Options) mannersFor(host string) manners {
	m := manners{
		connections: cmp.Or(o.Connections, 64),
		patience:    cmp.Or(o.Patience, 2*time.Minute),
		backoff:     o.Backoff,
		lendAfter:   time.Second,
	}
	switch strings.TrimSuffix(host, ".") {
	case "data.commoncrawl.org", "ds5q9oxwqwsfj.cloudfront.net":
		m.connections, m.lendAfter = cmp.Or(o.Connections, 10), 10*time.Second
		if o.Rate == 0 {
			m.rate = 10
		}
	case "s3://commoncrawl":
		if o.Rate == 0 {
			m.rate = 100
		}
	case "index.commoncrawl.org":
		m.connections, m.rate = 1, 1
	default:
		return m
	}
	m.commonCrawl = true
	m.patience = cmp.Or(o.Patience, 20*time.Minute)
	m.backoff = max(o.Backoff, time.Second)
	return m
}

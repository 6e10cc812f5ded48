// Package polite makes requests that survive a bad network without burdening
// the server: one request budget, patient retries and stall detection. It does
// not depend on the AWS SDK.
package polite

import "time"

// Options tune a Client. The zero value is ready for use.
type Options struct {
	// Rate is the requests per second for all hosts together. Zero is polite to
	// Common Crawl and unlimited elsewhere; a negative rate is unlimited everywhere.
	Rate float64
	// Connections caps the requests in flight to one host. Zero means 10 for
	// Common Crawl over HTTPS and 64 elsewhere.
	Connections int
	// UserAgent replaces the default, which names this program and its version.
	UserAgent string
	// Patience is how long a request is retried without progress. Zero means
	// $WARCMILL_PATIENCE, else 20 minutes for Common Crawl and 2 elsewhere.
	Patience time.Duration
	// Stall is how long a server may stay silent before it is asked again. Zero
	// means $WARCMILL_STALL, else a minute.
	Stall time.Duration
	// Warn receives one-line notices about retries, from any goroutine.
	Warn func(message string)
}

package commoncrawl

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/store"
)

const (
	// remoteProbes and localProbes are how many files of one kind are measured.
	remoteProbes, localProbes = 5, 10_000
	probeTime                 = 10 * time.Second
)

// Estimate is the size of some files.
type Estimate struct {
	Bytes int64
	// Measured is how many files were asked for their size. If that is all of
	// them, Bytes is exact.
	Measured int
	// Unknown is how many files Bytes leaves out, because nothing suggests their size.
	Unknown int
}

// Estimate measures a few files of each kind and scales up. For a kind of which
// none can be measured it takes the mean of a recent crawl. It never fails, and
// gives the server ten seconds.
func (c *Client) Estimate(ctx context.Context, files []string) Estimate {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	type class struct {
		kind  Kind
		local bool
	}
	classes := map[class][]string{}
	for _, file := range files {
		key := class{KindOf(filepath.ToSlash(file)), store.IsLocal(file)}
		classes[key] = append(classes[key], file)
	}
	var e Estimate
	for key, files := range classes {
		probes := remoteProbes
		if key.local {
			probes = localProbes
		}
		sum, measured := c.measure(ctx, files, min(probes, len(files)))
		e.Measured += measured
		switch rest := len(files) - measured; {
		case measured > 0:
			e.Bytes += sum + int64(float64(sum)/float64(measured)*float64(rest))
		case typicalSize[key.kind] > 0:
			e.Bytes += typicalSize[key.kind] * int64(rest)
		default:
			e.Unknown += rest
		}
	}
	return e
}

// measure adds up the sizes of n evenly spaced files, or of those that answer.
func (c *Client) measure(ctx context.Context, files []string, n int) (sum int64, measured int) {
	var mu sync.Mutex
	var failed error
	// Each runs without the deadline, so that a late file fails under its own name.
	_ = ordered.Each(context.WithoutCancel(ctx), remoteProbes, n, func(_ context.Context, _, i int) error {
		info, err := c.Store.Stat(ctx, files[int64(2*i+1)*int64(len(files))/int64(2*n)])
		mu.Lock()
		defer mu.Unlock()
		if err == nil && info.Size >= 0 {
			sum += info.Size
			measured++
		}
		if failed == nil {
			failed = err
		}
		return nil // a failure does not stop the others
	})
	if failed != nil {
		c.warn(fmt.Errorf("the estimate lacks a size: %w", failed))
	}
	return sum, measured
}

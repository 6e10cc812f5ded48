package fleet

import (
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/run/rundir"
)

// These are rounded from docs/reference/performance.md. The first two count stored bytes.
const (
	anchorsBytesPerSecond = 140e6
	curateBytesPerSecond  = 29e6
	pagesPerSecond        = 1000
	storedBytesPerPage    = 30e3
)

func coreHours(seconds float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(seconds/3600, 'g', 2, 64), 64)
	return humanize.Commaf(rounded)
}

// DescribeCPU gives a range, since a plan does not know how fast its job is.
func DescribeCPU(bytes int64) string {
	return fmt.Sprintf("from %s core hours for a job as light as anchors to %s for one as heavy as curate",
		coreHours(float64(bytes)/anchorsBytesPerSecond), coreHours(float64(bytes)/curateBytesPerSecond))
}

// StoreRequests is about the most that a run makes to its own directory, beside the parts of large uploads.
func StoreRequests(plan *rundir.Plan) (reads, writes int64) {
	const perTask = 4
	for stage, tasks := range plan.Tasks {
		writes += perTask * int64(tasks)
		reads += perTask * int64(tasks)
		if stage > 0 {
			reads += int64(tasks) * int64(plan.Tasks[stage-1])
		}
	}
	return reads, writes
}

// DescribePages says what so many pages cost a crawl.
func DescribePages(pages int64) string {
	return fmt.Sprintf("about %s of WARC files, %s core hours and %s to sites",
		account.Bytes(int64(min(float64(pages)*storedBytesPerPage, 1<<62))), coreHours(float64(pages)/pagesPerSecond), account.Count(pages, "request"))
}

// StoreRequests is about the most that all partitions make in a round, if each has work all the time.
func (c *Crawl) StoreRequests(lease, checkpoint time.Duration) (reads, writes int64) {
	const perCheckpoint, renewalsPerLease = 8, 5
	partitions, checkpoints := int64(c.Partitions), int64(c.RoundTime/checkpoint)+1
	reads = partitions * (partitions*(checkpoints+2) + checkpoints)
	writes = partitions * (perCheckpoint*checkpoints + renewalsPerLease*int64(c.RoundTime/lease))
	return reads, writes
}

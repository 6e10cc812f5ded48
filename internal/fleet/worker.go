package fleet

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/commoncrawl"
	"github.com/warcmill/warcmill/internal/rundir"
)

// MaxShards is far more than any plan has tasks.
const MaxShards = 1_000_000

const batchIndex = "AWS_BATCH_JOB_ARRAY_INDEX"

var indexVariables = []string{batchIndex, "JOB_COMPLETION_INDEX", "SLURM_ARRAY_TASK_ID"}

// FindShard returns the shard that --shard spells, or else the one of count that
// a scheduler's environment names. With neither, it is the only one.
func FindShard(spelled string, count int, getenv func(string) string) (rundir.Shard, error) {
	if spelled != "" {
		if count != 0 {
			return rundir.Shard{}, errors.New("give either --shard or --shards, not both")
		}
		return parseShard("--shard "+spelled, spelled)
	}
	var source, index string
	for _, name := range indexVariables {
		if value := getenv(name); value != "" && source != "" && value != index {
			return rundir.Shard{}, fmt.Errorf("%s and %s name different shards; give --shard I/N", source, name)
		} else if value != "" {
			source, index = name, value
		}
	}
	// Slurm has a count too, but after "sbatch --array=3,17" that is 2.
	if count == 0 && source == batchIndex {
		count, _ = strconv.Atoi(getenv("AWS_BATCH_JOB_ARRAY_SIZE"))
	}
	switch {
	case source == "" && (count == 0 || count == 1):
		return rundir.Shard{Count: 1}, nil
	case source == "":
		return rundir.Shard{}, fmt.Errorf("--shards needs an index in one of %s; elsewhere give --shard I/N", strings.Join(indexVariables, ", "))
	case count == 0:
		return rundir.Shard{}, fmt.Errorf("%s is set; give the size of the whole array with --shards N", source)
	}
	return parseShard(fmt.Sprintf("%s=%s with %d shards", source, index, count), fmt.Sprint(index, "/", count))
}

func parseShard(source, text string) (rundir.Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > MaxShards {
		return rundir.Shard{}, fmt.Errorf("%s: a shard is I/N, with I from 0 to N-1 and N at most %d", source, MaxShards)
	}
	return rundir.Shard{Index: index, Count: count}, nil
}

// DefaultStagger is the time over which so many shards spread their starts.
func DefaultStagger(shards int) time.Duration {
	return min(time.Duration(shards)*20*time.Millisecond, 10*time.Second)
}

// Delay is how long a shard waits, so that all start evenly within stagger.
func Delay(shard rundir.Shard, stagger time.Duration) time.Duration {
	return stagger / time.Duration(shard.Count) * time.Duration(shard.Index)
}

// Rate returns one shard's requests per second for input. Zero leaves the
// limits of a single process. Without a total, the shards together are still
// polite to Common Crawl.
func Rate(plan *rundir.Plan, total float64, shards int) float64 {
	const overHTTPS, overS3, overS3Alone = 10, 1000, 100
	if total > 0 {
		return total / float64(shards)
	}
	var rate float64
	for _, in := range plan.Inputs {
		if strings.HasPrefix(in.Name, commoncrawl.DefaultDataURL+"/") {
			return overHTTPS / float64(shards)
		} else if strings.HasPrefix(in.Name, "s3://commoncrawl/") {
			rate = min(overS3/float64(shards), overS3Alone)
		}
	}
	return rate
}

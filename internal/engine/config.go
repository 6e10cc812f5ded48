package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/rowfile"
	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
)

// Config describes a run.
type Config struct {
	// Opener's store also holds the output, and its TmpDir takes the spills.
	Opener *input.Opener
	// Output is a run directory or a single file. If empty, rows go to Stdout.
	Output string
	Stdout io.Writer
	Format table.Format
	Table  table.Options
	Filter filter.Spec
	Top    int
	// Partitions, Workers, Connections and Memory have defaults for zero.
	Partitions           int
	Workers, Connections int
	Memory               int64
	Strict, Overwrite    bool
	// Rate is kept in the plan, for workers in other processes to share.
	Rate float64
	// PieceSize lets tests split small files.
	PieceSize int64
	// OnDamage and OnFailure are told at once, from any goroutine.
	OnDamage  func(rundir.Damage)
	OnFailure func(error)
}

// Limits on a Config.
const (
	MinMemory     = 16 << 20
	MaxPartitions = 100_000
	MaxWorkers    = 4096
)

// DefaultMemory is the Memory of a Config that has none.
func DefaultMemory(workers int) int64 { return max(1<<30, int64(workers)*256<<20) }

func (c *Config) complete() error {
	switch {
	case c.Workers < 0 || c.Workers > MaxWorkers:
		return fmt.Errorf("--workers must be from 1 to %d", MaxWorkers)
	case c.Connections < 0 || c.Connections > MaxWorkers:
		return fmt.Errorf("--connections must be from 1 to %d", MaxWorkers)
	case c.Partitions < 0 || c.Partitions > MaxPartitions:
		return fmt.Errorf("--partitions must be from 1 to %d", MaxPartitions)
	case c.Top < 0:
		return errors.New("--top must be positive")
	case c.Memory != 0 && c.Memory < MinMemory:
		return fmt.Errorf("--memory must be at least %dMiB", MinMemory>>20)
	case store.IsHTTP(c.Output):
		return errors.New("-o takes a path or an s3:// URL; HTTP can only be read")
	case c.Output == "" && c.Stdout == nil:
		return errors.New("no output is given")
	}
	c.Workers = cmp.Or(c.Workers, runtime.GOMAXPROCS(0))
	c.Memory = cmp.Or(c.Memory, DefaultMemory(c.Workers))
	return c.chooseFormat()
}

func (c *Config) chooseFormat() (err error) {
	named, _ := table.FormatOfName(strings.TrimRight(c.Output, `/\`))
	if named == "" {
		// Whatever the format, such a name would become a directory.
		if err := rowfile.CheckEnding(c.Output); err != nil {
			return fmt.Errorf("%w, or in / for a run directory", err)
		}
	}
	if c.Format, err = rowfile.Format(c.Output, named, c.Format); err == nil {
		c.Format, err = table.ParseFormat(string(cmp.Or(c.Format, table.JSONL)))
	}
	return err
}

// streams returns how many tasks read input at once. A core consumes more than
// one connection delivers, so remote files outnumber the workers.
func (c *Config) streams(files []input.File) int {
	const perWorker = 4
	if slices.ContainsFunc(files, func(f input.File) bool { return !store.IsLocal(f.Name) }) {
		return cmp.Or(c.Connections, perWorker*c.Workers)
	}
	return c.Workers
}

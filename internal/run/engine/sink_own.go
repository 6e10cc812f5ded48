package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
)

// OwnParts lets a job write its parts itself, in a format that is not one of rows.
type OwnParts struct {
	Ending string
	Open   func(ctx context.Context, dst io.Writer, tmpDir string, memory int64) (OwnWriter, error)
}

// An OwnWriter takes encoded rows. Finish follows the last, and Close every attempt.
type OwnWriter interface {
	Add(row []byte) error
	Finish() error
	Close() error
}

// bytesPerOwnPart is the stored input for one part. A file of unknown size counts as that much.
const bytesPerOwnPart = 256 << 20

var ownEnding = regexp.MustCompile(`^[a-z0-9]{1,16}$`)

// chooseFormat follows the building of the pipeline.
func (r *Run) chooseFormat() (err error) {
	own := r.pipeline.OwnParts
	if own == nil {
		r.format, r.tableOptions, err = r.config.rowFormat()
		return err
	}
	r.format = table.Format(own.Ending)
	if _, isRows := table.FormatOfName("part." + own.Ending); isRows || !ownEnding.MatchString(own.Ending) {
		return fmt.Errorf("%s: the ending %q must be lower-case letters or digits, and not that of rows", r.job.Name, own.Ending)
	}
	if err := r.config.checkForOwnParts(own.Ending); err != nil {
		return account.Errorf("%s writes a directory of .%s files, and no rows, so %w", r.job.Name, own.Ending, err)
	}
	return nil
}

func (c *Config) checkForOwnParts(ending string) error {
	target := c.Output
	_, isRows := table.FormatOfName(strings.TrimRight(target.Name, `/\`))
	switch {
	case target.Name == "":
		return account.Errorf("it needs {output} with a directory's name")
	case isRows, strings.HasSuffix(target.Name, "."+ending), output.CheckEnding(target.Name) != nil:
		return account.Errorf("{output} must name a directory, and %s is named like a file", store.Redact(target.Name))
	case target.Format != "" && target.Format != ending:
		return account.Errorf("{format} does not apply")
	case len(target.Fields) > 0:
		return account.Errorf("{fields} does not apply")
	case target.RawCells:
		return account.Errorf("{raw-cells} does not apply")
	case c.Top > 0:
		return account.Errorf("{top} does not apply")
	}
	return nil
}

// planOwnParts keeps the first release away, which would take the parts for rows.
func (r *Run) planOwnParts(plan *rundir.Plan) error {
	if r.pipeline.OwnParts != nil {
		plan.NeedFormat(rundir.SecondFormat)
	}
	return nil
}

// ownPartitions goes by bytes and not by files, since a reader may have to open every part.
func (r *Run) ownPartitions() int {
	var total int64
	for _, f := range r.Inputs.Files {
		if f.Size < 0 {
			total += bytesPerOwnPart
		} else {
			total += f.Share.Of(f.Size)
		}
	}
	return int(min((total-1)/bytesPerOwnPart+1, maxAutoPartitions))
}

// ownPartsSink is a partsSink whose parts the job writes.
type ownPartsSink struct{ partsSink }

func (s ownPartsSink) Open(ctx context.Context, c *rundir.Commit) (TaskWriter, error) {
	r := s.run
	attempt, err := r.createData(ctx, c)
	if err != nil {
		return nil, err
	}
	w := &ownPartWriter{attemptData: attempt}
	err = guard(func() (err error) {
		// The other half is for the shuffle that the task reads.
		memory := r.config.Memory / 2 / int64(r.env.Workers)
		w.part, err = r.pipeline.OwnParts.Open(ctx, attempt.data, r.env.TmpDir, memory)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, attempt.data.Close())
	}
	return w, nil
}

type ownPartWriter struct {
	attemptData
	part OwnWriter
}

func (w *ownPartWriter) Add(_, row []byte) error {
	w.commit.Counters.Rows++
	return guard(func() error { return w.part.Add(row) })
}

func (w *ownPartWriter) Finish(context.Context) error { return guard(w.part.Finish) }

func (w *ownPartWriter) End(ctx context.Context, failure error) (*rundir.Commit, error) {
	err := guard(w.part.Close)
	if failure != nil {
		err = failure
	}
	return w.attemptData.End(ctx, err)
}

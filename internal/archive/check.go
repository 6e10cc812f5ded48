package archive

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/warcmill/warcmill/warc"
)

// The kinds of Fault. A deviation loses nothing.
const (
	FaultDamage    = "damage"
	FaultDigest    = "digest"
	FaultDeviation = "deviation"
)

// Fault is a finding of Check.
type Fault struct {
	File string
	// Length is 0 for damage, and for a record that is not seekable.
	Offset, Length     int64
	Kind, Message, URL string
}

const notSeekable = "records share a compressed member, so offsets cannot fetch them one by one; warcmill convert mends that"

// Check verifies the files in parallel, and reports their faults in order.
func (p *Pass) Check(ctx context.Context, report func(Fault) error) error {
	// Faults travel as bytes, so that any number can wait on disk for their turn.
	from, to := io.Pipe()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer to.Close()
		return p.inOrder(ctx, to, true, func(ctx context.Context, r *reading, w io.Writer) error {
			c := checker{reading: r, faults: json.NewEncoder(w)}
			r.onDamage = c.damage
			defer c.habits.addTo(&p.Counts)
			return r.eachChosen(ctx, c.record)
		})
	})
	group.Go(func() (err error) {
		defer func() { from.CloseWithError(err) }()
		for faults := json.NewDecoder(from); err == nil; {
			var f Fault
			if err = faults.Decode(&f); err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
				return nil
			} else if err == nil {
				err = report(f)
			}
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return p.failures()
}

// checker checks one file.
type checker struct {
	*reading
	faults    *json.Encoder
	sawShared bool
	habits    habits
}

func (c *checker) damage(d *warc.DamageError) error {
	c.Counts.Damaged.Add(1)
	return c.report(Fault{Offset: d.Offset, Kind: FaultDamage, Message: d.Err.Error()})
}

func (c *checker) record(rec *warc.Record) error {
	mismatches, err := rec.VerifyDigests()
	if err != nil {
		return err
	}
	length, err := rec.Finish()
	if err != nil {
		return err
	}
	if c.Filter == nil && c.Types == nil {
		c.habits.note(rec)
	}
	deviations := rec.Deviations()
	if !rec.Seekable() && !c.sawShared {
		c.sawShared, deviations = true, append(deviations, notSeekable)
	}
	c.Counts.Digests.Add(int64(len(mismatches)))
	c.Counts.Deviations.Add(int64(len(deviations)))
	for i, message := range append(mismatches, deviations...) {
		f := Fault{Offset: rec.Offset(), Length: length, Kind: FaultDeviation, Message: message, URL: rec.URL()}
		if i < len(mismatches) {
			f.Kind = FaultDigest
		}
		if err := c.report(f); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) report(f Fault) error {
	if c.Strict && f.Kind != FaultDeviation {
		return strictError(f.Offset, f.Message)
	}
	f.File, f.Message = c.file.Label(), fmt.Sprintf("%.500s", f.Message)
	return c.faults.Encode(f)
}

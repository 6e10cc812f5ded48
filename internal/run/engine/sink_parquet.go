package engine

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
	"github.com/warcmill/warcmill/internal/table/rows"
)

// parquetSink is a fileSink whose tasks encode and compress their rows themselves, so that Publish
// only has to copy them. A task with few rows still stores those, since tiny row groups are slow to read.
type parquetSink struct{ fileSink }

// The keys of the pairs that hold a section. A row has none.
const sectionKey, footerKey = "s", "f"

// minSectionBytes counts encoded rows.
const minSectionBytes = 1 << 20

// planSections keeps the first release away, which would take a section for rows.
func (r *Run) planSections(plan *rundir.Plan) error {
	if _, hasSections := r.sink.(parquetSink); hasSections {
		plan.NeedFormat(rundir.SecondFormat)
	}
	return nil
}

func (s parquetSink) Open(ctx context.Context, c *rundir.Commit) (TaskWriter, error) {
	attempt, err := s.run.createData(ctx, c)
	stored := &encodedWriter{attempt, shuffle.NewWriter(attempt.data)}
	if s.run.dir.Plan.FormatVersion < rundir.SecondFormat {
		return stored, err
	}
	return &sectionWriter{encodedWriter: stored, run: s.run, first: staging{limit: math.MaxInt}}, err
}

// A section is some row groups of the file, while they are being written.
type section struct {
	table  *output.RowWriter
	rows   *rows.Writer
	footer []byte
}

func (r *Run) newSection(w io.Writer) (p *section, err error) {
	p = new(section)
	options := r.tableOptions
	options.Footer = &p.footer
	p.table, err = r.config.Output.NewWriter(w, r.format, r.pipeline.Layout.Columns, options)
	p.rows = r.pipeline.Layout.NewWriter(p.table)
	return p, err
}

type sectionWriter struct {
	*encodedWriter
	run *Run
	// first holds the rows until they are enough for a section.
	first   staging
	section *section
}

func (w *sectionWriter) Add(_, row []byte) (err error) {
	w.commit.Counters.Rows++
	if w.section != nil {
		return w.section.rows.Add(row)
	}
	if w.first.add(nil, row); len(w.first.data) < minSectionBytes {
		return nil
	}
	if w.section, err = w.run.newSection(w); err != nil {
		return err
	}
	return w.first.drain(nil, func(_, row []byte) error { return w.section.rows.Add(row) })
}

// Write stores a part of the section.
func (w *sectionWriter) Write(data []byte) (int, error) {
	for part := range slices.Chunk(data, minSectionBytes) {
		if err := w.pairs.Add([]byte(sectionKey), part); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

func (w *sectionWriter) Finish(context.Context) (err error) {
	if w.section == nil {
		err = w.first.drain(nil, w.pairs.Add)
	} else if err = w.section.table.Close(); err == nil {
		err = w.pairs.Add([]byte(footerKey), w.section.footer)
	}
	if err != nil {
		return err
	}
	return w.pairs.Flush()
}

func (s parquetSink) Publish(ctx context.Context, commits []*rundir.Commit) ([]rundir.Part, error) {
	return s.run.dir.PublishFile(ctx, s.run.result.Counters.Rows, func(dst io.Writer) error {
		file, err := table.NewParquetJoiner(dst)
		if err != nil {
			return err
		}
		j := &sectionJoiner{run: s.run, file: file}
		// The first is there even without rows, for the file's columns.
		if j.loose, err = s.run.newSection(file); err != nil {
			return err
		}
		if err := s.eachPair(ctx, commits, j.add); err != nil {
			return err
		}
		if err := j.endLoose(); err != nil {
			return err
		}
		return file.Close()
	})
}

type sectionJoiner struct {
	run  *Run
	file *table.ParquetJoiner
	// loose takes the rows of tasks without a section, up to the next that has one.
	loose *section
}

func (j *sectionJoiner) add(key, value []byte) (err error) {
	if len(key) == 0 {
		if j.loose == nil {
			j.loose, err = j.run.newSection(j.file)
		}
		if err != nil {
			return err
		}
		return j.loose.rows.Add(value)
	}
	if err := j.endLoose(); err != nil {
		return err
	}
	if string(key) == footerKey {
		return j.file.EndSection(value)
	}
	_, err = j.file.Write(value)
	return err
}

func (j *sectionJoiner) endLoose() error {
	loose := j.loose
	if loose == nil {
		return nil
	}
	j.loose = nil
	if err := loose.table.Close(); err != nil {
		return err
	}
	return j.file.EndSection(loose.footer)
}

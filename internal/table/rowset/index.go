package rowset

import (
	"context"
	"errors"
	"fmt"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
)

// IndexFormat is that of the parts of a full-text index.
const IndexFormat table.Format = "sqlite"

// ErrNoIndex says that a name stands for something else than a full-text index.
var ErrNoIndex = errors.New("is no full-text index")

// FindIndex is Find for the complete run in dir, whose parts are an index and not rows.
func (f Finder) FindIndex(ctx context.Context, dir string) (*Set, error) {
	s := &search{Finder: f, wantsIndex: true}
	if store.IsLocal(dir) {
		info, err := f.Store.Stat(ctx, dir)
		if err != nil {
			return nil, err
		}
		if !info.IsDir {
			return nil, fmt.Errorf("%s %w; name the directory that 'warcmill run fulltext' has made", dir, ErrNoIndex)
		}
	}
	found, err := s.addRun(ctx, dir)
	if err != nil && (found || !store.IsHTTP(dir)) {
		return nil, err
	}
	if len(s.Runs) == 0 || s.Runs[0].Format != IndexFormat {
		return nil, errors.Join(fmt.Errorf("%s %w; 'warcmill run fulltext' makes one of archives or rows", store.Redact(dir), ErrNoIndex), err)
	}
	return &s.Set, nil
}

// formatOf refuses parts that are not rows, unless an index is wanted.
func (s *search) formatOf(m *manifest) (table.Format, error) {
	format, err := table.ParseFormat(string(m.Format))
	switch {
	case err == nil:
		return format, nil
	case s.wantsIndex:
		return m.Format, nil
	case m.Format == IndexFormat && m.Job == "fulltext":
		return "", errors.New("this is a full-text index, which holds no rows; 'warcmill search' gives its pages as rows")
	}
	return "", fmt.Errorf("the parts are %.40q files of the job %.40q, and no rows that this warcmill reads", m.Format, m.Job)
}

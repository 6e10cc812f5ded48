package capture

import (
	"errors"
	"io"
	"iter"

	"github.com/warcmill/warcmill/warc"
)

// All iterates over what a reader's Next returns, as warc.Reader.All does.
func All[T any](next func() (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for {
			item, err := next()
			if err == io.EOF || !yield(item, err) { //nolint:errorlint // a wrapped EOF is a failure, not the end
				return
			}
			if _, damage := errors.AsType[*warc.DamageError](err); err != nil && !damage {
				return
			}
		}
	}
}

package warc_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/warcmill/warcmill/warc"
)

// must fails the test by panicking, which keeps set-up to one line.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type result struct {
	records []*warc.Record
	damage  []*warc.DamageError
	err     error
}

func collect(r *warc.Reader) (got result) {
	for rec, err := range r.All() {
		if err == nil {
			rec, err = rec.Keep()
		}
		if damage, ok := errors.AsType[*warc.DamageError](err); ok {
			got.damage = append(got.damage, damage)
		} else if err != nil {
			got.err = err
		} else {
			got.records = append(got.records, rec)
		}
	}
	return got
}

func readAll(t testing.TB, data []byte) result {
	t.Helper()
	got := collect(warc.NewReader(bytes.NewReader(data), nil))
	if got.err != nil {
		t.Fatal(got.err)
	}
	return got
}

func block(rec *warc.Record) string { return string(must(io.ReadAll(rec.Block()))) }

// checkOffsets fetches each seekable record by its offset.
func checkOffsets(t testing.TB, data []byte, records []*warc.Record) {
	t.Helper()
	for _, rec := range records {
		if !rec.Seekable() {
			continue
		}
		again, err := warc.ReadAt(bytes.NewReader(data), rec.Offset())
		if err != nil {
			t.Fatalf("offset %d: %v", rec.Offset(), err)
		}
		if again.ID() != rec.ID() || block(again) != block(rec) || must(again.Finish()) != must(rec.Finish()) {
			t.Fatalf("offset %d gives %s, want %s", rec.Offset(), again.ID(), rec.ID())
		}
	}
}

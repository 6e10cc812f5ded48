package table

import (
	"context"
	"encoding/binary"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// readInPlace counts the rows of a file in a binary format.
func readInPlace(f Format, data []byte) (rows int, err error) {
	ctx := context.Background()
	file, err := Open(ctx, Bytes(data), OpenOptions{Format: f, Written: &Written{}})
	if err != nil {
		return 0, err
	}
	defer file.Close()
	r, err := file.Read(ctx, file.Columns, ReadOptions{})
	if err != nil {
		return 0, err
	}
	defer r.Close()
	for ; ; rows++ {
		if _, err := r.Read(); err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			return rows, nil
		} else if err != nil {
			return rows, err
		}
	}
}

func footerStart(f Format, data []byte) int {
	end := len(data) - len("sizeARROW1")
	if f == Parquet {
		end = len(data) - len("sizePAR1")
	}
	return end - int(binary.LittleEndian.Uint32(data[end:]))
}

func TestDamagedFooterTakesLittleMemory(t *testing.T) {
	testenv.Slow(t)
	rows, _ := randomRows(12)
	for _, f := range []Format{Parquet, Arrow} {
		whole := []byte(write(t, f, everyType, Options{}, rows...))
		for at := footerStart(f, whole); at < len(whole); at++ {
			// These are large numbers as flatbuffers spell them, and as Thrift does.
			for _, damage := range []string{"\x7f", "\xfe\xff\xff\xff\x07", "\xfc\xff\xff\xff\x1f"} {
				data := slices.Clone(whole)
				copy(data[at:], damage)
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				got, err := readInPlace(f, data)
				runtime.ReadMemStats(&after)
				if used := after.TotalAlloc - before.TotalAlloc; used > 100<<20 || err == nil && got != len(rows) {
					t.Fatalf("%s with %q at %d: %d MiB for %d rows, %v", f, damage, at, used>>20, got, err)
				}
			}
		}
	}
}

func TestCheckParquet(t *testing.T) {
	rows, _ := randomRows(100)
	whole := write(t, Parquet, everyType, Options{}, rows...)
	if err := CheckParquet(strings.NewReader(whole), t.TempDir()); err != nil {
		t.Error(err)
	}
	for name, data := range map[string]string{
		"cut":            whole[:len(whole)-1],
		"a page of zero": whole[:4] + string(make([]byte, 100)) + whole[104:],
	} {
		if CheckParquet(strings.NewReader(data), t.TempDir()) == nil {
			t.Errorf("%s passes", name)
		}
	}
}

func FuzzFooters(f *testing.F) {
	rows, _ := randomRows(3)
	f.Add([]byte(write(f, Parquet, everyType, Options{}, rows...)))
	f.Add([]byte(write(f, Arrow, everyType, Options{}, rows...)))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, parquetErr := readInPlace(Parquet, data)
		_, arrowErr := readInPlace(Arrow, data)
		if parquetErr == nil && arrowErr == nil {
			t.Error("it is read as both formats")
		}
	})
}

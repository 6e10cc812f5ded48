package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/storetest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// place is an empty directory in some backend.
type place struct {
	Store
	dir string
	// add makes an object by the backend's own means, and returns its name.
	add func(key string, data []byte) string
}

func writablePlace(t *testing.T, s Store, dir string) place {
	return place{s, dir, func(key string, data []byte) string {
		check(t, Replace(t.Context(), s, Join(dir, key), data))
		return Join(dir, key)
	}}
}

type suite map[string]func(*testing.T, place)

func (s suite) run(t *testing.T, newPlace func(*testing.T) place) {
	for name, test := range s {
		t.Run(name, func(t *testing.T) { test(t, newPlace(t)) })
	}
}

var reading = suite{
	"ranges": testRanges, "missing": testMissing, "odd names": testOddNames,
	"seeks": testSeeks, "versions": testVersions, "cancelled read": testCancelledRead,
}

var writing = suite{
	"commit": testCommit, "discard": testDiscard, "one winner": testOneWinner, "link": testLink,
	"list": testList, "remove": testRemove, "probe": testProbe,
}

func TestConformance(t *testing.T) {
	testenv.Slow(t)
	for name, backend := range map[string]local{
		"local": {}, "named files": {noUnnamedFiles: true}, "no links": {noHardLinks: true},
	} {
		t.Run(name, func(t *testing.T) {
			newPlace := func(t *testing.T) place {
				s := smallParts(quick)
				s.local = backend
				return writablePlace(t, s, filepath.Join(t.TempDir(), "dir"))
			}
			reading.run(t, newPlace)
			writing.run(t, newPlace)
		})
	}
	t.Run("http", func(t *testing.T) {
		reading.run(t, func(t *testing.T) place {
			m := mirror.New(t, mirror.Options{})
			return place{New(quick), m.URL, func(key string, data []byte) string {
				m.Put(key, data)
				return Join(m.URL, key)
			}}
		})
	})
	t.Run("s3", func(t *testing.T) {
		minio := storetest.StartMinIO(t)
		minio.Setenv(t)
		newPlace := func(t *testing.T) place {
			bucket := minio.Bucket(t)
			t.Cleanup(func() {
				if left := minio.Uploads(t, bucket); len(left) > 0 {
					t.Errorf("uploads left behind: %q", left)
				}
			})
			return writablePlace(t, smallParts(quick), bucket+"/dir")
		}
		reading.run(t, newPlace)
		writing.run(t, newPlace)
	})
}

func testRanges(t *testing.T, p place) {
	for _, size := range []int64{0, 1, 1000, smallRange + 1, fileWindow + 12345} {
		data := noise(1, int(size))
		name := p.add(fmt.Sprint(size), data)
		for _, offset := range []int64{0, 1, size / 2, size, size + 5} {
			for _, length := range []int64{-1, 0, 1, size / 3, size, 1<<63 - 1} {
				want := data[min(offset, size):]
				if length >= 0 {
					want = want[:min(length, int64(len(want)))]
				}
				r, err := p.Open(t.Context(), name, offset, length)
				check(t, err)
				got, err := io.ReadAll(r)
				if info := r.Info(); err != nil || !bytes.Equal(got, want) || info.Size != size || info.Name != name {
					t.Errorf("size %d, offset %d, length %d: %d bytes, %+v, %v", size, offset, length, len(got), info, err)
				}
				check(t, r.Close())
			}
		}
	}
	_, err := p.Open(t.Context(), Join(p.dir, "1"), -1, 1)
	wantError(t, err, "negative")
}

func testMissing(t *testing.T, p place) {
	name := Join(p.dir, "absent")
	_, statErr := p.Stat(t.Context(), name)
	_, openErr := readRange(t, p, name, 0, -1)
	_, emptyErr := readRange(t, p, name, 5, 0)
	for _, err := range []error{statErr, openErr, emptyErr} {
		if wantError(t, err, name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%v is not fs.ErrNotExist", err)
		}
	}
}

var oddNames = []string{"100%", "a b+c", "a%20b", "crawl=CC/é#1", "what?x=1&y"}

func testOddNames(t *testing.T, p place) {
	for _, key := range oddNames {
		name := p.add(key, []byte(key))
		if wantContents(t, p, name, []byte(key)); Rel(p.dir, name) != key {
			t.Errorf("Rel gives %q for %q", Rel(p.dir, name), key)
		}
	}
}

func testSeeks(t *testing.T, p place) {
	data := noise(2, 3*fileWindow)
	name, random := p.add("file", data), rand.New(rand.NewPCG(1, 2))
	for _, end := range []int{len(data), 3 * rangeWindow, 5000} {
		length := int64(end - 100)
		if end == len(data) {
			length = -1
		}
		r, err := p.Open(t.Context(), name, 100, length)
		check(t, err)
		pos := 100
		for range 60 {
			target := []int{pos, max(pos-random.IntN(1<<20), 0), pos + random.IntN(1<<20), random.IntN(end)}[random.IntN(4)]
			whence := random.IntN(3)
			at, err := r.Seek(int64(target-[]int{0, pos, len(data)}[whence]), whence)
			check(t, err)
			size := random.Int64N(1 << 20)
			got, err := io.ReadAll(io.LimitReader(r, size))
			if want := data[min(target, end):min(target+int(size), end)]; err != nil || at != int64(target) || !bytes.Equal(got, want) {
				t.Fatalf("from %d to %d: at %d, %d bytes, %v", pos, target, at, len(got), err)
			}
			pos = target + len(got)
		}
		check(t, r.Close())
		check(t, r.Close())
	}
}

func testVersions(t *testing.T, p place) {
	name := p.add("file", []byte("one"))
	before, err := p.Stat(t.Context(), name)
	check(t, err)
	r, err := p.Open(t.Context(), name, 1, 1)
	check(t, err)
	defer r.Close()
	if before != r.Info() || before.Version == "" || before.Size != 3 {
		t.Errorf("Stat says %+v and Open %+v", before, r.Info())
	}
	// A file system's clock can be too coarse to tell two quick writes apart.
	for i := range 1000 {
		after, err := p.Stat(t.Context(), p.add("file", noise(byte(i), 3)))
		if check(t, err); after.Version != before.Version {
			return
		}
	}
	t.Error("the version does not change")
}

func testCancelledRead(t *testing.T, p place) {
	name := p.add("file", noise(3, 2*fileWindow))
	ctx, cancel := context.WithCancel(t.Context())
	r, err := p.Open(ctx, name, 0, -1)
	check(t, err)
	defer r.Close()
	cancel()
	_, readErr := io.ReadAll(r)
	_, openErr := p.Open(ctx, name, 0, -1)
	if !errors.Is(readErr, context.Canceled) || !errors.Is(openErr, context.Canceled) {
		t.Errorf("got %v and %v", readErr, openErr)
	}
}

// writeSizes lie on either side of the size of a part.
var writeSizes = []int{0, 100, 5 << 20, 10<<20 + 1}

func testCommit(t *testing.T, p place) {
	for _, size := range writeSizes {
		name, first, second := Join(p.dir, "a", strconv.Itoa(size)), noise(4, size), noise(5, size+1)
		w, err := p.Create(t.Context(), name)
		check(t, err)
		_, err = io.CopyBuffer(w, io.LimitReader(bytes.NewReader(first), int64(size)), make([]byte, 70001))
		check(t, err)
		if _, err := p.Stat(t.Context(), name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("before Commit: %v", err)
		}
		check(t, w.Commit())
		check(t, w.Close())
		if _, err := w.Write([]byte("late")); err == nil || w.Replace() == nil {
			t.Error("a finished writer still works")
		}
		if err := Put(t.Context(), p, name, second); !errors.Is(err, fs.ErrExist) {
			t.Errorf("a second Put of %d bytes: %v", size, err)
		}
		wantContents(t, p, name, first)
		check(t, Replace(t.Context(), p, name, second))
		wantContents(t, p, name, second)
	}
}

func testDiscard(t *testing.T, p place) {
	for _, size := range writeSizes {
		for _, cancelled := range []bool{false, true} {
			ctx, cancel := context.WithCancel(t.Context())
			w, err := p.Create(ctx, Join(p.dir, "file"))
			check(t, err)
			_, err = w.Write(make([]byte, size))
			if check(t, err); cancelled {
				cancel()
				if err := w.Commit(); !errors.Is(err, context.Canceled) {
					t.Errorf("Commit after cancellation: %v", err)
				}
			}
			check(t, w.Close())
			cancel()
		}
	}
	wantListing(t, p, p.dir)
}

func testOneWinner(t *testing.T, p place) {
	const rivals = 6
	for i := range rivals {
		p.add(fmt.Sprint("source", i), noise(byte(i), 100))
	}
	for how, create := range map[string]func(name string, i int) error{
		"put":  func(name string, i int) error { return Put(t.Context(), p, name, noise(byte(i), 100)) },
		"link": func(name string, i int) error { return p.Link(t.Context(), Join(p.dir, fmt.Sprint("source", i)), name) },
	} {
		for round := range 5 {
			name := Join(p.dir, how, strconv.Itoa(round))
			var winners, winner atomic.Int64
			together(rivals, func(i int) {
				if err := create(name, i); err == nil {
					winners.Add(1)
					winner.Store(int64(i))
				} else if !errors.Is(err, fs.ErrExist) {
					t.Error(err)
				}
			})
			if winners.Load() != 1 {
				t.Fatalf("%s: %d winners", how, winners.Load())
			}
			wantContents(t, p, name, noise(byte(winner.Load()), 100))
		}
	}
}

func testLink(t *testing.T, p place) {
	other := p.add("other", []byte("other"))
	for i, size := range writeSizes {
		data, to := noise(6, size), Join(p.dir, "to", oddNames[i])
		from := p.add(oddNames[i+1], data)
		check(t, p.Link(t.Context(), from, to))
		if err := p.Link(t.Context(), other, to); !errors.Is(err, fs.ErrExist) {
			t.Errorf("linking over an object: %v", err)
		}
		check(t, p.Remove(t.Context(), from))
		wantContents(t, p, to, data)
	}
	if err := p.Link(t.Context(), Join(p.dir, "absent"), Join(p.dir, "new")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("linking nothing: %v", err)
	}
	onDisk := filepath.Join(t.TempDir(), "copy")
	check(t, p.Link(t.Context(), other, onDisk))
	check(t, p.Link(t.Context(), onDisk, Join(p.dir, "back")))
	wantContents(t, p, Join(p.dir, "back"), []byte("other"))
}

func testList(t *testing.T, p place) {
	wantListing(t, p, p.dir)
	for _, key := range append([]string{"out2/a", "out/b/c", "out/b.txt", "out/b0"}, oddNames...) {
		p.add(key, []byte(key))
	}
	wantListing(t, p, Join(p.dir, "out"), "b.txt", "b/c", "b0")
	wantListing(t, p, Join(p.dir, "out")+"/", "b.txt", "b/c", "b0")
	wantListing(t, p, p.dir, "100%", "a b+c", "a%20b", "crawl=CC/é#1", "out/b.txt", "out/b/c", "out/b0", "out2/a", "what?x=1&y")
	for listed, err := range p.List(t.Context(), p.dir) {
		check(t, err)
		if info, err := p.Stat(t.Context(), listed.Name); err != nil || info != listed {
			t.Errorf("listed as %+v, but Stat gives %+v, %v", listed, info, err)
		}
		break
	}
}

func testRemove(t *testing.T, p place) {
	names := []string{Join(p.dir, "absent"), Join(p.dir, "sub")}
	for _, key := range oddNames {
		names = append(names, p.add(key, nil))
	}
	p.add("sub/kept", nil)
	check(t, p.Remove(t.Context(), names...))
	check(t, p.Remove(t.Context(), names[2]))
	check(t, p.Remove(t.Context()))
	wantListing(t, p, p.dir, "sub/kept")
}

func testProbe(t *testing.T, p place) {
	check(t, Probe(t.Context(), p, p.dir))
	wantListing(t, p, p.dir)
}

package records

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sha1Of(body string) string {
	sum := sha1.Sum([]byte(body))
	return base32.StdEncoding.EncodeToString(sum[:])
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	must(w.Write(data))
	must(0, w.Close())
	return out.Bytes()
}

func noise(seed uint64, size int) string {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{byte(seed)}).Read(data))
	return string(data)
}

// layout is a way to store pages in a file.
type layout struct {
	start  []byte
	record func(fixture.Page) []byte
}

func arcRecord(p fixture.Page) []byte {
	block := "HTTP/1.1 200 OK\r\nContent-Type:text/html\r\nContent-Encoding:gzip\r\n\r\n" + p.Body
	return fmt.Appendf(nil, "%s 192.0.2.1 20090917120000 text/html %d\n%s\n", p.URL, len(block), block)
}

func layouts() map[string]layout {
	arcStart := []byte("filedesc://a.arc 0.0.0.0 20090917120000 text/plain 9\n1 0 test\n\n")
	var samples [][]byte
	for _, p := range fixture.Site(9, 50) {
		samples = append(samples, p.Record())
	}
	dict := must(zstd.BuildDict(zstd.BuildDictOptions{ID: 7, Contents: samples[1:], History: samples[0], Offsets: [3]int{1, 4, 8}}))
	plain, withDict := must(zstd.NewWriter(nil)), must(zstd.NewWriter(nil, zstd.WithEncoderDict(dict)))
	return map[string]layout{
		"gzip":     {nil, func(p fixture.Page) []byte { return gzipped(p.Record()) }},
		"plain":    {nil, fixture.Page.Record},
		"zstd":     {nil, func(p fixture.Page) []byte { return plain.EncodeAll(p.Record(), nil) }},
		"arc":      {arcStart, arcRecord},
		"arc.gzip": {gzipped(arcStart), func(p fixture.Page) []byte { return gzipped(arcRecord(p)) }},
		"zstd with a dictionary": {
			append(binary.LittleEndian.AppendUint32([]byte("\x5d\x2a\x4d\x18"), uint32(len(dict))), dict...),
			func(p fixture.Page) []byte { return withDict.EncodeAll(p.Record(), nil) },
		},
	}
}

// write saves the pages in a file, and returns where they are.
func (l layout) write(t *testing.T, pages ...fixture.Page) (locations []Location) {
	name, data := filepath.Join(t.TempDir(), "archive"), slices.Clone(l.start)
	for _, p := range pages {
		record := l.record(p)
		locations = append(locations, Location{File: name, Offset: int64(len(data)), Length: int64(len(record)), URL: p.URL, Digest: sha1Of(p.Body)})
		data = append(data, record...)
	}
	must(0, os.WriteFile(name, data, 0o666))
	return locations
}

func newFetcher() *Fetcher {
	return &Fetcher{Store: store.New(store.Options{Backoff: time.Millisecond, Patience: time.Second})}
}

// bodies returns each record's payload, or its error.
func bodies(t *testing.T, f *Fetcher, locations ...Location) (got []string, errs []error) {
	for r := range f.Records(t.Context(), locations) {
		if r.Index != len(got) {
			t.Fatalf("result %d came as number %d", r.Index, len(got))
		}
		var body []byte
		if r.Err == nil {
			body = must(io.ReadAll(must(r.Record.Response()).Payload()))
		}
		got, errs = append(got, string(body)), append(errs, r.Err)
	}
	return got, errs
}

func TestEveryLayoutWithAndWithoutLengths(t *testing.T) {
	testenv.Slow(t)
	pages := fixture.Site(1, 6)
	pages[2].Body, pages[4].Body = noise(1, 300<<10), noise(2, 9<<20)
	for name, l := range layouts() {
		t.Run(name, func(t *testing.T) {
			exact := l.write(t, pages...)
			unknown, generous := slices.Clone(exact), slices.Clone(exact)
			for i := range exact {
				unknown[i].Length = 0
				generous[i].Length += 700
			}
			for _, locations := range [][]Location{exact, unknown, generous} {
				got, errs := bodies(t, newFetcher(), locations...)
				for i, p := range pages {
					if errs[i] != nil || got[i] != p.Body {
						t.Errorf("record %d of length %d: %d bytes, %v", i, locations[i].Length, len(got[i]), errs[i])
					}
				}
			}
		})
	}
}

func TestNoWrongLocationGivesAPage(t *testing.T) {
	pages := fixture.Site(1, 3)
	for name, l := range layouts() {
		right := l.write(t, pages...)[1]
		records := warc.NewReader(nil, nil)
		reader := PageReader{Records: records, Pages: page.NewReader(records, &page.ReaderOptions{Need: page.Language})}
		right.Languages = "isl,eng"
		read := func(l Location) (p *page.Page, err error) {
			for s := range newFetcher().Stored(t.Context(), []Location{l}) {
				if p, err = reader.Page(t.Context(), s); err == nil {
					_, err = p.Finish()
				}
			}
			return p, err
		}
		p := must(read(right))
		if languages := must(p.Languages()); !slices.Equal(languages, []string{"isl", "eng"}) || p.Offset() != right.Offset || must(p.Finish()) != right.Length {
			t.Errorf("%s: languages %q, at %d+%d", name, languages, p.Offset(), must(p.Finish()))
		}
		for n := int64(1); n < right.Length-4; n++ { // the last line ends are not the record's
			short, shifted := right, right
			short.Length, short.Digest, shifted.Offset = n, "", right.Offset+n
			for _, wrong := range []Location{short, shifted} {
				if _, err := read(wrong); !IsBadRecord(err) {
					t.Fatalf("%s: %d+%d in place of %d+%d: %v", name, wrong.Offset, wrong.Length, right.Offset, right.Length, err)
				}
			}
		}
	}
}

func TestFaultsAreExplained(t *testing.T) {
	pages := fixture.Site(1, 3)
	right := layouts()["gzip"].write(t, pages...)[1]
	whole := layout{gzipped(slices.Concat(pages[0].Record(), pages[1].Record())), nil}
	wholeName := filepath.Join(t.TempDir(), "whole.warc.gz")
	must(0, os.WriteFile(wholeName, whole.start, 0o666))
	for _, c := range []struct {
		says   string
		change func(*Location)
	}{
		{"offsets count compressed bytes", func(l *Location) { l.Offset += 9 }},
		{"past the end of the file", func(l *Location) { l.Offset = 1 << 61 }},
		{"does not end within its length", func(l *Location) { l.Length -= 20 }},
		{`but "http://other.test/" is listed`, func(l *Location) { l.URL = "http://other.test/" }},
		{"does not have the listed digest", func(l *Location) { l.Digest = sha1Of("other") }},
		{"does not have the listed digest", func(l *Location) { l.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256(nil)) }},
		{"warcmill convert", func(l *Location) { *l = Location{File: wholeName} }},
		{"", func(l *Location) { l.Length = 1 << 61 }},
		{"", func(l *Location) {
			l.URL = strings.ToUpper(strings.TrimPrefix(strings.TrimPrefix(l.URL, "https://"), "http://"))
		}},
		{"", func(l *Location) { l.Digest = strings.ToLower(l.Digest) }},
		{"", func(l *Location) { l.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(pages[1].Body))) }},
		{"", func(l *Location) { l.Digest = fmt.Sprintf("%x", md5.Sum([]byte(pages[1].Body))) }},
	} {
		l := right
		c.change(&l)
		_, errs := bodies(t, newFetcher(), l)
		if err := errs[0]; c.says == "" && err != nil || c.says != "" && (!IsBadRecord(err) || !strings.Contains(err.Error(), c.says)) {
			t.Errorf("%+v: got %v, want %q", l, err, c.says)
		}
	}
}

func serve(server *mirror.Server, key string, locations []Location) []Location {
	url := server.PutFile(key, locations[0].File)
	for i := range locations {
		locations[i].File = url
	}
	return locations
}

func TestNearRecordsShareARequest(t *testing.T) {
	server, pages := mirror.New(t, mirror.Options{}), fixture.Site(1, 41)
	pages[20].Body = noise(1, 2*remoteGap)
	all := serve(server, "a", layouts()["gzip"].write(t, pages...))
	var odd []Location
	for i := 1; i < len(all); i += 2 {
		odd = append(odd, all[i])
	}
	got, errs := bodies(t, newFetcher(), odd...)
	if err := errors.Join(errs...); err != nil || got[19] != pages[39].Body {
		t.Fatal(err)
	}
	if requests := server.Requests("a"); len(requests) != 2 || (&Selection{Locations: odd}).Requests() != 2 {
		t.Errorf("requests: %v", requests)
	}
}

func TestTransferFaultsAreRetriedAndOthersGoOn(t *testing.T) {
	testenv.Slow(t)
	server, pages := mirror.New(t, mirror.Options{}), fixture.Site(1, 5)
	var locations []Location
	for key, fault := range map[string]mirror.Fault{
		"a": {Status: 503}, "b": {Cut: mirror.Reset, After: 300}, "c": {IgnoreRange: true}, "d": {ShiftRange: 7}, "e": {MaxRange: 100},
	} {
		fault.Key, fault.Times = key, 2
		server.Inject(fault)
		locations = append(locations, serve(server, key, layouts()["gzip"].write(t, pages...))[1:]...)
	}
	got, errs := bodies(t, newFetcher(), append([]Location{{File: server.URL + "/missing", Length: 10}}, locations...)...)
	if !errors.Is(errs[0], fs.ErrNotExist) || IsBadRecord(errs[0]) {
		t.Errorf("a missing file gives %v", errs[0])
	}
	for i := range locations {
		if errs[i+1] != nil || got[i+1] != pages[1+i%4].Body {
			t.Errorf("%+v: %v", locations[i], errs[i+1])
		}
	}
}

func TestAFileThatFailedIsNotAskedAgain(t *testing.T) {
	server, f := mirror.New(t, mirror.Options{}), newFetcher()
	var locations []Location
	for i := range int64(100) {
		locations = append(locations, Location{File: server.URL + "/missing", Offset: i << 30, Length: 10})
	}
	f.Connections = 1
	if _, errs := bodies(t, f, locations...); len(server.Requests("")) != 1 || !errors.Is(errs[99], fs.ErrNotExist) {
		t.Errorf("%d requests: %v", len(server.Requests("")), errs[99])
	}
}

// garbling reads the wrong place at first, as a broken proxy might.
type garbling struct {
	store.Store
	opened int
}

func (g *garbling) Open(ctx context.Context, name string, offset, length int64) (store.Reader, error) {
	if g.opened++; g.opened == 1 {
		offset += 3
	}
	return g.Store.Open(ctx, name, offset, length)
}

func TestAGarbledReplyIsFetchedAgain(t *testing.T) {
	f, pages := newFetcher(), fixture.Site(1, 2)
	f.Store = &garbling{Store: f.Store}
	got, errs := bodies(t, f, serve(mirror.New(t, mirror.Options{}), "a", layouts()["gzip"].write(t, pages...))...)
	if err := errors.Join(errs...); err != nil || got[1] != pages[1].Body {
		t.Fatal(err)
	}
}

func TestStoppingEarlyEndsTheReadAhead(t *testing.T) {
	server := mirror.New(t, mirror.Options{})
	one := serve(server, "a", layouts()["gzip"].write(t, fixture.Site(1, 1)...))[0]
	var locations []Location
	for i := range 2000 {
		locations = append(locations, one)
		locations[i].File += fmt.Sprint("?", i)
	}
	f := newFetcher()
	f.Connections = 2
	for range f.Records(t.Context(), locations) {
		break
	}
	if n := len(server.Requests("a")); n == 0 || n > 2*spansPerConnection+3 {
		t.Errorf("%d requests", n)
	}
}

func TestDigestOfAStoredOrADecodedBody(t *testing.T) {
	p := fixture.Page{URL: "http://a.test/", Body: string(gzipped([]byte("text"))), Header: "Content-Encoding: gzip\r\n"}
	stored := layouts()["gzip"].write(t, p)[0]
	decoded := stored
	decoded.Digest = sha1Of("text")
	if got, errs := bodies(t, newFetcher(), stored, decoded); errors.Join(errs...) != nil || got[1] != p.Body {
		t.Error(errs)
	}
}

// BenchmarkScatteredRecords takes one record from each of 2,000 files that are
// 50 ms away.
func BenchmarkScatteredRecords(b *testing.B) {
	server := mirror.New(b, mirror.Options{Latency: 50 * time.Millisecond})
	p := fixture.Page{URL: "http://a.test/", Body: noise(1, 30<<10)}
	archive := fixture.Archive(p)
	locations := make([]Location, 2000)
	for i := range locations {
		locations[i] = Location{File: server.Put(fmt.Sprint(i), archive), Length: int64(len(archive)), URL: p.URL, Digest: sha1Of(p.Body)}
	}
	for b.Loop() {
		for r := range newFetcher().Records(b.Context(), locations) {
			must(0, r.Err)
		}
	}
	b.ReportMetric(float64(b.N*len(locations))/b.Elapsed().Seconds(), "records/s")
}

package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func serveFile(t *testing.T, size int, faults ...mirror.Fault) (m *mirror.Server, url string, data []byte) {
	m, data = mirror.New(t, mirror.Options{}), noise(7, size)
	m.Inject(faults...)
	return m, m.Put("file", data), data
}

func TestOneRequestPerFile(t *testing.T) {
	m, url, data := serveFile(t, 3*fileWindow)
	r, err := New(quick).Open(t.Context(), url, 0, -1)
	check(t, err)
	defer r.Close()
	// Sniffing the start and measuring the end cost nothing.
	_, err = io.CopyN(io.Discard, r, 64<<10)
	check(t, err)
	for _, whence := range []int{io.SeekEnd, io.SeekStart} {
		_, err = r.Seek(0, whence)
		check(t, err)
	}
	got, err := io.ReadAll(r)
	check(t, err)
	log := m.Requests("")
	if !bytes.Equal(got, data) || len(log) != 1 || log[0].Range != "" || !strings.HasPrefix(log[0].UserAgent, "warcmill/") {
		t.Errorf("%d bytes by %+v", len(got), log)
	}
}

func TestResumesAtTheByte(t *testing.T) {
	m, url, data := serveFile(t, 2<<20, mirror.Fault{Cut: mirror.Hangup, After: 700_001, Times: 2})
	wantContents(t, New(quick), url, data)
	log := m.Requests("")
	if len(log) != 3 || log[1].Range != "bytes=700001-" || log[2].Range != "bytes=1400002-" || log[1].IfMatch == "" {
		t.Errorf("requests: %+v", log)
	}
}

func TestSurvivesFaults(t *testing.T) {
	testenv.Slow(t)
	cut := mirror.Fault{Cut: mirror.Hangup, After: 30_000, Times: 1}
	for name, faults := range map[string][]mirror.Fault{
		"resets":              {{Cut: mirror.Reset, After: 50_000}},
		"no reply":            {{Cut: mirror.Reset, After: -1, Times: 3}},
		"stall before a head": {{Cut: mirror.Stall, After: -1, Times: 1}},
		"stall in a body":     {{Cut: mirror.Stall, After: 1000, Times: 1}},
		"503 burst":           {{Status: 503, Times: 5}, cut, {Status: 500, Times: 5}},
		"429":                 {{Status: 429, Times: 2}},
		"403 in mid-file":     {cut, {Status: 403, Times: 3}},
		"ignored range":       {cut, {IgnoreRange: true}},
		"ignored and cut":     {cut, {IgnoreRange: true, Cut: mirror.Hangup, After: 100, Times: 2}},
		"range too early":     {cut, {ShiftRange: -999}},
		"range too late":      {cut, {ShiftRange: 1}},
		"short ranges":        {cut, {MaxRange: 77_777}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			opts := quick
			opts.Stall = 200 * time.Millisecond
			for _, span := range [][2]int64{{0, 1 << 20}, {5000, 100_000}, {400_000, 500_000}} {
				m, url, data := serveFile(t, 1<<20, faults...)
				length := span[1]
				if span[0] == 0 {
					length = -1
				}
				got, err := readRange(t, New(opts), url, span[0], length)
				if err != nil || !bytes.Equal(got, data[span[0]:][:span[1]]) || len(m.Requests("")) < 2 {
					t.Errorf("%v: %d bytes in %d requests, %v", span, len(got), len(m.Requests("")), err)
				}
			}
		})
	}
}

// Whatever happens, what is delivered is a true prefix, and a short one is an error.
func TestRandomFaults(t *testing.T) {
	testenv.Slow(t)
	m, url, data := serveFile(t, 600_000)
	random, failed := rand.New(rand.NewPCG(3, 4)), 0
	const rounds = 200
	for round := range rounds {
		m.Reset()
		for range random.IntN(6) {
			m.Inject(mirror.Fault{
				Times: 1, Status: []int{0, 0, 0, 503}[random.IntN(4)],
				Cut: mirror.Hangup, After: random.Int64N(200_000),
				IgnoreRange: random.IntN(4) == 0, ShiftRange: []int64{0, 0, -5000, 3}[random.IntN(4)],
				MaxRange:   []int64{0, 0, 1, 90_000}[random.IntN(4)],
				ChangeETag: random.IntN(15) == 0, IgnoreIfMatch: random.IntN(2) == 0,
			})
		}
		offset := random.Int64N(2) * random.Int64N(300_000)
		length := []int64{-1, random.Int64N(300_000)}[random.IntN(2)]
		want := data[offset:]
		if length >= 0 {
			want = want[:length]
		}
		got, err := readRange(t, New(quick), url, offset, length)
		if !bytes.HasPrefix(want, got) || err == nil && len(got) < len(want) || err != nil && !errors.Is(err, ErrChanged) {
			t.Fatalf("round %d: %d of %d bytes, %v, after %+v", round, len(got), len(want), err, m.Requests(""))
		}
		if err != nil {
			failed++
		}
	}
	if failed == 0 || failed > rounds/3 {
		t.Errorf("%d of %d rounds failed", failed, rounds)
	}
}

func TestChangeIsLoud(t *testing.T) {
	for name, then := range map[string]mirror.Fault{
		"412":              {ChangeETag: true},
		"If-Match ignored": {ChangeETag: true, IgnoreIfMatch: true},
		"all ignored":      {ChangeETag: true, IgnoreIfMatch: true, IgnoreRange: true},
		"removed":          {Status: 404},
	} {
		_, url, _ := serveFile(t, 1<<20, mirror.Fault{Cut: mirror.Hangup, After: 1000, Times: 1}, then)
		got, err := readRange(t, New(quick), url, 0, -1)
		if wantError(t, err, url); !errors.Is(err, ErrChanged) || errors.Is(err, fs.ErrNotExist) || len(got) != 1000 {
			t.Errorf("%s: %d bytes, %v", name, len(got), err)
		}
	}
}

func TestSmallObjectIsReadAgainAfterAChange(t *testing.T) {
	_, url, data := serveFile(t, 5000, mirror.Fault{Cut: mirror.Hangup, After: 1000, Times: 1}, mirror.Fault{ChangeETag: true})
	wantContents(t, New(quick), url, data)
}

func TestGivingUpIsNoEOF(t *testing.T) {
	for _, then := range []mirror.Fault{{Cut: mirror.Hangup}, {Status: 503}, {IgnoreRange: true, Cut: mirror.Hangup, After: 999}} {
		_, url, _ := serveFile(t, 1<<20, mirror.Fault{Cut: mirror.Hangup, After: 1000, Times: 1}, then)
		_, err := readRange(t, New(impatient), url, 0, -1)
		wantError(t, err, url, "gave up")
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%v passes for a cut or missing file", err)
		}
	}
}

func TestProgressRenewsPatience(t *testing.T) {
	_, url, data := serveFile(t, 500_000, mirror.Fault{Cut: mirror.Hangup, After: 10_000})
	wantContents(t, New(impatient), url, data)
}

// A server without ETags, ranges or lengths, which ends a reply by closing.
func TestBareServer(t *testing.T) {
	data := noise(8, 100_000)
	for name, test := range map[string]struct {
		replies [][]byte
		want    error
	}{
		"whole":   {[][]byte{data}, nil},
		"cut":     {[][]byte{data[:5000], data[:100], data[:60_000], data}, nil},
		"changed": {[][]byte{data[:5000], noise(9, 100_000)}, ErrChanged},
		"shrunk":  {[][]byte{data[:5000], data[:100]}, ErrChanged},
	} {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprintf(conn, "HTTP/1.0 200 OK\r\n\r\n%s", test.replies[min(int(requests.Add(1)), len(test.replies))-1])
		}))
		got, err := readRange(t, New(quick), server.URL, 10, -1)
		if !errors.Is(err, test.want) || !bytes.HasPrefix(data[10:], got) || err == nil && len(got) != len(data)-10 {
			t.Errorf("%s: %d bytes, %v", name, len(got), err)
		}
		server.Close()
	}
}

func TestChunkedReplyWithOnlyADate(t *testing.T) {
	data := noise(8, 100_000)
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		modified := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
		if requests.Add(1) == 1 {
			w.Header().Set("Last-Modified", modified.Format(http.TimeFormat))
			_, _ = w.Write(data[:50_000])
			panic(http.ErrAbortHandler)
		}
		http.ServeContent(w, req, "", modified, bytes.NewReader(data))
	}))
	defer server.Close()
	if wantContents(t, New(quick), server.URL, data); requests.Load() != 2 {
		t.Errorf("%d requests", requests.Load())
	}
}

func TestPausedReaderIsNoStallAndReadAheadIsBounded(t *testing.T) {
	testenv.Slow(t)
	m, url, data := serveFile(t, 8*fileWindow)
	opts := quick
	opts.Stall = 500 * time.Millisecond
	r, err := New(opts).Open(t.Context(), url, 0, -1)
	check(t, err)
	defer r.Close()
	w := r.(*remoteReader).window
	w.mu.Lock()
	for w.room() > 0 {
		w.changed.Wait()
	}
	w.mu.Unlock()
	time.Sleep(3 * opts.Stall)
	if w.mu.Lock(); w.filled != fileWindow {
		t.Errorf("read %d bytes ahead", w.filled)
	}
	w.mu.Unlock()
	got, err := io.ReadAll(r)
	if err != nil || !bytes.Equal(got, data) || len(m.Requests("")) != 1 {
		t.Errorf("%d bytes in %d requests, %v", len(got), len(m.Requests("")), err)
	}
}

func TestCloseEndsAStalledRead(t *testing.T) {
	_, url, _ := serveFile(t, 1<<20, mirror.Fault{Cut: mirror.Stall, After: 10})
	r, err := New(quick).Open(t.Context(), url, 0, -1)
	check(t, err)
	time.AfterFunc(20*time.Millisecond, func() { _ = r.Close() })
	_, err = io.ReadAll(r)
	wantError(t, err, url)
}

func TestSmallRangesShareAConnection(t *testing.T) {
	m, url, data := serveFile(t, 4<<20)
	s := New(quick)
	for offset := int64(0); offset < 100_000; offset += 1000 {
		length := []int64{700, smallRange + 1}[offset/1000%2]
		if got, err := readRange(t, s, url, offset, length); err != nil || !bytes.Equal(got, data[offset:][:length]) {
			t.Fatalf("at %d: %v", offset, err)
		}
	}
	if m.Connections() > 2 || len(m.Requests("")) != 100 {
		t.Errorf("%d connections for %d requests", m.Connections(), len(m.Requests("")))
	}
}

func TestMoreOpenFilesThanConnections(t *testing.T) {
	testenv.Slow(t)
	_, url, data := serveFile(t, 2*fileWindow)
	s := New(Options{Connections: 2})
	var readers []Reader
	for range 3 {
		r, err := s.Open(t.Context(), url, 0, -1)
		check(t, err)
		defer r.Close()
		readers = append(readers, r)
	}
	for _, r := range readers {
		if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%d bytes, %v", len(got), err)
		}
	}
}

func TestStatWithoutHEAD(t *testing.T) {
	m, url, _ := serveFile(t, 1234, mirror.Fault{Status: 405, Times: 1})
	for _, name := range []string{url, url + "?X-Amz-Signature=abc"} {
		if info, err := New(quick).Stat(t.Context(), name); err != nil || info.Size != 1234 {
			t.Errorf("%+v, %v", info, err)
		}
	}
	if log := m.Requests(""); len(log) != 3 || log[2].Range != "bytes=0-0" {
		t.Errorf("requests: %+v", log)
	}
}

func TestStatThroughARedirectSignedForGET(t *testing.T) {
	_, url, _ := serveFile(t, 1234, mirror.Fault{OnlyRanges: true}, mirror.Fault{Status: 403})
	front := httptest.NewServer(http.RedirectHandler(url, http.StatusFound))
	defer front.Close()
	if info, err := New(quick).Stat(t.Context(), front.URL); err != nil || info.Size != 1234 {
		t.Errorf("%+v, %v", info, err)
	}
}

func TestWebIsReadOnly(t *testing.T) {
	m, url, _ := serveFile(t, 1)
	s := New(quick)
	errs := []error{Put(t.Context(), s, url, nil), s.Link(t.Context(), url, url), s.Remove(t.Context(), url)}
	for _, err := range s.List(t.Context(), m.URL) {
		errs = append(errs, err)
	}
	for _, err := range errs {
		if wantError(t, err, m.URL); !errors.Is(err, errors.ErrUnsupported) || len(errs) != 4 {
			t.Errorf("%v is not unsupported", err)
		}
	}
}

func TestNoSecretInErrorsOrWarnings(t *testing.T) {
	var said strings.Builder
	opts := impatient
	opts.Warn = func(message string) { said.WriteString(message + "\n") }
	m, url, _ := serveFile(t, 1000)
	withPassword := strings.Replace(url, "//", "//user:hunter2@", 1)
	for _, fault := range []mirror.Fault{{Status: 401}, {Status: 403}, {Status: 404}, {Status: 503}, {Cut: mirror.Reset, After: -1}, {Cut: mirror.Hangup}} {
		m.Reset()
		m.Inject(fault)
		for _, name := range []string{withPassword, url + "?X-Amz-Signature=hunter2&part=1", withPassword + "%zz"} {
			_, err := ReadAll(t.Context(), New(opts), name)
			wantError(t, err, url)
			said.WriteString(err.Error() + "\n")
		}
	}
	redirect := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Location", req.URL.Query().Get("to")+"?token=hunter2&to=/loop")
		w.WriteHeader(http.StatusFound)
	}))
	defer redirect.Close()
	for _, name := range []string{redirect.URL + "?to=/loop", redirect.URL + "?to=/%25zz", "s3://key:hunter2@bucket/file"} {
		_, err := ReadAll(t.Context(), New(opts), name)
		wantError(t, err)
		said.WriteString(err.Error() + "\n")
	}
	if !strings.Contains(said.String(), "retrying") || strings.Contains(said.String(), "hunter2") {
		t.Errorf("said:\n%s", &said)
	}
}

func benchmarkRead(b *testing.B, length int64) {
	url, s := mirror.New(b, mirror.Options{}).Put("file", noise(1, 64<<20)), New(Options{})
	buf := make([]byte, 128<<10)
	b.ReportAllocs()
	for b.Loop() {
		r, err := s.Open(b.Context(), url, 0, length)
		if err != nil {
			b.Fatal(err)
		}
		n, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, r, buf)
		if err := errors.Join(err, r.Close()); err != nil {
			b.Fatal(err)
		}
		b.SetBytes(n)
	}
}

func BenchmarkStream(b *testing.B)     { benchmarkRead(b, -1) }
func BenchmarkSmallRange(b *testing.B) { benchmarkRead(b, 20_000) }

func TestSuccessWithoutTheFileIsNotRetried(t *testing.T) {
	m, url, _ := serveFile(t, 100, mirror.Fault{Status: http.StatusNoContent})
	_, err := readRange(t, New(quick), url, 0, -1)
	if err == nil || !strings.Contains(err.Error(), "204 No Content") || errors.Is(err, fs.ErrNotExist) || len(m.Requests("")) != 1 {
		t.Errorf("%v, after %d requests", err, len(m.Requests("")))
	}
}

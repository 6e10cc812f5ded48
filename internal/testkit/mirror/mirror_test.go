package mirror

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func get(t *testing.T, url, byteRange string) (status int, body string, err error) {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Range", byteRange)
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data), err
}

func TestReplies(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "file"), []byte("0123456789"), 0o666); err != nil {
		t.Fatal(err)
	}
	s := New(t, Options{Dir: dir})
	for _, test := range []struct {
		fault     Fault
		byteRange string
		status    int
		body      string
		cut       bool
	}{
		{Fault{Key: "other", Status: 503}, "", 200, "0123456789", false},
		{Fault{Skip: 1, Status: 503}, "bytes=2-4", 206, "234", false},
		{Fault{}, "bytes=-3", 206, "789", false},
		{Fault{}, "bytes=8-99", 206, "89", false},
		{Fault{}, "bytes=10-", 416, "", false},
		{Fault{Status: 403}, "", 403, "", false},
		{Fault{IgnoreRange: true}, "bytes=2-", 200, "0123456789", false},
		{Fault{ShiftRange: 2, MaxRange: 3}, "bytes=2-", 206, "456", false},
		{Fault{Cut: Hangup, After: 4}, "", 200, "0123", true},
		{Fault{Cut: Reset, After: -1}, "", 0, "", true},
	} {
		s.Reset()
		s.Inject(test.fault)
		status, body, err := get(t, s.URL+"/file", test.byteRange)
		if status != test.status || status < 400 && body != test.body || (err != nil) != test.cut {
			t.Errorf("%+v: %d %q, %v", test, status, body, err)
		}
		if log := s.Requests("file"); len(log) != 1 || log[0].Status != status || log[0].Range != test.byteRange {
			t.Errorf("%+v: logged %+v", test, log)
		}
	}
}

// Only the lower bound is checked, which a busy machine cannot break.
func TestLatencyAndBandwidth(t *testing.T) {
	s := New(t, Options{Latency: 50 * time.Millisecond, BytesPerSecond: 1 << 20})
	start := time.Now()
	_, body, err := get(t, s.Put("file", make([]byte, 1<<20/10)), "")
	if took := time.Since(start); err != nil || len(body) != 1<<20/10 || took < 149*time.Millisecond {
		t.Errorf("%d bytes in %v, %v", len(body), took, err)
	}
}

func TestKey(t *testing.T) {
	const want = "crawl-data/CC-MAIN-2025-05/segments/1736703362941.37/wat/CC-MAIN-20250112030000-20250112060000-00002.warc.wat.gz"
	if got := Key("CC-MAIN-2025-05", WAT, 1, 2); got != want {
		t.Error(got)
	}
}

package search

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/storetest"
)

// withLargeIndex has one of several megabytes, and returns its size and the hits for needle.
func withLargeIndex(t *testing.T) (sh *clitest.Shell, size int, want string) {
	sh = clitest.New(t)
	random := rand.New(rand.NewPCG(22, 4))
	var rows []row
	for i := range 800 {
		var text strings.Builder
		for range 2000 {
			fmt.Fprintf(&text, "%x ", random.IntN(1<<16))
		}
		if i%300 == 0 {
			text.WriteString("needle")
		}
		rows = append(rows, row{URL: fmt.Sprint("https://a.example/", i), Text: text.String()})
	}
	sh.Write("rows.jsonl", jsonLines(t, rows))
	sh.Run(0, words("run fulltext rows.jsonl -o ix")...)
	return sh, len(partsOf(t, sh, "ix")[0]), sh.Run(0, "search", "ix", "needle").Says("3 hits").Stdout
}

func requireFewBytes(t *testing.T, ranges []string, size int) {
	t.Helper()
	read := 0
	for _, r := range ranges {
		var first, last int
		if _, err := fmt.Sscanf(r, "bytes=%d-%d", &first, &last); err != nil {
			t.Fatalf("the range %q: %v", r, err)
		}
		read += last + 1 - first
	}
	t.Logf("%d requests for %d of %d bytes", len(ranges), read, size)
	if read == 0 || read > size/5 {
		t.Error("that is not a small share")
	}
}

func TestS3IsReadByRanges(t *testing.T) {
	minio := storetest.StartMinIO(t)
	proxy, dir := minio.Proxy(t), minio.Bucket(t)+"/ix"
	sh, size, want := withLargeIndex(t)
	sh.Env = append(sh.Env, proxy.Env()...)
	sh.Run(0, "run", "fulltext", "rows.jsonl", "-o", dir)
	proxy.Reset()
	sh.Run(0, "search", dir, "needle").Prints(want)
	var ranges []string
	for _, r := range proxy.Requests("GetObject") {
		if strings.HasSuffix(r.Key, ".sqlite") {
			ranges = append(ranges, r.Range)
		}
	}
	requireFewBytes(t, ranges, size)

	proxy.Inject(storetest.Fault{Op: "GetObject", Key: ".sqlite", Skip: 3, Status: 403, Code: "AccessDenied"})
	sh.Run(1, "search", dir, "needle").Says("part-00000.sqlite").Prints("")
	sh.Run(1, "search", dir+"-not", "needle").Says("no full-text index")
}

func TestHTTPIsReadByRanges(t *testing.T) {
	t.Parallel()
	sh, size, want := withLargeIndex(t)
	server := mirror.New(t, mirror.Options{Dir: sh.Dir})
	sh.Run(0, "search", server.URL+"/ix", "needle").Prints(want)
	var ranges []string
	for _, r := range server.Requests("ix/part-00000.sqlite") {
		ranges = append(ranges, r.Range)
	}
	requireFewBytes(t, ranges, size)
}

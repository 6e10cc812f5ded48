package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/mirror"
)

// A run over a slow connection, beside the same run from disk.
func init() {
	suites["network"] = func(s *suite) error {
		var failures []error
		if s.wants("anchors from HTTP") {
			failures = append(failures, s.stream())
		}
		if s.wants("plan") {
			failures = append(failures, s.plan())
		}
		return errors.Join(failures...)
	}
}

func (s *suite) stream() error {
	const files = 8
	d, err := s.largeFile(250e6)
	if err != nil {
		return err
	}
	server, err := mirror.Start(mirror.Options{Latency: 50 * time.Millisecond, BytesPerSecond: 50e6})
	if err != nil {
		return err
	}
	defer server.Close()
	d.inflated *= files
	var cases []benchCase
	for _, from := range [][2]string{{"disk", d.files[0]}, {"HTTP", server.PutFile("large.warc.gz", d.files[0])}} {
		inputs := strings.Repeat(from[1]+" ", files)
		cases = append(cases, benchCase{name: "anchors from " + from[0], program: warcmill, args: "run anchors " + inputs + "--workers 1 --quiet"})
	}
	what := fmt.Sprintf("%d files of 250 MB, 50 ms to first byte, 50 MB/s per connection, one core", files)
	return s.wallTimes(func(*session) (*dataset, error) { return d, nil }, what, cases)
}

// largeFile joins the corpus to itself until it has at least size bytes.
func (s *session) largeFile(size int64) (*dataset, error) {
	parts, err := corpus(s)
	if err != nil {
		return nil, err
	}
	d := new(dataset)
	return d, s.addFile(d, "large.warc.gz", func(w io.Writer) error {
		for i := 0; size > 0; i++ {
			part := parts.files[i%len(parts.files)]
			inflated, err := gunzip(io.Discard, part)
			info, statErr := os.Stat(part)
			if err := errors.Join(err, statErr, copyFile(w, part, 1)); err != nil {
				return err
			}
			d.inflated, size = d.inflated+inflated, size-info.Size()
		}
		return nil
	})
}

// plan times a run over a real listing up to its first request for an archive,
// by when the plan is stored. The server then refuses, which ends the run.
func (s *suite) plan() error {
	const listing = "../../shared/samples/commoncrawl/paths/track2/warc.paths.gz"
	server, err := mirror.Start(mirror.Options{})
	if err != nil {
		return err
	}
	defer server.Close()
	server.PutFile("crawl-data/CC-MAIN-2023-50/warc.paths.gz", listing)
	server.Inject(mirror.Fault{Key: "/segments/", Status: http.StatusUnauthorized})
	if _, err := s.path(warcmill); err != nil {
		return err
	}
	c := benchCase{program: warcmill, args: "run anchors --crawl CC-MAIN-2023-50 --kind warc -o DIR/out --data-url " + server.URL}
	start := time.Now()
	_, err = s.runOnce(&dataset{}, c, nil, "env", "WARCMILL_CACHE_DIR="+filepath.Join(s.dir, "cache"))
	archives := server.Requests("/segments/")
	if len(archives) == 0 {
		return fmt.Errorf("plan: no archive was asked for: %w", err)
	}
	fmt.Printf("\nnetwork: planning from a listing of 90,000 files took %.2f s and %d requests\n",
		archives[0].Time.Sub(start).Seconds(), len(server.Requests(""))-len(archives))
	return nil
}

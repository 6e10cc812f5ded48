package commoncrawl

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/warcmill/warcmill/internal/testkit/mirror"
)

func gzipped(text string) string { return string(mirror.Listing([]string{text})) }

func (s *site) readListing(t *testing.T, dir, text string) ([]string, error) {
	name := filepath.Join(dir, "warc.paths")
	check(t, os.WriteFile(name, []byte(text), 0o666))
	return s.ReadListing(t.Context(), name)
}

func TestListingsAsPeopleSaveThem(t *testing.T) {
	s := newSite(t)
	a, b := mirror.Key(crawl, mirror.WARC, 0, 0), mirror.Key(crawl, mirror.WARC, 1, 0)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(a + "\r\n" + b + "\r\n")
	check(t, err)
	var twice bytes.Buffer
	z := gzip.NewWriter(&twice)
	_, _ = z.Write(mirror.Listing([]string{a, b}))
	check(t, z.Close())
	for name, text := range map[string]string{
		"no last newline": a + "\n" + b,
		"gzip":            gzipped(a + "\n" + b),
		"joined gzip":     gzipped(a) + gzipped(b),
		"gzip twice":      twice.String(),
		"Notepad":         "\ufeff" + a + "\r\n" + b + "\r\n\r\n",
		"PowerShell":      utf16,
		"CR":              a + "\r" + b + "\r",
		"edited":          "# two files\n\n  " + a + "\t\n\"" + b + "\"\n" + a + "\ncrawl-data/\n",
		"slashes":         "/" + a + "\n./" + b,
		"URLs":            "s3a://commoncrawl/" + a + "\n" + DefaultDataURL + "/" + b,
		"obsolete URLs":   "s3://aws-publicdatasets/common-crawl/" + a + "\nhttps://commoncrawl.s3.amazonaws.com/" + b,
	} {
		if files, err := s.readListing(t, t.TempDir(), text); err != nil || !slices.Equal(s.keys(files), []string{a, b}) {
			t.Errorf("%s: %q, %v", name, files, err)
		}
	}
	if len(s.warnings) != 1 || !strings.Contains(s.warnings[0], "1 repeated lines and 1 directories") {
		t.Errorf("warnings: %q", s.warnings)
	}
}

func TestListingOfOtherFiles(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	beside, absolute := filepath.Join(dir, "my crawl.warc"), filepath.Join(t.TempDir(), "b.warc")
	check(t, os.WriteFile(beside, nil, 0o666))
	files, err := s.readListing(t, dir, "my crawl.warc\n"+absolute+"\ns3://mine/c.warc\nd.warc")
	if want := []string{beside, absolute, "s3://mine/c.warc", s.DataURL + "/d.warc"}; !slices.Equal(files, want) {
		t.Errorf("%q, %v", files, err)
	}
	// A listing on a server cannot name a file on this machine.
	files, err = s.ReadListing(t.Context(), s.Put("their.paths", []byte("/etc/a.warc")))
	if !slices.Equal(files, []string{s.DataURL + "/etc/a.warc"}) {
		t.Errorf("%q, %v", files, err)
	}
	t.Setenv("WARCMILL_DATA_URL", "")
	for entry, want := range map[string]string{"s3://commoncrawl/crawl-data/a": "s3://commoncrawl/crawl-data/a", "d.warc": filepath.Join(dir, "d.warc")} {
		if got, err := new(Client).locate(entry, filepath.Join(dir, "warc.paths")); got != want {
			t.Errorf("with no data URL, %s is %s, %v", entry, got, err)
		}
	}
}

func TestBadListings(t *testing.T) {
	s := newSite(t)
	for text, want := range map[string]string{
		"":                                     "empty",
		"\x1f\x8b":                             "damaged",
		"<?xml version=\"1.0\"?><Error/>":      "no listing",
		"WARC/1.0\r\nWARC-Type: warcinfo":      "no listing",
		"crawl-data/a\r\ncrawl-data/\x1b[2J":   "line 2",
		"crawl-data/a\ncrawl-data/../../b":     "line 2",
		"crawl-data/CC-MAIN-2025-05/segments/": "directories",
		strings.Repeat("x", 1<<17):             "64 KiB",
	} {
		_, err := s.readListing(t, t.TempDir(), text)
		wantFailure(t, err, want)
	}
	whole := mirror.Listing([]string{mirror.Key(crawl, mirror.WARC, 0, 0), mirror.Key(crawl, mirror.WARC, 0, 1)})
	for size := range whole {
		if files, err := s.readListing(t, t.TempDir(), string(whole[:size])); err == nil {
			t.Errorf("cut to %d bytes, it reads as %q", size, files)
		}
	}
}

func TestIsListing(t *testing.T) {
	for name, want := range map[string]bool{
		"warc.paths": true, "dir/wet.PATHS.gz": true, "warc.paths (1).gz": true, "warc.paths.gz.1": true, "warc.paths.txt": true,
		"http://a.test/wat.paths.gz?sig=x": true, "a.paths.warc.gz": false, "a.paths/1.gz": false, "paths": false,
	} {
		if IsListing(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

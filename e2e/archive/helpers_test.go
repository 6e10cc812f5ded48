// Package archive_test runs the archive commands as a user would.
package archive_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// record lays out a record without the code under test. Fields are whole lines.
func record(kind, id, url, block string, fields ...string) string {
	head := []string{"WARC/1.0", "WARC-Type: " + kind, "WARC-Record-ID: <urn:test:" + id + ">", "WARC-Date: 2026-01-05T00:00:00Z"}
	if url != "" {
		head = append(head, "WARC-Target-URI: "+url)
	}
	return fmt.Sprintf("%s\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", strings.Join(append(head, fields...), "\r\n"), len(block), block)
}

func warcinfo(id string) string {
	return record("warcinfo", id, "", "software: test\r\n", "Content-Type: application/warc-fields")
}

func response(id, url string, status int, body string, fields ...string) string {
	return record("response", id, url, fmt.Sprintf("HTTP/1.1 %d X\r\nContent-Type: text/html\r\n\r\n%s", status, body), fields...)
}

func request(id, url string, fields ...string) string {
	return record("request", id, url, "GET / HTTP/1.1\r\n\r\n", fields...)
}

func label(id, url, language string, fields ...string) string {
	block := `languages-cld2: {"languages":[{"code-iso-639-3":"` + language + `"}]}` + "\r\n"
	return record("metadata", id, url, block, append(fields, "Content-Type: application/warc-fields")...)
}

func with(id string) string { return "WARC-Concurrent-To: <urn:test:" + id + ">" }

func plain(records ...string) []byte { return []byte(strings.Join(records, "")) }

// gzipped makes a member of each part.
func gzipped(parts ...string) []byte {
	var file bytes.Buffer
	member, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
	for _, part := range parts {
		member.Reset(&file)
		_, _ = io.WriteString(member, part) // a buffer cannot fail
		_ = member.Close()
	}
	return file.Bytes()
}

func gunzip(t *testing.T, data string) string {
	t.Helper()
	r, err := gzip.NewReader(strings.NewReader(data))
	must(t, err)
	text, err := io.ReadAll(r)
	must(t, err)
	return string(text)
}

func wacz(t *testing.T, method uint16, name string, archive []byte) []byte {
	t.Helper()
	var file bytes.Buffer
	z := zip.NewWriter(&file)
	w, err := z.CreateHeader(&zip.FileHeader{Name: "archive/" + name, Method: method})
	must(t, err)
	_, err = w.Write(archive)
	must(t, err)
	must(t, z.Close())
	return file.Bytes()
}

func siteRecords(number, pages int) (records []string) {
	for _, p := range fixture.Site(number, pages) {
		records = append(records, string(p.Record()))
	}
	return records
}

// row is one of ls or of check.
type row struct {
	File, Type, URL, Kind, Fault string
	Offset, Length               int64
}

func list(t *testing.T, sh *clitest.Shell, files ...string) []row {
	t.Helper()
	return clitest.Rows[row](t, sh.Run(0, append([]string{"ls"}, files...)...).Stdout)
}

// ids returns the ids of the records in an uncompressed archive.
func ids(archive string) string {
	var found []string
	for line := range strings.Lines(archive) {
		if id, ok := strings.CutPrefix(line, "WARC-Record-ID: <urn:test:"); ok {
			found = append(found, strings.TrimRight(id, ">\r\n"))
		}
	}
	return strings.Join(found, " ")
}

func args(command string, more ...string) []string {
	return slices.Concat(strings.Fields(command), more)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %.600s, want %.600s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

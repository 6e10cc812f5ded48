// Package mapreducetest tests jobs. [Run] gives a job some pages and returns its rows, and [Check]
// finds a job whose answer depends on how it is run.
//
//	func TestTitles(t *testing.T) {
//		pages := []mapreducetest.Page{
//			{URL: "https://example.com/", Body: "<title>Home</title>"},
//			{URL: "https://example.com/about", Body: "<title>About</title>"},
//		}
//		rows := mapreducetest.Run[titleRow](t, titles, pages...)
//		if len(rows) != 2 || rows[0].Title != "Home" {
//			t.Errorf("got %v", rows)
//		}
//		mapreducetest.Check(t, titles, pages...)
//	}
package mapreducetest

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/warc"
)

// Page is a response to put in an archive.
type Page struct {
	URL string
	// Body is the payload as a server sends it.
	Body string
	// Status is 200 if it is zero. Jobs pass over others than 2xx, unless their Spec has AnyStatus.
	Status int
	// Header gets "Content-Type: text/html; charset=utf-8" unless it has one. Content-Language
	// gives the page its language.
	Header http.Header
	// Date is the start of 2025 if it is zero.
	Date time.Time
}

// maxFiles makes enough tasks to show what depends on them.
const maxFiles = 8

// Write puts pages into WARC files that last as long as the test, in order, and returns their
// names for Config.Inputs. It makes up to eight files, each of which is a task of its own.
func Write(t testing.TB, pages ...Page) (files []string) {
	t.Helper()
	if len(pages) == 0 {
		t.Fatal("no page is given")
	}
	dir, count := t.TempDir(), min(len(pages), maxFiles)
	for i := range count {
		name := filepath.Join(dir, fmt.Sprintf("pages-%d.warc.gz", i))
		if err := writeFile(name, pages[i*len(pages)/count:(i+1)*len(pages)/count]); err != nil {
			t.Fatal(err)
		}
		files = append(files, name)
	}
	return files
}

func writeFile(name string, pages []Page) error {
	var archive bytes.Buffer
	w := warc.NewWriter(&archive, &warc.WriterOptions{Compression: warc.Gzip})
	for _, p := range pages {
		if !strings.Contains(p.URL, "://") {
			return fmt.Errorf("a page needs a URL with its scheme, unlike %q", p.URL)
		}
		date := cmp.Or(p.Date, time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC))
		_, response := warc.NewExchange(p.URL, date, strings.NewReader(""), bytes.NewReader(p.response()))
		response.Header.Del("WARC-Concurrent-To")
		if _, err := w.Write(response); err != nil {
			return err
		}
	}
	return os.WriteFile(name, archive.Bytes(), 0o666)
}

func (p *Page) response() []byte {
	header := http.Header{}
	for name, values := range p.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	header.Set("Content-Type", cmp.Or(header.Get("Content-Type"), "text/html; charset=utf-8"))
	header.Set("Content-Length", strconv.Itoa(len(p.Body)))
	status := cmp.Or(p.Status, http.StatusOK)
	var response bytes.Buffer
	fmt.Fprintf(&response, "HTTP/1.1 %d %s\r\n", status, http.StatusText(status))
	_ = header.Write(&response) // A Buffer takes everything.
	response.WriteString("\r\n" + p.Body)
	return response.Bytes()
}

// Run returns the rows that a job makes of pages, as [mapreduce.Collect] does. An error or a
// panic of the job on any page fails the test.
//
// For counters, skips or damage, give the files of [Write] to Collect yourself.
func Run[R any](t testing.TB, job *mapreduce.Job, pages ...Page) []R {
	t.Helper()
	rows, _, err := mapreduce.Collect[R](t.Context(), job, mapreduce.Config{Inputs: Write(t, pages...), Strict: true})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

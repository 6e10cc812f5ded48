// Package serve_test runs serve as a real process, and asks it over HTTP. The test
// in a browser is in interop/.
package serve_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func words(line string) []string { return strings.Fields(line) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type app struct {
	t    *testing.T
	base string
}

// serve starts a server, and at the end of the test requires that Ctrl-C ends it cleanly.
func serve(t *testing.T, sh *clitest.Shell, line string) app {
	t.Helper()
	c := sh.Command(append(words("serve --listen 0 -q"), words(line)...)...)
	// The test's context ends before its cleanups run.
	c.Cancel = func() error {
		_ = c.Process.Signal(os.Interrupt)
		return os.ErrProcessDone
	}
	c.WaitDelay = time.Minute
	out, in, err := os.Pipe()
	must(t, err)
	defer out.Close()
	c.Stdout = in
	wait := sh.Start(c)
	must(t, in.Close())
	t.Cleanup(func() {
		if ended := wait(); ended.Code != 0 || ended.Stderr != "" {
			t.Errorf("the server has ended with %d: %s", ended.Code, ended.Stderr)
		}
	})
	address, err := bufio.NewReader(out).ReadString('\n')
	if err != nil || !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Fatalf("the server prints %q: %v", address, err)
	}
	return app{t, strings.TrimSuffix(address, "/\n")}
}

type response struct {
	status int
	header http.Header
	body   string
}

// do follows no redirect. Each of headers is "Name: value".
func (a app) do(method, path string, headers ...string) response {
	a.t.Helper()
	request, err := http.NewRequestWithContext(a.t.Context(), method, a.base+path, nil)
	must(a.t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	got, err := http.DefaultTransport.RoundTrip(request)
	must(a.t, err)
	defer got.Body.Close()
	body, err := io.ReadAll(got.Body)
	must(a.t, err)
	return response{got.StatusCode, got.Header, string(body)}
}

func (a app) get(status int, path string) string {
	a.t.Helper()
	got := a.do(http.MethodGet, path)
	if got.status != status {
		a.t.Fatalf("%s has the status %d, want %d:\n%.2000s", path, got.status, status, got.body)
	}
	return got.body
}

func (a app) page(status int, path string) *goquery.Document {
	a.t.Helper()
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(a.get(status, strings.TrimPrefix(path, "/api"))))
	must(a.t, err)
	return doc
}

type problem struct {
	Status                                   int
	Code, Title, Message, Parameter, Command string
}

type field struct{ Name, Value string }

type capture struct {
	URL, Title, Link string
	Date             time.Time
	Status           int
	Revisit, Current bool
	Snippet          []struct {
		Text  string
		Match bool
	}
}

// answer has the fields of every view that the tests look at.
type answer struct {
	capture
	Error             problem
	Total, Pages      int
	Next              string
	Hits, Captures    []capture
	Text, HTML        string
	HTTPHeaders       []field `json:"http_headers"`
	WARCHeaders       []field `json:"warc_headers"`
	RecordError       problem `json:"record_error"`
	HTMLError         problem `json:"html_error"`
	Name, Kind, State string
	Live              bool
	Dirs              []answer
	Report            struct{ Verdict string }
	Columns           []struct{ Name string }
	Cells             []json.RawMessage
	Warnings, Cut     []string
	// Rows is a list, or in a summary their number.
	Rows json.RawMessage
}

func (a app) decode(body string) (got answer) {
	a.t.Helper()
	must(a.t, json.Unmarshal([]byte(body), &got))
	return got
}

// ask requires that the API and the page both have an answer.
func (a app) ask(path string) answer {
	a.t.Helper()
	a.page(http.StatusOK, path)
	return a.decode(a.get(http.StatusOK, "/api"+strings.TrimPrefix(path, "/api")))
}

// refuses requires the same error of the API and the page.
func (a app) refuses(path string, status int, code string) problem {
	a.t.Helper()
	got := a.decode(a.get(status, "/api"+path)).Error
	shown := a.page(status, path).Find("#problem").Text()
	if got.Code != code || got.Status != status || got.Message == "" || !strings.Contains(shown, got.Message) {
		a.t.Errorf("%s gives %+v, want %s; its page says %q", path, got, code, shown)
	}
	return got
}

// await is for a change of a directory, which the server notices a little later.
func (a app) await(path string, holds func(answer) bool) {
	a.t.Helper()
	var body string
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if body = a.do(http.MethodGet, "/api"+path).body; holds(a.decode(body)) {
			return
		}
	}
	a.t.Fatalf("%s stays at %.2000s", path, body)
}

func urlsOf(captures []capture) (urls []string) {
	for _, c := range captures {
		urls = append(urls, c.URL)
	}
	return urls
}

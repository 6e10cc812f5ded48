package report_test

import (
	"bytes"
	"context"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// browse returns a page as Chromium has it after loading, and what it logged.
func browse(t *testing.T, sh *clitest.Shell, source string) (p page, log string) {
	t.Helper()
	sh.Write("browsed.html", []byte(source))
	args := words("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	args = append(args, "--user-data-dir="+t.TempDir(), "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--enable-logging=stderr", "--dump-dom", "file://"+sh.Path("browsed.html"))
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	browser := exec.CommandContext(ctx, testenv.Program(t, "chromium"), args...)
	browser.Stderr = &stderr
	dom, err := browser.Output()
	if err != nil {
		t.Fatalf("chromium: %v\n%s", err, &stderr)
	}
	return parse(t, string(dom)), stderr.String()
}

func TestCrawledTextIsInert(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	active := `<script>document.title="ran"</script><img src="` + server.URL + `/">`
	texts := []string{active, `</bdi></td></table><h1>x`, `"><svg onload=alert(1)>`, `</style><!--`, `{{.}} &amp;`}
	var escaped []string
	for _, text := range texts {
		escaped = append(escaped, html.EscapeString(text))
	}
	sh := clitest.New(t)
	sh.Write("in\u202e.warc.gz", fixture.Archive(fixture.Page{
		URL: "http://a.test/", Type: "text/html; charset=utf-8", Body: fixture.Links(append(escaped, "a\u202eb\x1bc")...),
	}))
	sh.Run(0, "run", "anchors", "in\u202e.warc.gz", "-o", "out")
	source := sh.Run(0, "report", "out").Stdout
	if strings.ContainsAny(source, "\u202e\x1b") {
		t.Error("the page holds a control character")
	}

	p, log := browse(t, sh, source)
	rows := p.rows("top")
	for _, text := range append(texts, `a\u202eb\x1bc`) {
		if !slices.Contains(rows, text+"|1") {
			t.Errorf("%q is not shown as text among %q", text, rows)
		}
	}
	if p.Find("script, img, a, link, [onload], [src], [href], main h1").Length() > 0 || requests.Load() > 0 {
		t.Error("crawled text became markup")
	}
	if strings.Contains(log, "Content Security Policy") {
		t.Errorf("the policy blocks part of the page itself:\n%s", log)
	}

	// Markup that did get in is stopped by the policy, and by nothing else.
	breached := strings.Replace(source, "<main>", "<main>"+active, 1)
	if p, _ := browse(t, sh, breached); p.Find("head title").Text() == "ran" || requests.Load() > 0 {
		t.Error("the policy lets markup act")
	}
	unguarded := regexp.MustCompile(`<meta http-equiv.*`).ReplaceAllString(breached, "")
	if p, _ := browse(t, sh, unguarded); p.Find("head title").Text() != "ran" || requests.Load() == 0 {
		t.Error("this test does not notice markup that acts")
	}
}

package interop

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// startCanary counts connections, since a browser may open one and ask for nothing.
func startCanary(t *testing.T) (url string, connections *atomic.Int64) {
	connections = new(atomic.Int64)
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL, connections
}

// activeMarkup has the ways in which a page loads or does something.
const activeMarkup = `<title>&lt;img src="CANARY/title"> &lt;/title> lively</title>
<base href="CANARY/" target="_top"><meta http-equiv="refresh" content="1; url=CANARY/refresh">
<link rel="preconnect" href="CANARY"><link rel="dns-prefetch" href="CANARY"><link rel="prefetch" href="CANARY/prefetch">
<link rel="stylesheet" href="CANARY/sheet"><link rel="preload" as="image" href="CANARY/preload">
<style>@import "CANARY/import"; @font-face { font-family: f; src: url(CANARY/font) } h1 { color: rgb(1, 2, 3); font-family: f; background: url(CANARY/background) }</style>
<body onload="fetch('CANARY/onload')" background="CANARY/body"><h1 style="border-image: url(CANARY/inline)">Lively</h1>
<p>&lt;script>fetch("CANARY/text")&lt;/script> &lt;/div>&lt;img src="CANARY/text"></p>
<script>document.querySelector("h1").textContent = "ran"; fetch("CANARY/script")</script>
<script type="speculationrules">{"prefetch": [{"urls": ["CANARY/speculation"]}]}</script>
<noscript><img src="CANARY/noscript"></noscript><img src="CANARY/img" srcset="CANARY/srcset 2x" alt="picture">
<p><a id="link" href="CANARY/link" ping="CANARY/ping">link</a> <a id="own" href="/dirs" target="_self">own</a>
<form action="CANARY/form"><button id="submit">submit</button></form>
<iframe src="CANARY/frame"></iframe><iframe srcdoc="<link rel=preconnect href=CANARY>"></iframe><object data="CANARY/object"></object>
<video poster="CANARY/poster" src="CANARY/video" autoplay></video>
<svg><image href="CANARY/svg"/><a href="CANARY/svg-link"><text y="20">svg</text></a></svg>
<math><mtext><table><mglyph><style><!--</style><img title="--&gt;&lt;link rel=preconnect href=CANARY&gt;"></table></mtext></math>`

func pagesToBrowse(canary string) (pages []fixture.Page) {
	for i := range 25 {
		body := fmt.Sprintf("<html lang=en><title>Loaf %d</title><p>Mix the rye flour with %s water.", i, strings.Repeat("more ", i))
		pages = append(pages, fixture.Page{URL: fmt.Sprint("http://bread.test/", i), Body: body, Date: "2025-03-01T10:00:00Z"})
	}
	active := strings.ReplaceAll(activeMarkup, "CANARY", canary)
	long := strings.Repeat("W", 600)
	return append(pages,
		fixture.Page{URL: "http://brot.test/", Body: "<html lang=de><title>Brot</title><p>Roggen hei\xdft auf Englisch rye, und das Mehl ist dunkel.",
			Type: "text/html; charset=iso-8859-1", Date: "2024-06-01T10:00:00Z", Header: "X-Oven: hot\r\n"},
		fixture.Page{URL: `http://lively.test/"><img src=` + canary + ">", Body: active, Header: "X-Note: <img src=" + canary + ">\r\nLink: <" + canary + ">; rel=preconnect\r\n"},
		fixture.Page{URL: "http://lively.test/xhtml", Body: `<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml">` + active, Type: "application/xhtml+xml"},
		fixture.Page{URL: "http://long.test/" + long, Body: "<title>خبز " + long + "</title><p>خبز الجاودار " + long, Type: "text/html; charset=utf-8", Header: "X-" + long + ": " + long + "\r\n"},
	)
}

func TestChromiumDrivesServe(t *testing.T) {
	node := testenv.Program(t, "node")
	chromium := testenv.Program(t, "chromium")
	_, err := os.Stat("node_modules/playwright-core")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("Playwright is not installed; run npm install")
	}
	dir := t.TempDir()
	warcmill := filepath.Join(dir, "warcmill")
	run(t, testenv.Root(), testenv.Program(t, "go"), "build", "-o", warcmill, "./cmd/warcmill")

	canary, connections := startCanary(t)
	must(t, os.WriteFile(filepath.Join(dir, "in.warc.gz"), fixture.Archive(pagesToBrowse(canary)...), 0o666))
	for _, line := range []string{"run fulltext in.warc.gz -o index", "run text in.warc.gz -o text", "plan words in.warc.gz -o words"} {
		run(t, dir, warcmill, strings.Fields(line)...)
	}
	server := exec.CommandContext(t.Context(), warcmill, strings.Fields("serve index text words --archives . --listen 0 -q")...)
	server.Dir = dir
	server.Stderr = os.Stderr
	testenv.EndWithParent(server)
	printed, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	address, err := bufio.NewReader(printed).ReadString('\n')
	must(t, err)

	// The same markup, served as it is, shows that a canary would notice.
	control, controlConnections := startCanary(t)
	bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, strings.ReplaceAll(activeMarkup, "CANARY", control))
	}))
	defer bare.Close()

	run(t, ".", node, "serve.js", chromium, strings.TrimSpace(address), bare.URL, warcmill)
	if n := connections.Load(); n > 0 {
		t.Errorf("crawled markup has opened %d connections", n)
	}
	if controlConnections.Load() == 0 {
		t.Error("this test does not notice markup that acts")
	}
}

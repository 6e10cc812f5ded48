package cookbook

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/crawltest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

var (
	shortPDF = string(fixture.PDF("Leaflet", "", "The mill is open on Sundays."))
	longPDF  = string(fixture.PDF("Report", "", "The wheel was repaired.", "It cost less than we feared."))
)

const (
	january, february = "CC-MAIN-2025-05", "CC-MAIN-2025-08"

	flour   = "Unser Mehl wird jeden Morgen auf den alten Steinen gemahlen und noch am selben Tag in die Backstuben des Tals gebracht."
	rye     = "Der Roggenteig ruht eine ganze Nacht, bevor er in den Holzofen kommt, und das Brot bleibt danach eine Woche lang frisch."
	article = `<nav><a href="/">Start</a></nav><main><p>%s</p></main><footer>Impressum</footer>`
)

// capture is a page with what Common Crawl notes about it.
type capture struct {
	fixture.Page
	language  string
	truncated bool
}

func html(url, language, body string) capture {
	return capture{Page: fixture.Page{URL: url, Body: "<html><body>" + body, Header: "Server: nginx/1.27\r\n"}, language: language}
}

// crawls returns the files of each crawl. Only the PDFs' site is also on the
// live web, at port.
func crawls(port string) map[string][][]capture {
	pdf := func(name, body string, truncated bool) capture {
		return capture{Page: fixture.Page{URL: "http://docs.example.org" + port + "/" + name, Type: "application/pdf", Body: body}, truncated: truncated}
	}
	moved := html("https://example.com/history", "", "")
	moved.Status, moved.Header = http.StatusMovedPermanently, "Location: /\r\n"
	news := html("https://valley-news.example/wheel", "eng", `<a href="https://shop.example.com/flour" rel="nofollow">buy flour</a> <img src="https://example.com/wheel.jpg">
		<a href="https://not-example.com/">elsewhere</a> <a href="mailto:desk@valley-news.example">Write to us</a>`)
	news.Header = "Server: Apache/2.4\r\n"
	return map[string][][]capture{
		january: {{
			html("https://example.com/", "eng", `<title>The Old Mill</title>Closed for the winter. <a href="/history">History</a>`),
			html("https://example.com/history", "eng", `<title>Our history</title>Built in 1821.`),
			html("https://mill.example/contact", "eng", `<a href="mailto:orders@mill.example">Orders</a>`),
		}, {
			html("https://mylla.example/", "isl", fmt.Sprintf(article, "Myllan malar korn á hverjum morgni.")),
			pdf("leaflet.pdf", shortPDF, false),
			html("https://blog.example/", "eng", `<a href="https://example.com/history">a link that is gone by February</a>`),
		}},
		february: {{
			html("https://example.com/", "eng", `<title>The Old Mill</title><script>ga("UA-9012-3")</script>Open again. <a href="https://shop.example.com/flour">Shop</a>`),
			moved,
			html("https://bakery.example/mehl", "deu", fmt.Sprintf(article, flour)),
		}, {
			news,
			html("https://shop.example.com/flour", "eng", `<title>Flour</title>Wheat and rye.`),
			html("https://bakery.example/mehl?print=1", "deu", fmt.Sprintf(article, flour)),
		}, {
			html("https://bakery.example/", "eng", `<a href="https://example.com/">the Old Mill</a> <a href="mailto:hello@bakery.example">Mail</a>`),
			html("https://www.mill.example/contact", "eng", `<a href="mailto:orders@mill.example">Orders</a> <a href="tel:+12025550143">Call</a>`),
		}, {
			html("https://bakery.example/roggen", "deu", fmt.Sprintf(article, rye)),
			pdf("report.pdf", longPDF[:20], true),
		}},
	}
}

func archive(date string, captures []capture) []byte {
	var file bytes.Buffer
	member := func(record []byte) {
		z := gzip.NewWriter(&file)
		_, _ = z.Write(record) // a buffer cannot fail
		_ = z.Close()
	}
	for i, c := range captures {
		c.Date = date
		record := c.Record()
		if c.truncated {
			record = bytes.Replace(record, []byte("\r\n"), []byte("\r\nWARC-Truncated: length\r\n"), 1)
		}
		if member(record); c.language == "" {
			continue
		}
		label := fmt.Sprintf("languages-cld2: {\"languages\":[{\"code-iso-639-3\":%q}]}\r\n", c.language)
		member(fmt.Appendf(nil, "WARC/1.1\r\nWARC-Type: metadata\r\nWARC-Record-ID: <urn:label:%d>\r\nWARC-Date: %s\r\nWARC-Target-URI: %s\r\n"+
			"Content-Type: application/warc-fields\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", i, date, c.URL, len(label), label))
	}
	return file.Bytes()
}

// world stands in for Common Crawl and for the live web.
type world struct {
	data *mirror.Server
	web  *crawltest.Web
	// port is that of web, with its colon.
	port string
}

func newWorld(t *testing.T) *world {
	sh := clitest.New(t)
	w := &world{data: mirror.New(t, mirror.Options{Dir: sh.Dir})}
	w.web = crawltest.NewWeb(func(out http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			_, _ = out.Write([]byte("<html><title>Bread</title>Our sourdough rests all night."))
		case "/report.pdf":
			out.Header().Set("Content-Type", "application/pdf")
			_, _ = out.Write([]byte(longPDF))
		default:
			http.NotFound(out, r)
		}
	})
	t.Cleanup(w.web.Close)
	url, err := w.web.Listen("127.0.0.1", nil)
	if err != nil {
		t.Fatal(err)
	}
	w.port = url[strings.LastIndex(url, ":"):]
	dates := map[string]string{january: "2025-01-15T09:00:00Z", february: "2025-02-12T09:00:00Z"}
	for crawl, files := range crawls(w.port) {
		var warcs, wats, wets [][]byte
		for _, captures := range files {
			data := archive(dates[crawl], captures)
			derive := func(kind string) []byte {
				sh.Stdin = bytes.NewReader(data)
				return []byte(sh.Run(0, "convert", "-", "--as", kind).Stdout)
			}
			warcs, wats, wets = append(warcs, data), append(wats, derive("wat")), append(wets, derive("wet"))
		}
		w.data.AddCrawl(crawl, mirror.WARC, warcs)
		w.data.AddCrawl(crawl, mirror.WAT, wats)
		w.data.AddCrawl(crawl, mirror.WET, wets)
		sh.Run(0, "index", "--crawl", crawl, "--data-url", w.data.URL, "--zipnum", "cc-index/collections/"+crawl+"/indexes")
	}
	return w
}

// shell returns a Shell whose scripts find warcmill on the PATH. Its crawler
// takes every host for the world's web.
func (w *world) shell(t *testing.T) *clitest.Shell {
	sh, bin := clitest.New(t), t.TempDir()
	script := fmt.Sprintf(`#!/bin/sh
case $1 in crawl | fill) set -- "$@" --resolve '*=127.0.0.1' --allow-private --delay 1ms ;; esac
exec '%s' "$@"
`, sh.Command().Path)
	if err := os.WriteFile(bin+"/warcmill", []byte(script), 0o777); err != nil {
		t.Fatal(err)
	}
	sh.Env = append(sh.Env, "PATH="+bin+":"+os.Getenv("PATH"), "WARCMILL_DATA_URL="+w.data.URL, "WARCMILL_INDEX_URL="+w.data.URL,
		"CHECKOUT="+testenv.Root(), "GOPROXY=off", "GOWORK=", "GOFLAGS="+workspaceFlags())
	return sh
}

// workspaceFlags drops -mod, which a workspace refuses. The other flags let a recipe use the build cache.
func workspaceFlags() string {
	flags := strings.Fields(os.Getenv("GOFLAGS"))
	return strings.Join(slices.DeleteFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "-mod=") }), " ")
}

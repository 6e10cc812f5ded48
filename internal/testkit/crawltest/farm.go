package crawltest

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// Farm is many hosts with the same generated site. Its pages are /page/0 and so
// on, and link to some under /private/, which robots.txt disallows.
type Farm struct {
	// Page n links to the next Fanout pages that no earlier page links to, as far
	// as there are Pages. Every page also has a menu of the first twenty.
	Hosts, Pages, Fanout int
	// Across is how many links each page has to pages of other hosts.
	Across   int
	PageSize int
	Latency  time.Duration

	*Web
	// Seeds has the first page of each host.
	Seeds []string
	text  string
	// numbers has the place of each host in Seeds, by its address and port.
	numbers map[string]int
	// started makes the fields above visible to the handler.
	started atomic.Bool
}

// Start listens on 127.0.x.y. The Farm must then be closed.
func (f *Farm) Start() error {
	f.text, f.Web = prose(1<<20+f.PageSize), NewWeb(f.serve)
	f.numbers = map[string]int{}
	for n := range f.Hosts {
		url, err := f.Listen(Address(n), nil)
		if err != nil {
			f.Close()
			return err
		}
		f.Seeds = append(f.Seeds, url+"/page/0")
		f.numbers[strings.TrimPrefix(url, "http://")] = n
	}
	f.started.Store(true)
	return nil
}

// prose returns markup that compresses about as well as that of real pages.
func prose(size int) string {
	random := rand.New(rand.NewPCG(1, 2))
	words := make([]string, 5000)
	for i := range words {
		for range 2 + random.IntN(7) {
			words[i] += string("etaoinshrdlucmfwypeta"[random.IntN(21)])
		}
	}
	common := rand.NewZipf(random, 1.2, 2, uint64(len(words)-1))
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, `<div class="row content-block col-%d"><p class="text-body">`, random.IntN(4))
		for range 5 + random.IntN(20) {
			text.WriteString(words[common.Uint64()] + " ")
		}
		text.WriteString("</p></div>\n")
	}
	return text.String()
}

func (f *Farm) serve(w http.ResponseWriter, r *http.Request) {
	if !f.started.Load() {
		http.Error(w, "not started", http.StatusServiceUnavailable)
		return
	}
	time.Sleep(f.Latency)
	if r.URL.Path == "/robots.txt" {
		_, _ = w.Write([]byte("User-agent: *\nDisallow: /private/\n"))
		return
	}
	n, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/page/"))
	if err != nil || n < 0 || n >= f.Pages {
		http.NotFound(w, r)
		return
	}
	page := fmt.Appendf(make([]byte, 0, f.PageSize), `<!doctype html><meta charset="utf-8"><title>Page %d</title><a href="/private/%d">Account</a>`, n, n%3)
	link := func(from, to int) {
		for i := from; i < min(to, f.Pages); i++ {
			page = append(strconv.AppendInt(append(page, `<a href="/page/`...), int64(i), 10), `">Read more</a>`...)
		}
	}
	random := rand.New(rand.NewPCG(uint64(f.numbers[r.Host]), uint64(n)))
	for range f.Across {
		other := strings.TrimSuffix(f.Seeds[random.IntN(f.Hosts)], "0")
		page = fmt.Appendf(page, `<a href="%s%d">Elsewhere</a>`, other, random.IntN(f.Pages))
	}
	link(0, 20)
	link(n*f.Fanout+1, (n+1)*f.Fanout+1)
	page = append(page, f.text[n*7919%(1<<20):][:max(f.PageSize-len(page), 0)]...)
	w.Header().Set("Content-Type", "text/html")
	w.Header().Set("Content-Length", strconv.Itoa(len(page)))
	_, _ = w.Write(page)
}

// Conduct is what a Farm's log says of a crawler.
type Conduct struct {
	// Pages counts distinct pages, and Repeats the further requests for them.
	Pages, Repeats int
	// TooEarly breaks the delay. Disallowed is under /private/, or comes before
	// the host's robots.txt was asked for.
	TooEarly, Disallowed int
}

// Judge reads the log.
func (f *Farm) Judge(delay time.Duration) Conduct {
	hits, seen := f.Hits(), map[string]bool{}
	c := Conduct{TooEarly: len(TooEarly(hits, delay))}
	for _, hit := range hits {
		switch {
		case hit.Target == "/robots.txt":
		case strings.HasPrefix(hit.Target, "/private/") || !seen[hit.Host+"/robots.txt"]:
			c.Disallowed++
		case seen[hit.Host+hit.Target]:
			c.Repeats++
		default:
			c.Pages++
		}
		seen[hit.Host+hit.Target] = true
	}
	return c
}

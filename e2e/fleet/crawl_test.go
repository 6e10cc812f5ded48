package fleet

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/crawltest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/storetest"
)

// With --resolve, no name reaches DNS.
const local = " --contact me@example.com --allow-private --resolve *=127.0.0.1 --backoff 1ms "

// web serves pages by "host/target". A page is the targets of its links, "->" and that of a redirect,
// or "=" and its text. A target such as //b.test/ gets the port.
type web struct {
	*crawltest.Web
	port string
}

func serve(t *testing.T, pages map[string]string) *web {
	s := new(web)
	s.Web = crawltest.NewWeb(func(w http.ResponseWriter, r *http.Request) {
		host, port, _ := strings.Cut(r.Host, ":")
		page, known := pages[host+r.RequestURI]
		page = strings.ReplaceAll(page, ".test/", ".test:"+port+"/")
		if target, isRedirect := strings.CutPrefix(page, "->"); isRedirect {
			http.Redirect(w, r, target, http.StatusMovedPermanently)
			return
		}
		if text, isText := strings.CutPrefix(page, "="); isText {
			_, _ = io.WriteString(w, text)
			return
		}
		if w.Header().Set("Content-Type", "text/html"); !known {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, "<title>Page</title>")
		for target := range strings.FieldsSeq(page) {
			fmt.Fprintf(w, "<a href=%q>link</a>", target)
		}
	})
	t.Cleanup(s.Close)
	url, err := s.Listen("127.0.0.1", nil)
	must(t, err)
	s.port = url[strings.LastIndexByte(url, ':'):]
	return s
}

func (s *web) url(name string) string { return "http://" + strings.Replace(name, "/", s.port+"/", 1) }

// rounds does those from first to last in two shards, and then finishes.
func (w *world) rounds(dir string, first, last int) clitest.Output {
	w.t.Helper()
	for round := first; round <= last; round++ {
		line := fmt.Sprintf("work %s --phase crawl --round %d --stagger 0s --shard ", dir, round)
		other := w.start(line + "1/2")
		w.run(0, line+"0/2")
		other.exits(0)
	}
	return w.run(0, "work "+dir+" --phase finish")
}

// stored returns the URLs of the pages in a crawl's files. It checks that each is there once, and that
// the index is that of the files.
func (w *world) stored(dir string) (urls []string) {
	w.t.Helper()
	index := w.read(dir + "/index.cdxj")
	if made := strings.ReplaceAll(w.run(0, "index --format cdxj @"+dir).Stdout, `"`+w.at(dir)+"/", `"`); made != index {
		w.t.Errorf("the index is\n%.1500s\nnot\n%.1500s", index, made)
	}
	for c, err := range cdxindex.Read(strings.NewReader(index)) {
		if must(w.t, err); !strings.HasSuffix(c.URL, "robots.txt") {
			urls = append(urls, c.URL)
		}
	}
	slices.Sort(urls)
	if distinct := slices.Compact(slices.Clone(urls)); len(distinct) != len(urls) {
		w.t.Errorf("%d records hold %d pages", len(urls), len(distinct))
	}
	return urls
}

func (w *world) fates(dir string) string {
	w.t.Helper()
	return w.run(0, "status --urls --format csv --fields url,state,status,depth,redirect "+dir).Stdout
}

// tangle has every way in which one domain can lead to another. With four partitions, most of its hosts lie apart.
var tangle = map[string]string{
	"a.test/robots.txt": "->//b.test/a-robots.txt", "b.test/a-robots.txt": "->//c.test/a-robots.txt",
	"c.test/a-robots.txt": "=User-agent: *\nDisallow: /private\nSitemap: http://d.test/map.xml",
	"d.test/map.xml":      "=<urlset><url><loc>http://a.test/listed</loc></url></urlset>",
	"a.test/":             "/private /1 //www.a.test/twin //f.test/outside", "a.test/1": "/2", "a.test/2": "/3",
	"g.test/robots.txt": "->//b.test/bounce-robots.txt", "b.test/bounce-robots.txt": "->//g.test/real-robots.txt",
	"g.test/real-robots.txt": "=User-agent: *\nDisallow: /no",
	"g.test/":                "/no /yes //a.test/3 //h.test/far", "a.test/3": "/4",
	"old.test/": "->//e.test/", "e.test/": "/inner //g.test/from-e", "h.test/far": "//i.test/farther",
}

func TestPartitionsFollowWhatOneCrawlerDoes(t *testing.T) {
	for _, rules := range []string{"--scope host", "--scope any --depth 2"} {
		t.Run(rules, func(t *testing.T) {
			t.Parallel()
			const delay = 30 * time.Millisecond
			w, site := onDisk(t, 0), serve(t, tangle)
			line := fmt.Sprint("crawl ", site.url("a.test/"), " ", site.url("old.test/"), " ", site.url("g.test/"), local, rules, " --delay ", delay)
			w.run(0, "plan "+line+" -o many --partitions 4 --rounds 9")
			w.rounds("many", 1, 9).Says("9 of 9 rounds done")
			if early := crawltest.TooEarly(site.Hits(), delay); len(early) > 0 {
				t.Errorf("too early: %+v", early)
			}
			w.run(0, line+" -o one")
			if got, want := w.fates("many"), w.fates("one"); got != want || !strings.Contains(got, "/listed,fetched") || strings.Count(got, "robots-denied") != 2 {
				t.Errorf("the partitions have\n%s\nand one crawler has\n%s", got, want)
			}
			if got, want := w.stored("many"), w.stored("one"); !slices.Equal(got, want) {
				t.Errorf("stored %s\nnot %s", got, want)
			}
		})
	}
}

// chain has hosts of three pages, each of which leads to the next.
func chain(hosts int) map[string]string {
	pages := map[string]string{}
	for i := range hosts {
		host := fmt.Sprintf("h%d.test", i)
		pages[host+"/"] = fmt.Sprintf("/1 //h%d.test/", (i+1)%hosts)
		pages[host+"/1"], pages[host+"/2"] = "/2", ""
	}
	return pages
}

func TestACrawlInS3IsOneCrawlAndGoesOn(t *testing.T) {
	w, site := onS3(t, 0), serve(t, chain(4))
	plan := "plan crawl " + site.url("h0.test/") + local + "--delay 0s --scope any -o @out "
	w.run(2, plan).Says("--partitions is required")
	w.run(0, plan+"--partitions 8 --rounds 1 --depth 1").Says("8 partitions", "core hours", "--phase crawl --round 1 --shard I/N")
	w.run(2, "work @out --phase finish").Says("round 1 of 1 has not begun")
	w.run(0, "work @out --phase crawl --shard 0/2")
	w.run(2, "work @out --phase finish").Says("round 1 is incomplete", "(1, 3, 5, 7)")
	w.run(2, "work @out --phase map").Says("is a crawl")
	w.rounds("@out", 1, 1).Says("still queued", "1 link on the way", "--rounds above 1")
	w.run(2, "work @out --phase crawl --round 2").Says("the last round")
	if s := w.status("@out"); s.State != "incomplete" || len(w.stored("out")) != 2 {
		t.Errorf("%+v with %s", s, w.stored("out"))
	}

	w.run(2, plan+"--partitions 4 --rounds 9").Says("8 partitions")
	w.run(2, plan+"--depth 9").Says("--rounds above 1")
	w.run(0, plan+"--depth 9 --rounds 6").Says("1 of them done")
	before := w.listing("out")
	if w.run(0, plan+"--depth 9 --rounds 6"); w.listing("out") != before {
		t.Error("the same plan has changed the directory")
	}
	w.run(2, "work @out --phase crawl --round 3").Says("round 2 is incomplete")
	w.run(0, "work @out --phase crawl --round 2")
	w.run(1, "query * --index @out").Says("has stored pages since")
	w.rounds("@out", 2, 6).Says("12 fetched")
	pages := slices.DeleteFunc(site.Hits(), func(hit crawltest.Hit) bool { return hit.Target == "/robots.txt" })
	if s := w.status("@out"); s.State != "complete" || len(w.stored("out")) != 12 || len(pages) != 12 {
		t.Errorf("%+v with %s after %d requests", s, w.stored("out"), len(pages))
	}

	w.run(0, "query * --index @out --status 200 --count").Prints("12\n")
	w.run(0, "run count --by tld @out --format csv").Prints("tld,count\ntest,12\n")
	w.run(0, "fetch --index @out -o h2.warc.gz "+site.url("h2.test/*")).Says("4 records")
	w.run(0, "status @out --by-host --format csv --fields host,fetched").Prints("host,fetched\nh0.test,3\nh1.test,3\nh2.test,3\nh3.test,3\n")
	w.run(0, "status @out --fields state,depth --format csv --url "+site.url("h3.test/2")).Prints("state,depth\nfetched,5\n")
	if report := w.run(0, "report @out").Stdout; !strings.Contains(report, "crawl of 4 hosts") || !strings.Contains(report, "<h2>Complete</h2>") {
		t.Errorf("the report is %.3000s", report)
	}

	w.run(0, plan+"--depth 9 --rounds 8")
	w.run(0, "work @out --phase crawl --round 7 --shard 0/8")
	w.proxy.Reset()
	w.run(0, "work @out --phase crawl --round 7 --shard 1/8").Says("1 with nothing to do")
	if requests := w.proxy.Requests(""); len(requests) > 8 {
		t.Errorf("a round with nothing to do takes %v", requests)
	}
	w.run(0, "work @out --phase crawl --round 7")
	w.run(0, "work @out --phase finish").Says("nothing to do")

	file := w.run(0, "status @out --fields file --format tsv --url "+site.url("h3.test/2")).Stdout
	must(t, w.store.Remove(t.Context(), w.at("out/"+words(file)[1])))
	for _, line := range []string{"status @out", "work @out --phase finish", "run links @out"} {
		w.run(1, line).Says(words(file)[1])
	}
}

func TestThePageBudgetHoldsForAllPartitions(t *testing.T) {
	t.Parallel()
	pages := map[string]string{"a.test/": "//b.test/ //c.test/ //d.test/"}
	for i := range 30 {
		pages["a.test/"] += fmt.Sprint(" /", i)
	}
	w, site := onDisk(t, 0), serve(t, pages)
	plan := "plan crawl " + site.url("a.test/") + " " + site.url("e.test/") + local + "--delay 0s --scope any -o out --partitions 4 "
	w.run(0, plan+"--rounds 5 --max-pages 20")
	w.rounds("out", 1, 5).Says("20 fetched", "for want of a page budget")
	w.run(0, plan+"--rounds 6")
	w.rounds("out", 6, 6).Says("35 fetched")
	if stored := w.stored("out"); len(stored) != 35 {
		t.Errorf("stored %s", stored)
	}
}

// wide returns a site that takes a while, and the plan of its crawl in one partition.
func (w *world) wide(pages int) (*web, string) {
	var links string
	for i := range pages {
		links += fmt.Sprint(" /", i)
	}
	site := serve(w.t, map[string]string{"a.test/": links})
	return site, "plan crawl " + site.url("a.test/") + local + "--delay 20ms --partitions 1 --rounds 1 -o @out "
}

func (s *web) await(t *testing.T, more int) {
	t.Helper()
	want := s.Count() + more
	eventually(t, "requests", func() bool { return s.Count() >= want })
}

func TestAWarningCommitsWhatAPartitionHas(t *testing.T) {
	w := onS3(t, 0)
	instance := w.mockMetadata()
	site, plan := w.wide(600)
	w.run(0, plan+"--lease 1h")
	for _, warn := range []func(*process){
		func(p *process) { must(t, p.Process.Signal(syscall.SIGTERM)) },
		func(*process) { instance.doomed.Store(true) },
	} {
		p := w.start("work @out --phase crawl --spot")
		site.await(t, 10)
		warn(p)
		p.exits(75)
		status := clitest.Rows[struct{ Fetched int }](t, w.run(0, "status @out --format jsonl").Stdout)[0]
		// Only robots.txt and the requests that were dropped are not among the pages.
		if status.Fetched < site.Count()-3 || strings.Contains(p.said(), "another owner") {
			t.Errorf("%d pages are kept after %d requests:\n%s", status.Fetched, site.Count(), p.said())
		}
	}
}

func TestAnOwnerThatCannotRenewStopsFetching(t *testing.T) {
	w := onS3(t, 0)
	site, plan := w.wide(300)
	w.run(0, plan+"--lease 4s --checkpoint 300ms")
	p := w.start("work @out --phase crawl")
	eventually(t, "checkpoints", func() bool { return strings.Count(w.listing("out"), ".warc.gz ") >= 3 })
	second := w.start("work @out --phase crawl")
	second.says("has another owner")
	must(t, second.Process.Signal(syscall.SIGTERM))
	second.exits(75)

	// A checkpoint costs what has changed, and not what is queued.
	var sizes []int64
	for info, err := range w.store.List(t.Context(), w.at("out/_crawl/p0000/state")) {
		must(t, err)
		sizes = append(sizes, info.Size)
	}
	if slices.Min(sizes) > slices.Max(sizes)/2 {
		t.Errorf("the checkpoints have %d bytes", sizes)
	}

	cut := make(chan struct{})
	defer close(cut)
	w.proxy.Inject(storetest.Fault{Op: "PutObject", Key: "/lease/", Before: func() { <-cut }, LoseRequest: true})
	p.exits(75)
	p.says("not renewed in time")
	w.proxy.Reset()
	w.rounds("@out", 1, 1)
	if stored := w.stored("out"); len(stored) != 301 || site.Count() > 301+200 || len(crawltest.TooEarly(site.Hits(), 20*time.Millisecond)) > 0 {
		t.Errorf("%d pages are stored after %d requests", len(stored), site.Count())
	}
	if strings.Contains(w.listing("out"), ".staged") {
		t.Errorf("files are left over:\n%s", w.listing("out"))
	}
}

func TestPartitionsFillWhatOneMachineDoes(t *testing.T) {
	t.Parallel()
	w := onDisk(t, 0)
	site := serve(t, map[string]string{"b.test/live": "", "c.test/moved": "->//d.test/new", "d.test/new": "", "e.test/lacking": "", "h.test/": ""})
	moved := func(from, to string) fixture.Page {
		return fixture.Page{URL: site.url(from), Status: 301, Header: "Location: " + site.url(to) + "\r\n"}
	}
	w.Write("archive/a.warc.gz", fixture.Archive(
		fixture.Page{URL: site.url("a.test/kept"), Body: "kept"}, fixture.Page{URL: site.url("g.test/target"), Body: "kept"},
		moved("f.test/old", "g.test/target"), moved("b.test/old", "e.test/lacking")))
	w.run(0, "index archive -o archive/index.cdxj")
	list := "h.test" + site.port + "\n"
	for _, name := range words("f.test/old a.test/kept b.test/live c.test/moved b.test/old d.test/missing a.test/kept") {
		list += site.url(name) + "\n"
	}
	w.Write("urls.txt", []byte(list))
	const line = "fill urls.txt --index archive" + local + "--delay 0s -o "
	w.run(0, "plan "+line+"many --partitions 5 --rounds 1")
	w.rounds("many", 1, 1).Says("still queued")
	if !strings.Contains(w.Read("many/urls.jsonl"), "not reached within the planned rounds") {
		t.Errorf("after one round:\n%s", w.Read("many/urls.jsonl"))
	}
	w.run(0, "plan "+line+"many --rounds 3")
	w.rounds("many", 2, 3).Says("7 URLs: 2 archived, 4 fetched, 1 failed")
	w.run(0, line+"one")
	outcomes := func(dir string) string {
		return w.run(0, "export "+dir+"/urls.jsonl --format csv --fields url,outcome,reason,final_url,status").Stdout
	}
	if got, want := outcomes("many"), strings.ReplaceAll(outcomes("one"), "archive/", w.Dir+"/archive/"); got != want {
		t.Errorf("the partitions have\n%s\nand one machine has\n%s", got, want)
	}
	if got, want := w.stored("many"), w.stored("one"); !slices.Equal(got, want) {
		t.Errorf("stored %s\nnot %s", got, want)
	}
}

func TestWhatAPlanCannotKeepIsRefused(t *testing.T) {
	t.Parallel()
	w, site := onDisk(t, 1), serve(t, chain(1))
	seed := site.url("h0.test/") + local + "--delay 0s "
	for flags, cause := range map[string]string{
		"--refresh 1h":                         "one machine",
		"--per-address":                        "one machine",
		"--header X-Key:hunter2":               "no secret",
		"--proxy http://me:hunter2@127.0.0.1":  "no secret",
		"http://me:hunter2@h0.test/":           "no secret",
		"--lease 1ms":                          "at least",
		"--time-limit 1s --delay 1s":           "twice",
		"--emit kubernetes --image warcmill:1": "containers cannot reach",
	} {
		out := w.run(2, "plan crawl "+seed+"-o out --partitions 2 "+flags).Says(cause)
		if _, err := os.Stat(w.Path("out")); err == nil || strings.Contains(out.Stderr, "hunter2") {
			t.Errorf("%s has left a directory, or shown a secret: %s", flags, out.Stderr)
		}
	}
	w.run(2, "crawl "+seed+"-o out --partitions 2").Says("--engine spark")
	w.run(0, "crawl "+seed+"-o one")
	w.run(0, "run links in -o run")
	w.run(0, "plan crawl "+seed+"-o many --partitions 2")
	for _, line := range []string{"plan crawl " + seed + "-o one --partitions 2", "plan crawl " + seed + "-o run --partitions 2", "crawl " + seed + "-o many"} {
		w.run(2, line).Says("choose another directory")
	}
	w.run(2, "work run --phase crawl").Says("holds no crawl")
}

func TestEveryPlanSaysWhatItCostsAndLimitsItsJobs(t *testing.T) {
	w := onS3(t, 3)
	const tagged = " --tag team=search --image warcmill:1 --queue spot --bare --emit "
	w.run(0, "plan anchors @in -o @run").Says("input: ", "core hours", "requests: 3 for input")
	for line, wants := range map[string][]string{
		"plan anchors @in -o @run" + tagged + "batch":                      {`"attemptDurationSeconds": 21600`, `"team": "search"`, `"propagateTags": true`},
		"plan anchors @in -o @run --shard-time 2h" + tagged + "kubernetes": {`"activeDeadlineSeconds": 7200`, `"team": "search"`, "ephemeral-storage"},
		"plan anchors @in -o @run --tag a=b --disk 1GiB --emit slurm":      {"--time=360", "--tmp=1024M", "--comment=a=b,warcmill-run="},
		"plan crawl a.test -o @web --partitions 9" + local + tagged + "batch": {
			`"size": 9`, `"attemptDurationSeconds": 25200`, "-round-10", "-finish-10",
		},
	} {
		script := w.run(0, line).Stdout
		for _, want := range wants {
			if !strings.Contains(script, want) {
				t.Errorf("%s lacks %s:\n%.2000s", line, want, script)
			}
		}
	}
	w.run(2, "plan anchors @in -o @run --tag a;b --emit slurm").Says("KEY=VALUE")
}

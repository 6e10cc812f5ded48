package run

import (
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

const crawl = "CC-MAIN-2025-05"

func serve(t *testing.T, sh *clitest.Shell, segments ...[][]byte) (*mirror.Server, []string) {
	server := mirror.New(t, mirror.Options{})
	sh.Env = append(sh.Env, "WARCMILL_DATA_URL="+server.URL, "WARCMILL_STALL=500ms", "WARCMILL_PATIENCE=5s")
	return server, server.AddCrawl(crawl, mirror.WARC, segments...)
}

func TestNetworkFaultsChangeNothingOrFailByName(t *testing.T) {
	sh := withSites(t, 10, 100)
	// A small file that changes is simply read again; this one is streamed.
	files, noise := sites(10, 100), make([]byte, 600<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	files[3] = append(fixture.Archive(fixture.Page{URL: "http://a.test/", Type: "image/png", Body: string(noise)}), files[3]...)
	sh.Write("in/03.warc.gz", files[3])
	sh.Run(0, words("run anchors in -o calm")...)
	server, keys := serve(t, sh, files)
	cut := mirror.Fault{Key: keys[3], Cut: mirror.Reset, After: 5000, Times: 1}
	for name, test := range map[string]struct {
		faults []mirror.Fault
		fails  bool
	}{
		"resets":         {faults: []mirror.Fault{{Key: ".warc.gz", Cut: mirror.Reset, After: 7001}}},
		"hangups":        {faults: []mirror.Fault{{Key: ".warc.gz", Cut: mirror.Hangup, After: 9000}}},
		"stall":          {faults: []mirror.Fault{{Key: ".warc.gz", Cut: mirror.Stall, After: 3000, Times: 2}}},
		"503s":           {faults: []mirror.Fault{{Status: http.StatusServiceUnavailable, Times: 25}}},
		"ignored-range":  {faults: []mirror.Fault{cut, {OnlyRanges: true, IgnoreRange: true}}},
		"changed-etag":   {faults: []mirror.Fault{cut, {OnlyRanges: true, ChangeETag: true}}, fails: true},
		"unheeded-match": {faults: []mirror.Fault{cut, {OnlyRanges: true, ChangeETag: true, IgnoreIfMatch: true}}, fails: true},
	} {
		command := words("run anchors --crawl " + crawl + " --kind warc -o " + name)
		server.Reset()
		if server.Inject(test.faults...); test.fails {
			if sh.Run(1, command...).Says(keys[3]); sh.Exists(name + "/_SUCCESS") {
				t.Fatalf("%s: _SUCCESS after a failure", name)
			}
			server.Reset()
		}
		sh.Run(0, command...)
		mustMatch(t, localAnswer(t, sh, name), localAnswer(t, sh, "calm"))
	}
}

func TestOneMissingFileAmong100(t *testing.T) {
	sh := clitest.New(t)
	files := sites(100, 1)
	late := files[57]
	files[57] = nil
	server, keys := serve(t, sh, files[:50], files[50:])
	command := words("run anchors --crawl " + crawl + " --kind warc -o out")
	if sh.Run(1, command...).Says(keys[57], "99 files is kept"); sh.Exists("out/_SUCCESS") {
		t.Fatal("_SUCCESS after a failure")
	}
	server.Put(keys[57], late)
	server.Reset()
	sh.Run(0, command...).Says("100 files", "100 pages")
	if requests := server.Requests(""); len(requests) != 1 || requests[0].Key != keys[57] {
		t.Errorf("the rerun asked for %+v", requests)
	}
}

func TestACommonCauseStopsTheRunSoon(t *testing.T) {
	for cause, fault := range map[string]mirror.Fault{
		"blocking this client": {Skip: 3, Status: http.StatusForbidden},
		"failures in a row":    {Key: ".warc.gz", Status: http.StatusUnauthorized},
	} {
		sh := clitest.New(t)
		server, keys := serve(t, sh, sites(200, 1))
		server.Inject(fault)
		sh.Env = append(sh.Env, "WARCMILL_PATIENCE=1s")
		sh.Run(1, words("run anchors --crawl "+crawl+" --kind warc -o out --workers 1")...).Says(cause)
		if len(server.Requests(keys[40])) > 0 {
			t.Errorf("%s: the run went on to file 40", cause)
		}
	}
}

func TestSmallestKindIsChosenAndSamplesProject(t *testing.T) {
	sh := clitest.New(t)
	server, _ := serve(t, sh, sites(10, 1), sites(10, 1))
	wats := server.AddCrawl(crawl, mirror.WAT, sites(1, 1), sites(1, 1))
	sh.Run(0, words("run anchors --dry-run --segments 1 --crawl "+crawl)...).
		Says("reading WAT", "128 characters", "1 file, ").Prints(server.URL + "/" + wats[1] + "\n")
	sh.Run(0, words("run anchors --kind warc --sample 20% --crawl "+crawl)...).Says("4 files", "projected for all 20 files", "CPU hours")
}

func TestPlanningTheRealListingAsksForNoFile(t *testing.T) {
	listing, err := os.ReadFile(testenv.Shared(t, "samples/commoncrawl/paths/track2/warc.paths.gz"))
	if err != nil {
		t.Fatal(err)
	}
	sh := clitest.New(t)
	server, _ := serve(t, sh)
	server.Put("crawl-data/CC-MAIN-2023-50/warc.paths.gz", listing)
	out := sh.Run(0, words("run anchors --kind warc --dry-run --crawl CC-MAIN-2023-50")...).Says("90,000 files, about")
	if lines, requests := strings.Count(out.Stdout, "\n"), len(server.Requests("")); lines != 90000 || requests > 20 {
		t.Errorf("%d files took %d requests", lines, requests)
	}
}

func TestSecretsStayOutOfRowsLogsAndState(t *testing.T) {
	sh := clitest.New(t)
	server, keys := serve(t, sh, sites(1, 1))
	signed := strings.Replace(server.URL, "//", "//user:hunter2@", 1) + "/" + keys[0] + "?X-Amz-Signature=hunter2"
	all := sh.Run(0, "ls", signed, "-o", "out").Stderr + sh.Read("out/_run/plan.json") + sh.Read("out/_manifest.json") + sh.Read("out/part-00000.jsonl")
	if all += sh.Run(1, "ls", strings.Replace(signed, ".gz", ".gone", 1)).Stderr; strings.Contains(all, "hunter2") {
		t.Error(all)
	}
}

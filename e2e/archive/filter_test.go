package archive_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

const (
	urlA = "http://a.test/"
	urlB = "http://b.test/"
)

func TestFilterKeepsCapturesTogether(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		records []string
		want    string
	}{
		"request first": {[]string{
			request("q1", urlA), response("r1", urlA, 200, "", with("q1")), label("m1", urlA, "eng", with("r1")),
			request("q2", urlA), response("r2", urlA, 404, "", with("q2")), label("m2", urlA, "eng", with("r2")),
		}, "q2 r2 m2"},
		"response first": {[]string{
			response("r1", urlA, 404, ""), request("q1", urlA, with("r1")), label("m1", urlA, "eng", with("q1")),
			response("r2", urlA, 200, ""), request("q2", urlA, with("r2")),
		}, "r1 q1 m1"},
		"no links, request first":  {[]string{request("q1", urlA), response("r1", urlA, 200, ""), request("q2", urlA), response("r2", urlA, 404, ""), label("m2", urlA, "eng")}, "q2 r2 m2"},
		"no links, response first": {[]string{response("r1", urlA, 404, ""), request("q1", urlA), response("r2", urlA, 200, ""), request("q2", urlA)}, "r1 q1"},
		"a request that failed":    {[]string{request("q0", urlB), request("q1", urlA), response("r1", urlA, 404, "")}, "q1 r1"},
		"conversion and revisit": {[]string{
			response("r1", urlA, 404, ""), record("conversion", "c1", urlA, "text", "WARC-Refers-To: <urn:test:r1>"),
			record("revisit", "v2", urlA, "HTTP/1.1 200 OK\r\n\r\n", "WARC-Refers-To: <urn:test:r1>"), label("m1", urlA, "eng", with("r1")),
		}, "r1 c1 m1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sh := clitest.New(t)
			sh.Write("a.warc", plain(append([]string{warcinfo("info")}, c.records...)...))
			equal(t, "ids", ids(sh.Run(0, args("filter a.warc --status 404 --compress none")...).Stdout), "info "+c.want)
		})
	}
}

// Concurrent crawlers interleave the records of their captures.
func TestFilterInterleavedCaptures(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	var all, want []string
	for group := range 300 {
		var records []string
		wanted := map[string]bool{}
		for i := range 5 {
			id, url, status := fmt.Sprint(group, "-", i), fmt.Sprintf("http://a.test/%d", random.IntN(3)), 200+100*random.IntN(2)
			capture := []string{request("q"+id, url, with("r"+id)), response("r"+id, url, status, ""), label("m"+id, url, "eng", with("r"+id))}
			for _, r := range capture {
				records, wanted[r] = append(records, r), status == 300
			}
		}
		random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		all = append(all, records...)
		want = append(want, slices.DeleteFunc(records, func(r string) bool { return !wanted[r] })...)
	}
	sh := clitest.New(t)
	sh.Write("a.warc", plain(all...))
	sh.Run(0, args("filter a.warc --status 3xx --compress none")...).Prints(string(plain(want...)))
}

func TestFilterByLanguage(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("a.warc", plain(warcinfo("info"),
		request("q1", urlA), response("r1", urlA, 200, "<html lang=en>eins", with("q1")), label("m1", urlA, "deu", with("r1")),
		request("q2", urlB), response("r2", urlB, 200, "<html lang=de>two", with("q2")), label("m2", urlB, "eng", with("r2")),
		response("r3", "http://c.test/", 404, "<html lang=de>drei"), request("q3", "http://c.test/", with("r3")),
	))
	for flags, want := range map[string]string{
		`--where type=="request"&&status==200`: "info q1 q2",
		`--where type!="request" --lang de`:    "info r1 m1 r3",
		"--lang de":                            "info q1 r1 m1 r3 q3",
		`--where language=="en"`:               "info q2 r2 m2",
		"--lang de --record-type request":      "q1 q3",
		"--record-type warcinfo,metadata":      "info m1 m2",
	} {
		equal(t, flags, ids(sh.Run(0, args("filter a.warc --compress none "+flags)...).Stdout), want)
	}
	for kind, want := range map[string][]string{"wat": {"", urlA, urlA, urlA}, "wet": {"", urlA}} {
		sh.Run(0, "convert", "a.warc", "-o", "a."+kind)
		sh.Run(0, "filter", "a."+kind, "--lang", "de", "--where", `host != "c.test"`, "-o", "de."+kind)
		var urls []string
		for _, r := range list(t, sh, "de."+kind) {
			urls = append(urls, r.URL)
		}
		equal(t, kind, fmt.Sprint(urls), fmt.Sprint(want))
	}
	equal(t, "WAT records of 404", strings.Count(sh.Run(0, args("filter a.wat --status 404 --compress none")...).Stdout, `{"Container"`), 2)
	sh.Run(1, args("filter a.wet --status 404")...).Says("WET files hold no headers")
}

func TestFilterKeepsBytesAndNeverWritesAnEmptyFile(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	odd := response("odd", "<http://a.test/>", 200, "\xff", "x-odd:\tcaf\xe9  ", "X-Folded: a\r\n b")
	sh.Write("a.warc", plain(odd, response("b", urlB, 200, "")))
	sh.Run(0, args("filter a.warc --domain a.test -o out.warc.gz")...).Says("2 records, 1 kept")
	equal(t, "output", gunzip(t, sh.Read("out.warc.gz")), odd)

	sh.Run(0, args("filter a.warc --domain c.test -o none.warc.gz")...).Says("0 kept")
	equal(t, "first record", list(t, sh, "none.warc.gz")[0].Type, "warcinfo")
	sh.Run(2, args("filter a.warc -o x.warc")...).Says("--record-type")
	sh.Run(2, args("filter a.warc --record-type= -o x.warc")...).Says("empty")
}

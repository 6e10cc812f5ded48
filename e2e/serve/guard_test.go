package serve_test

import (
	"strings"
	"testing"
)

func TestWrongStarts(t *testing.T) {
	t.Parallel()
	sh := indexed(t, bakery()...)
	sh.Run(2, "serve").Says("name the directory")
	sh.Run(2, words("serve index warcs")...).Says("warcs is no index, run or crawl")
	sh.Run(2, words("serve warcs/in.warc.gz")...).Says("is no directory")
	sh.Run(1, words("serve gone")...).Says("gone: no such file")
	sh.Run(2, words("serve index --archives gone")...).Says("--archives", "gone")
	sh.Run(2, words("serve index --listen here")...).Says("--listen must be HOST:PORT")
	sh.Run(2, words("serve index --allow-host http://a.test/")...).Says("--allow-host takes one name")
	sh.Run(2, words("serve index --ranks gone.csv")...).Says("gone.csv")
	taken := strings.TrimPrefix(serve(t, sh, "index").base, "http://")
	sh.Run(1, words("serve index --listen "+taken)...).Says(taken+" is in use", "--listen").Prints("")
}

func TestStrangersAreRefused(t *testing.T) {
	t.Parallel()
	a := serve(t, indexed(t, bakery()...), "index --allow-host Search.test")
	for header, want := range map[string]int{
		"Host: localhost:1": 200, "Host: [::1]:1": 200, "Host: search.test.": 200,
		"Host: other.test": 421, "Host: localhost.other.test": 421, "Host: 127.0.0.1.other.test": 421,
		"Sec-Fetch-Site: none": 200, "Sec-Fetch-Site: same-origin": 200, "Sec-Fetch-Site: same-site": 403, "Sec-Fetch-Site: cross-site": 403,
		"Origin: " + a.base: 200, "Origin: http://other.test": 403, "Origin: null": 403,
	} {
		for _, path := range words("/dirs/index/search?q=rye /api/dirs/index/search?q=rye") {
			got := a.do("GET", path, header)
			if got.status != want || strings.Contains(got.body, "bread.test") != (want == 200) {
				t.Errorf("%s with %s has the status %d, want %d", path, header, got.status, want)
			}
			if !strings.HasPrefix(got.header.Get("Content-Security-Policy"), "default-src 'none'") || got.header.Get("Referrer-Policy") != "no-referrer" {
				t.Errorf("%s with %s has the headers %v", path, header, got.header)
			}
		}
	}
	for _, method := range words("POST PUT DELETE OPTIONS") {
		if got := a.do(method, "/api/dirs"); got.status != 405 || got.header.Get("Allow") != "GET, HEAD" {
			t.Errorf("%s has the status %d", method, got.status)
		}
	}
	if got := a.do("HEAD", "/dirs"); got.status != 200 || got.body != "" {
		t.Errorf("HEAD has the status %d", got.status)
	}
	for _, path := range words("/dirs/index/_manifest.json /dirs/..%2fwarcs/report /assets/..%2fpage.html /dirs/index/page?url=warcs/in.warc.gz") {
		a.get(404, path)
	}
}

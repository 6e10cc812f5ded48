package serve

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/warcmill/warcmill/internal/store"
)

func TestOnlyAnExplicitHostLeavesLoopback(t *testing.T) {
	for address, want := range map[string]string{"80": loopback, ":0": loopback, "[::1]:80": "::1", "0.0.0.0:80": "0.0.0.0", "": "", "a.test": "", ":70000": ""} {
		if host, _, err := splitAddress(address); host != want || (err != nil) != (want == "") {
			t.Errorf("%q has the host %q, with %v; want %q", address, host, err, want)
		}
	}
	for ip, warns := range map[string]bool{"127.0.0.1": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.1": true} {
		if warning := exposure(&net.TCPAddr{IP: net.ParseIP(ip)}); (warning != nil) != warns {
			t.Errorf("%s gives the warning %v", ip, warning)
		}
	}
}

func TestWorkIsBoundedInNumberAndTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{turns: make(chan struct{}, 2)}
		endless := s.answering(func(ctx context.Context, c *call) *reply {
			<-ctx.Done()
			return c.fail(ctx.Err())
		})
		statuses := make(chan int)
		for range 3 {
			go func() {
				w := httptest.NewRecorder()
				endless(w, httptest.NewRequest(http.MethodGet, "/api/", nil))
				statuses <- w.Code
			}()
		}
		got := []int{<-statuses, <-statuses, <-statuses}
		if !slices.Equal(got, []int{503, 504, 504}) || len(s.turns) > 0 {
			t.Errorf("statuses %v, with %d turns left taken", got, len(s.turns))
		}
	})
}

func TestOnlyWebURLsBecomeLinks(t *testing.T) {
	for url, want := range map[string]bool{
		"http://a.test/": true, "HTTPS://a.test": true, "javascript:alert(1)//http://a": false, " http://a.test/": false,
		"data:text/html,x": false, "//a.test/": false, "http:/dirs": false, "http://a.test/ and more": false, "": false,
	} {
		if isWebURL(url) != want {
			t.Errorf("isWebURL(%q) is %v", url, !want)
		}
	}
}

func FuzzMovedArchivesAreBelowARoot(f *testing.F) {
	for _, name := range []string{"a/b.warc.gz", "../../x", "/..", "s3://b/../x", "https://a.test/%2e%2e/x?y", "http://[", ""} {
		f.Add(name)
	}
	a := &archives{roots: []string{"/warcs"}}
	f.Fuzz(func(t *testing.T, name string) {
		_, moved := a.places(name, nil)
		if len(moved) > maxDepth || slices.ContainsFunc(moved, func(place string) bool { return !store.IsWithin("/warcs", place) }) {
			t.Errorf("%q is looked for in %q", name, moved)
		}
	})
}

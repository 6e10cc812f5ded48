package fetch

import (
	"math/rand/v2"
	"path"
	"strings"
	"testing"
)

func TestPayloadPaths(t *testing.T) {
	for _, c := range [][3]string{
		{"https://Example.com/a/Annual%20Report.PDF?x=1.html#y", "application/pdf", "example.com/0000012-annual-report.pdf"},
		{"https://example.com", "text/html", "example.com/0000012-index.html"},
		{"https://example.com:8080/view.php", "image/png", "example.com/0000012-view.png"},
		{"https://example.com/data.tar", "application/octet-stream", "example.com/0000012-data.tar"},
		{"https://example.com/setup.exe", "", "example.com/0000012-setup-exe.bin"},
		{"https://aux.example.com/..%2f..%2f.bashrc", "", "host-aux.example.com/0000012-index.bashrc"},
		{"", "", "no-host/0000012-index.bin"},
	} {
		if got := payloadPath(11, c[0], c[1]); got != c[2] {
			t.Errorf("%q: got %q, want %q", c[0], got, c[2])
		}
	}
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"http://", "..", ".", "/", `\`, "%2e", "%2f", "%00", "\n", "-", "_fetch", "É", "K", ":", "@", "a", strings.Repeat("long", 99)}
	for range 20_000 {
		url := pieces[0]
		for range random.IntN(9) {
			url += pieces[random.IntN(len(pieces))]
		}
		if got := payloadPath(11, url, ""); !isPayloadPath(got, 12) || isPayloadPath(got, 11) || path.Clean(got) != got || len(got) > 200 {
			t.Fatalf("%q gives %q", url, got)
		}
	}
}

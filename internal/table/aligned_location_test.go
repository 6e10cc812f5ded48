package table

import (
	"slices"
	"strings"
	"testing"
)

func TestTableLeavesOutTheLocationBeforeItCutsAURL(t *testing.T) {
	const short, long = "http://a.test/", "http://a.test/a/rather/long/path"
	const whole, omitted = "target          file       offset  length\n", "target\n"
	const shortRow = short + "  a.warc.gz       0      10\n"
	columns := []Column{{Name: "target"}, {Name: "file"}, {Name: "offset", Type: Int}, {Name: "length", Type: Int}}
	for name, c := range map[string]struct {
		width int
		// An empty target stands for a Flush.
		targets []string
		want    string
		omits   bool
	}{
		"room for all":     {45, []string{short}, whole + shortRow, false},
		"no room":          {45, []string{short, long}, omitted + short + "\n" + long + "\n", true},
		"a later URL":      {45, []string{short, "", long, "", short}, whole + shortRow + omitted + long + "\n" + short + "\n", true},
		"still no room":    {20, []string{long}, omitted + "a.test/a/…/long/path\n", true},
		"all but a scheme": {26, []string{long}, omitted + "…a.test/a/rather/long/path\n", true},
		"wide characters":  {13, []string{"http://a.test/日本語の頁"}, omitted + "a.tes… 語の頁\n", true},
		"text that is cut": {41, []string{"no URL, but long"}, whole + "no URL, but l…  a.warc.gz       0      10\n", false},
		"no terminal":      {0, []string{short}, whole + shortRow, false},
	} {
		var out strings.Builder
		var notices [][]string
		w, err := NewWriter(&out, Table, columns, Options{Width: c.width, OnOmit: func(names []string) { notices = append(notices, names) }})
		if err != nil {
			t.Fatal(err)
		}
		for _, target := range c.targets {
			// Close returns any error of these.
			if target == "" {
				_ = w.Flush()
			} else {
				_ = w.Write([]Cell{{Text: []byte(target)}, {Text: []byte("a.warc.gz")}, {Int: 0}, {Int: 10}})
			}
		}
		if err := w.Close(); err != nil || out.String() != c.want {
			t.Errorf("%s: got %v and\n%s", name, err, &out)
		}
		saidOnce := len(notices) == 1 && slices.Equal(notices[0], []string{"file", "offset", "length"})
		if c.omits && !saidOnce || !c.omits && notices != nil {
			t.Errorf("%s: the notices are %v", name, notices)
		}
	}
}

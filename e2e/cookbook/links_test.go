package cookbook

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

var (
	link        = regexp.MustCompile(`\]\(([^):\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func prose(t *testing.T, page string) string { return fenced.ReplaceAllString(readFile(t, page), "") }

func anchorsOf(t *testing.T, page string) (anchors []string) {
	for _, m := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return anchors
}

func TestLinksResolveAndReachEveryPage(t *testing.T) {
	pages := []string{"README.md"}
	for i := 0; i < len(pages); i++ {
		for _, m := range link.FindAllStringSubmatch(prose(t, pages[i]), -1) {
			file, anchor, _ := strings.Cut(m[1], "#")
			target := pages[i]
			if file != "" {
				target = path.Join(path.Dir(pages[i]), file)
			}
			if _, err := os.Stat(filepath.Join(testenv.Root(), target)); err != nil || anchor != "" && !slices.Contains(anchorsOf(t, target), anchor) {
				t.Errorf("%s links to %s, which is not there", pages[i], m[1])
			} else if path.Ext(target) == ".md" && !slices.Contains(pages, target) {
				pages = append(pages, target)
			}
		}
	}
	all, err := fs.Glob(os.DirFS(testenv.Root()), "docs/*/*.md")
	if err != nil || len(all) == 0 {
		t.Fatal("there is no manual:", err)
	}
	for _, page := range all {
		if !slices.Contains(pages, page) {
			t.Errorf("no link leads from the README to %s", page)
		}
	}
}

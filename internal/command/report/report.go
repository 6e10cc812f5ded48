// Package report describes a run or a crawl in one web page, which loads
// nothing and runs no script. Every list on it has a greatest length.
package report

import (
	"context"
	"crypto/sha256"
	_ "embed" // for the template and the style sheet
	"encoding/base64"
	"encoding/json"
	"html/template"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/sharded"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/safetext"
	"github.com/warcmill/warcmill/internal/store"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	style string
)

// maxText is the most characters of any one text on the page.
const maxText = 400

// A Report describes a directory as it was when it was read. It is safe for concurrent use.
type Report struct {
	// One of Run and Crawl is set.
	Run   *rundir.Status
	Crawl *crawl.Status

	page *page
}

// Read describes the run or crawl that was given dir as its output.
func Read(ctx context.Context, s store.Store, dir string) (_ *Report, err error) {
	r := new(Report)
	if shared := (sharded.Dir{Store: s, Path: dir}); crawldir.IsCrawl(dir) || shared.Exists(ctx) {
		r.page, r.Crawl, err = ofCrawl(ctx, shared)
	} else {
		r.page, r.Run, err = ofRun(ctx, rundir.At(s, dir))
	}
	if err != nil {
		return nil, err
	}
	r.page.Dir, r.page.Written = store.Redact(dir), moment(time.Now())
	return r, nil
}

// Write writes the whole page for dir. Of a crawl it also returns the Status, whose
// Verdict is for the caller to give.
func Write(ctx context.Context, w io.Writer, s store.Store, dir string) (crawled *crawl.Status, err error) {
	r, err := Read(ctx, s, dir)
	if err != nil {
		return nil, err
	}
	return r.Crawl, r.page.write(w)
}

// Title says what was run or crawled.
func (r *Report) Title() string { return r.page.Title }

// Verdict says in a few words how complete the work is.
func (r *Report) Verdict() string { return r.page.Verdict }

// Tone is the class that gives the Verdict its colour.
func (r *Report) Tone() string { return string(r.page.Tone) }

// Sections returns the body of the report, for a page that has the [Style].
func (r *Report) Sections() (template.HTML, error) {
	var markup strings.Builder
	err := templates().ExecuteTemplate(&markup, "sections", r.page)
	return template.HTML(markup.String()), err
}

// MarshalJSON gives the words and tables of the page, without its drawings.
func (r *Report) MarshalJSON() ([]byte, error) { return json.Marshal(r.page) }

// Style returns the style sheet.
func Style() string { return style }

func (p *page) write(w io.Writer) error { return templates().Execute(w, p) }

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		// The template escapes markup; this adds control characters and length.
		"text":   func(s string) string { return safetext.Short(s, maxText) },
		"style":  func() template.CSS { return template.CSS(style) },
		"policy": policy,
	}).Parse(pageSource))
})

// policy lets a browser apply our style sheet and nothing else, should markup
// ever get past the template.
func policy() string {
	sum := sha256.Sum256([]byte(style))
	return "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }

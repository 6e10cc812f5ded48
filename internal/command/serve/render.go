package serve

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/warcmill/warcmill/internal/command/report"
)

//go:embed web
var web embed.FS

// templates has the layout with each view, by the view's name.
var templates = sync.OnceValue(func() map[string]*template.Template {
	views := map[string]*template.Template{}
	files, _ := fs.Glob(web, "web/*.html") // The pattern is valid.
	for _, file := range files {
		name := strings.TrimSuffix(path.Base(file), ".html")
		views[name] = template.Must(template.New("layout.html").Funcs(templateFuncs()).ParseFS(web, "web/layout.html", file))
	}
	return views
})

func addAssets(mux *http.ServeMux) {
	add := func(name, mediaType, before string) {
		own, _ := web.ReadFile("web/" + name) // It is embedded.
		asset := &reply{status: http.StatusOK, mediaType: mediaType, body: append([]byte(before), own...)}
		mux.HandleFunc("/assets/"+name, func(w http.ResponseWriter, _ *http.Request) { asset.send(w) })
	}
	add("app.css", "text/css; charset=utf-8", report.Style())
	add("app.js", "text/javascript; charset=utf-8", "")
	add("icon.svg", "image/svg+xml", "")
}

const (
	htmlType = "text/html; charset=utf-8"
	jsonType = "application/json"
	textType = "text/plain; charset=utf-8"
)

// A reply is whole before any of it is sent, so that a late error still has its status.
type reply struct {
	status    int
	mediaType string
	header    map[string]string
	body      []byte
}

func (r *reply) send(w http.ResponseWriter) {
	for name, value := range r.header {
		w.Header().Set(name, value)
	}
	switch r.status {
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", "GET, HEAD")
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "5")
	}
	w.Header().Set("Content-Type", r.mediaType)
	w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // The reader may have gone.
}

func redirect(target string) *reply {
	return &reply{status: http.StatusFound, mediaType: htmlType, header: map[string]string{"Location": target}}
}

// A screen is what the layout is given. View and Problem may both be set.
type screen[V any] struct {
	*call
	View    *V
	Problem *problem
}

func (c *call) fail(err error) *reply { return render[struct{}](c, "layout", nil, err) }

func render[V any](c *call, template string, view *V, failure error) *reply {
	s := screen[V]{call: c, View: view}
	r := &reply{status: http.StatusOK}
	if failure != nil {
		s.Problem = problemOf(failure)
		r.status = s.Problem.Status
		c.Title = cmp.Or(s.Problem.Title, c.Title)
	}
	var body bytes.Buffer
	var err error
	switch {
	case !c.isAPI:
		r.mediaType = htmlType
		err = templates()[template].Execute(&body, s)
	case failure != nil:
		r.mediaType = jsonType
		err = json.NewEncoder(&body).Encode(map[string]*problem{"error": s.Problem})
	default:
		r.mediaType = jsonType
		err = json.NewEncoder(&body).Encode(view)
	}
	if err != nil {
		return &reply{status: http.StatusInternalServerError, mediaType: textType, body: []byte(err.Error())}
	}
	r.body = body.Bytes()
	return r
}

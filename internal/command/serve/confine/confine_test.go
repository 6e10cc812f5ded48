package confine

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/store"
)

func TestPathsStayBelowTheRoots(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"real/a", "real/sub/b", "real-2/c", "other/d", "private/e"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(name), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"root": "real", "real/in": "sub/b", "real/over": "../other/d", "real/out": "../private/e", "real/up": "../private"} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	s := New(store.New(store.Options{}), "root", "other")
	for name, want := range map[string]error{
		"root/a": nil, "real/a": nil, "root/sub/../a": nil, "root/in": nil, "root/over": nil, "root/gone": fs.ErrNotExist,
		"root/out": ErrOutside, "root/up/e": ErrOutside, "root/../private/e": ErrOutside, "real-2/c": ErrOutside, "private/gone": ErrOutside,
	} {
		if _, err := store.ReadAll(t.Context(), s, name); !errors.Is(err, want) {
			t.Errorf("reading %s gives %v, want %v", name, err, want)
		}
		if _, err := s.Stat(t.Context(), name); !errors.Is(err, want) {
			t.Errorf("asking for %s gives %v, want %v", name, err, want)
		}
	}
	var last error
	for info, err := range s.List(t.Context(), "root") {
		last = err
		if strings.HasSuffix(info.Name, "out") || strings.HasSuffix(info.Name, "/e") {
			t.Errorf("%s is listed", info.Name)
		}
	}
	if !errors.Is(last, ErrOutside) {
		t.Errorf("the listing ends with %v", last)
	}
	if store.Put(t.Context(), s, "root/new", nil) == nil || s.Remove(t.Context(), "root/a") == nil || s.Link(t.Context(), "root/a", "root/new") == nil {
		t.Error("the store writes")
	}
}

func TestURLsStayBelowTheRoots(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write([]byte(r.RequestURI)) }))
	defer server.Close()
	s := New(store.New(store.Options{}), server.URL+"/warcs/")
	for path, want := range map[string]string{
		"/warcs/a/b": "/warcs/a/b", "/warcs/a?admin=1": "/warcs/a", "/warcs/%252e%252e/x": "/warcs/%252e%252e/x",
		"/x": "", "/warcs-2/x": "", "/warcs/../x": "", "/warcs/%2e%2e/x": "", "/warcs/a%2f..%2f..%2fx": "", `/warcs/a\..\..\x`: "", "/warcs/..;/x": "",
	} {
		got, err := store.ReadAll(t.Context(), s, server.URL+path)
		if string(got) != want || errors.Is(err, ErrOutside) != (want == "") {
			t.Errorf("%s asks for %q, with %v; want %q", path, got, err, want)
		}
	}
}

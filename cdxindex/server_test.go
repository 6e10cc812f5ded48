package cdxindex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/sharing"
	"github.com/warcmill/warcmill/internal/store/polite"
	"github.com/warcmill/warcmill/internal/testenv"
)

func impatient(t *testing.T) context.Context {
	return sharing.WithClient(t.Context(), polite.New(polite.Options{Backoff: time.Millisecond, Patience: time.Nanosecond}))
}

func serve(t *testing.T, handler http.HandlerFunc) *Index {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return NewServer(server.URL + "/CC-MAIN-2026-01-index")
}

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestASecondPageThatFails(t *testing.T) {
	lines := numberedLines(6)
	for name, fault := range map[string]http.HandlerFunc{
		"503":      reply(503, ""),
		"400":      reply(400, `{"message": "Error: storage"}`),
		"empty":    reply(200, ""),
		"cut line": reply(200, lines[2]+lines[3][:20]),
		"trailer":  reply(200, lines[2]+"Internal Error\n"),
		"dies": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, lines[2])
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		},
	} {
		t.Run(name, func(t *testing.T) {
			failures := 2
			index := serve(t, func(w http.ResponseWriter, r *http.Request) {
				switch page, err := strconv.Atoi(r.FormValue("page")); {
				case err != nil:
					reply(200, `{"pages": 3, "pageSize": 5, "blocks": 11}`)(w, r)
				case page == 1 && failures > 0:
					failures--
					fault(w, r)
				default:
					reply(200, lines[2*page]+lines[2*page+1])(w, r)
				}
			})
			if got, errs := collect(index.Search(impatient(t), mustParse(t, "*.test")...)); !slices.Equal(linesOf(got), lines) || len(errs) > 0 {
				t.Errorf("got %v, %v", got, errs)
			}
			failures = 100
			got, errs := collect(index.Search(impatient(t), mustParse(t, "*.test")...))
			if !slices.Equal(linesOf(got), slices.Concat(lines[:2], lines[4:])) || len(errs) != 1 || !strings.Contains(errs[0].Error(), "page 2 of 3") {
				t.Errorf("got %v, %v", got, errs)
			}
		})
	}
}

func TestNoCapturesIsNotAnError(t *testing.T) {
	line := numberedLines(1)[0]
	for _, none := range []http.HandlerFunc{reply(404, `{"message": "No Captures found for: x"}`), reply(404, `{"error": "No Captures found for: x"}`), reply(200, "")} {
		index := serve(t, func(w http.ResponseWriter, r *http.Request) {
			map[string]http.HandlerFunc{"": reply(200, `{"pages": 2}`), "0": none, "1": reply(200, line)}[r.FormValue("page")](w, r)
		})
		if got, errs := collect(index.Search(impatient(t), mustParse(t, "*.test")...)); len(got) != 1 || len(errs) > 0 {
			t.Errorf("got %v, %v", got, errs)
		}
	}
	for _, wrong := range []http.HandlerFunc{reply(404, "<html>"), reply(200, "<html>"), reply(200, "{}"), reply(200, "")} {
		_, errs := collect(serve(t, wrong).Search(impatient(t), mustParse(t, "a.test", "b.test", "c.test", "d.test", "e.test")...))
		if len(errs) != maxFailures+1 || !errors.Is(errs[maxFailures], errGaveUp) {
			t.Errorf("got %v", errs)
		}
	}
}

func TestWhatAServerIsAsked(t *testing.T) {
	var asked []string
	index := serve(t, func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.FormValue("matchType")+" "+r.FormValue("url"))
		reply(200, `{"pages": 0}`)(w, r)
	})
	collect(index.Search(impatient(t), mustParse(t, "www.www1.c.test:81/x/*", "sub.b.test/inside", "*.b.test", "a.test/m%FCn")...))
	if want := []string{"prefix http://a.test/m%25", "exact http://a.test/m%FCn", "domain http://b.test/", "prefix http://c.test:81/x/"}; !slices.Equal(asked, want) {
		t.Errorf("got %q", asked)
	}
}

func TestRecordedReplies(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "samples/commoncrawl/cdx-server-replies"), "*", "*.jsonl"))
	statuses, captures := map[int]int{}, 0
	var current struct {
		URL    string
		Params struct{ URL, ShowNumPages, MatchType string } `json:"request_params"`
		Status int                                           `json:"response_status_code"`
		Text   string                                        `json:"response_text"`
	}
	index := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch recordedCount := current.Params.ShowNumPages != ""; {
		case recordedCount == (r.FormValue("showNumPages") != ""):
			reply(current.Status, current.Text)(w, r)
		case recordedCount:
			reply(404, `{"message": "No Captures found"}`)(w, r)
		default:
			reply(200, `{"pages": 1}`)(w, r)
		}
	})
	for _, file := range files {
		text, _ := os.ReadFile(file)
		for line := range strings.Lines(string(text)) {
			current.Params.URL, current.Params.ShowNumPages = "", ""
			if json.Unmarshal([]byte(line), &current) != nil || current.Params.URL == "" || strings.Contains(current.URL, "archive.org") {
				continue
			}
			pattern, err := ParsePattern(current.Params.URL)
			if err != nil {
				t.Fatal(err)
			}
			got, errs := collect(index.Search(impatient(t), pattern))
			var rows []string
			for _, c := range got {
				rows = append(rows, fmt.Sprint(c.URL, c.Timestamp, c.Offset))
			}
			var want []string
			for row := range strings.Lines(current.Text) {
				var fields map[string]string
				if json.Unmarshal([]byte(row), &fields) == nil && fields["urlkey"] != "" {
					offset, _ := strconv.Atoi(fields["offset"])
					want = append(want, fmt.Sprint(fields["url"], fields["timestamp"], offset))
				}
			}
			fails := current.Status != 200 && !strings.Contains(current.Text, "No Captures")
			if !slices.Equal(rows, want) || fails != (len(errs) > 0) {
				t.Errorf("%.300s\ngives %d captures of %d, %v", line, len(got), len(want), errs)
			}
			statuses[current.Status]++
			captures += len(got)
		}
	}
	t.Logf("replies by status: %v; %d captures", statuses, captures)
	if statuses[200] == 0 || statuses[404] == 0 || captures == 0 {
		t.Error("too little was replayed")
	}
}

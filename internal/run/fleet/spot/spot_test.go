package spot

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

func watch(t *testing.T, service http.HandlerFunc) (w *Watcher, warnings *[]string) {
	server := httptest.NewServer(service)
	t.Cleanup(server.Close)
	warnings = new([]string)
	return &Watcher{Endpoint: server.URL, Interval: time.Millisecond, Warn: func(m string) { *warnings = append(*warnings, m) }}, warnings
}

func TestWaitRenewsItsToken(t *testing.T) {
	var tokens, polls atomic.Int64
	w, warnings := watch(t, func(reply http.ResponseWriter, req *http.Request) {
		switch {
		case req.Method == http.MethodPut && req.URL.Path == "/latest/api/token" && req.Header.Get("X-aws-ec2-metadata-token-ttl-seconds") != "":
			fmt.Fprint(reply, tokens.Add(1))
		case req.Header.Get("X-aws-ec2-metadata-token") != fmt.Sprint(tokens.Load()), polls.Add(1) == 3:
			reply.WriteHeader(http.StatusUnauthorized)
		case polls.Load() > 5 && req.URL.Path == "/latest/meta-data/spot/instance-action":
			fmt.Fprint(reply, `{"action": "stop", "time": "2026-01-05T08:22:00Z"}`)
		default:
			http.NotFound(reply, req)
		}
	})
	if n := w.Wait(t.Context()); n.Action != "stop" || n.Time.Minute() != 22 || tokens.Load() != 2 || len(*warnings) > 0 {
		t.Errorf("notice %+v after %d tokens, with warnings %q", n, tokens.Load(), *warnings)
	}
}

func TestBadServiceGivesOneWarningAndNoNotice(t *testing.T) {
	for name, service := range map[string]http.HandlerFunc{
		"disabled": func(reply http.ResponseWriter, _ *http.Request) { reply.WriteHeader(http.StatusForbidden) },
		"page":     func(reply http.ResponseWriter, _ *http.Request) { fmt.Fprint(reply, "<html>") },
		"hangup":   func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"no token is good": func(reply http.ResponseWriter, req *http.Request) {
			if req.Method == http.MethodGet {
				reply.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(reply, "token")
		},
	} {
		w, warnings := watch(t, service)
		if first, second := w.Check(t.Context()), w.Check(t.Context()); first != nil || second != nil || len(*warnings) != 1 {
			t.Errorf("%s: %v, %v, with warnings %q", name, first, second, *warnings)
		}
	}
}

// FromEnvironment makes no request, and neither does this test.
func TestDisabledServiceHasNoWatcher(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "True")
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", "")
	if w, err := FromEnvironment(nil); w != nil || err == nil {
		t.Errorf("got %+v, %v", w, err)
	}
}

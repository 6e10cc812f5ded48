// Package spot watches for the notice that EC2 gives two minutes before it takes
// a spot instance back. It speaks IMDSv2 only.
package spot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"
)

const (
	defaultEndpoint = "http://169.254.169.254"
	tokenPath       = "/latest/api/token"
	noticePath      = "/latest/meta-data/spot/instance-action"
	requestTimeout  = 2 * time.Second
	maxReply        = 4 << 10
)

// Notice says what happens to the instance, and when.
type Notice struct {
	Action string    `json:"action"`
	Time   time.Time `json:"time"`
}

// Watcher asks one metadata service. It is for one goroutine at a time.
type Watcher struct {
	Endpoint string
	Interval time.Duration
	// Warn is told once when the service stops answering properly.
	Warn func(message string)

	token   string
	failing bool
}

// FromEnvironment returns a Watcher of the service that the AWS variables name.
// With the instance's own service disabled, only another endpoint will do.
func FromEnvironment(warn func(string)) (*Watcher, error) {
	endpoint := os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT")
	if endpoint == "" && strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		return nil, errors.New("AWS_EC2_METADATA_DISABLED forbids asking for the interruption notice")
	}
	return &Watcher{Endpoint: strings.TrimRight(cmp.Or(endpoint, defaultEndpoint), "/"), Interval: 5 * time.Second, Warn: warn}, nil
}

// Check asks once, and returns nil if there is no notice or no answer.
func (w *Watcher) Check(ctx context.Context) *Notice {
	notice, err := w.ask(ctx)
	if err != nil && !w.failing && ctx.Err() == nil {
		w.Warn(fmt.Sprintf("cannot ask for the spot notice, and will work without it: %v (a container needs a metadata hop limit of 2)", err))
	}
	w.failing = err != nil
	return notice
}

// Wait asks at every Interval until there is a notice. It returns nil if ctx
// ends first.
func (w *Watcher) Wait(ctx context.Context) *Notice {
	for ticks := time.Tick(w.Interval); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		if notice := w.Check(ctx); notice != nil {
			return notice
		}
	}
}

func (w *Watcher) ask(ctx context.Context) (*Notice, error) {
	renewed := w.token == ""
	if renewed {
		status, token, err := w.request(ctx, http.MethodPut, tokenPath, "X-aws-ec2-metadata-token-ttl-seconds", "21600")
		if err != nil {
			return nil, err
		}
		if status != http.StatusOK {
			return nil, fmt.Errorf("status %d in place of a token", status)
		}
		w.token = string(token)
	}
	status, body, err := w.request(ctx, http.MethodGet, noticePath, "X-aws-ec2-metadata-token", w.token)
	switch {
	case err == nil && status == http.StatusNotFound:
		return nil, nil
	case err == nil && status == http.StatusOK:
		var notice Notice
		if json.Unmarshal(body, &notice) != nil || notice.Action == "" {
			return nil, errors.New("the reply is not a notice")
		}
		return &notice, nil
	}
	w.token = ""
	if status == http.StatusUnauthorized && !renewed {
		return w.ask(ctx)
	}
	if err == nil {
		err = fmt.Errorf("status %d", status)
	}
	return nil, err
}

// direct uses no proxy, which the service refuses, and follows no redirect.
var direct = &http.Transport{}

func (w *Watcher) request(ctx context.Context, method, path, header, value string) (status int, body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, w.Endpoint+path, nil)
	if err != nil {
		return 0, nil, err
	}
	req.Header.Set(header, value)
	resp, err := direct.RoundTrip(req)
	if err != nil {
		return 0, nil, err
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(io.LimitReader(resp.Body, maxReply))
	return resp.StatusCode, body, err
}

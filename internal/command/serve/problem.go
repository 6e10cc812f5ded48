package serve

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/warcmill/warcmill/internal/account"
)

// A problem is an error as both pages and the API show it.
type problem struct {
	Status  int    `json:"status"`
	Code    string `json:"code"`
	Title   string `json:"title"`
	Message string `json:"message"`
	// Parameter names the one that is wrong.
	Parameter string `json:"parameter,omitempty"`
	// Command is one that would mend it, for a shell.
	Command string `json:"command,omitempty"`
	// WayOut is where a reader would go from here.
	WayOut *link `json:"-"`
}

type link struct {
	Label, Target string
	IsCurrent     bool
}

func newProblem(status int, code, title, format string, args ...any) *problem {
	return &problem{Status: status, Code: code, Title: title, Message: fmt.Sprintf(format, args...)}
}

func (p *problem) Error() string { return p.Message }

func (p *problem) withWayOut(label, target string) *problem {
	p.WayOut = &link{Label: label, Target: target}
	return p
}

// Tone is a class of the style sheet.
func (p *problem) Tone() string {
	switch {
	case p.Status == http.StatusConflict:
		return "plain"
	case p.Status < http.StatusInternalServerError:
		return "warn"
	}
	return "bad"
}

func badParameter(name, title string, cause error) *problem {
	p := newProblem(http.StatusBadRequest, "bad-parameter", title, "%s", account.WithFlags(cause))
	p.Parameter = name
	return p
}

func notFound(title, format string, args ...any) *problem {
	return newProblem(http.StatusNotFound, "not-found", title, format, args...)
}

func unfinished(title, format string, args ...any) *problem {
	return newProblem(http.StatusConflict, "unfinished", title, format, args...)
}

func problemOf(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return newProblem(http.StatusGatewayTimeout, "timeout", "That took too long", "The server has given up. Ask for less, or try again.")
	}
	return newProblem(http.StatusInternalServerError, "unreadable", "This cannot be read", "%s", account.WithFlags(err))
}

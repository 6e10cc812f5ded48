package database

import (
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/warcmill/warcmill/internal/account"
)

// Kind is a kind of server, by its name.
type Kind string

// The kinds.
const (
	PostgreSQL Kind = "PostgreSQL"
	OpenSearch Kind = "OpenSearch"
)

// addressStart also matches mistyped addresses and those of other tools, lest one with
// a password becomes the name of a file.
var addressStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s*(?:jdbc:)?(postgres|opensearch)[a-z0-9+-]*(?::/|:.*@|//.*@)`)
})

// KindOf returns the kind of server that name is meant to be the address of, or "".
func KindOf(name string) Kind {
	match := addressStart().FindStringSubmatch(name)
	switch {
	case match == nil:
		return ""
	case strings.EqualFold(match[1], "postgres"):
		return PostgreSQL
	}
	return OpenSearch
}

// ParseAddress returns a URL whose host and path are safe to show. Its error quotes
// nothing but form, since any part of a malformed address may be a password.
func ParseAddress(address, form string) (*url.URL, error) {
	_, rest, hasSlashes := strings.Cut(address, "://")
	afterHost := ""
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		afterHost = rest[end:]
	}
	u, err := url.Parse(address)
	if err != nil || !hasSlashes || u.Opaque != "" || strings.ContainsAny(afterHost, "@#") || strings.ContainsAny(u.Host+u.Path, "=&;") {
		return nil, Malformed(form)
	}
	return u, nil
}

// Malformed is the error for an address that is not of this form.
func Malformed(form string) error {
	return account.Usagef("{output} is not of the form %s; percent-encode any @ / ? # & %% or space in a user or password", form)
}

package session

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl/wire"
)

// header is one --header.
type header struct {
	name, value string
	scope       *scope // or nil
	secret      bool
	// cookies is the value of a Cookie header.
	cookies     []pair
	matchesSeed bool
}

// In these lists, a final hyphen stands for all names that start so.
var (
	harmless = []string{"accept", "accept-charset", "accept-language", "cache-control", "dnt", "from", "pragma", "priority",
		"save-data", "sec-fetch-", "sec-gpc", "upgrade-insecure-requests"}
	reserved = []string{"accept-encoding", "connection", "content-length", "expect", "host", "if-", "keep-alive", "proxy-",
		"range", "te", "trailer", "transfer-encoding", "upgrade"}
)

func isListed(list []string, name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(list, func(entry string) bool {
		return entry == name || strings.HasSuffix(entry, "-") && strings.HasPrefix(name, entry)
	})
}

func (h *header) field() wire.Field {
	field := wire.Field{Name: h.name, Value: h.value}
	if h.secret {
		field.Masked = strings.TrimSuffix(h.value, h.token()) + masked
	}
	return field
}

var authSchemes = []string{"basic", "bearer", "digest", "negotiate", "ntlm", "oauth", "token", "apikey"}

// token is the value without the well-known scheme that it may start with.
func (h *header) token() string {
	scheme, token, ok := strings.Cut(h.value, " ")
	if ok && strings.EqualFold(h.name, "Authorization") && isListed(authSchemes, scheme) {
		return token
	}
	return h.value
}

// parseHeaders sorts the headers from the general to the specific.
func parseHeaders(args []string) (headers []*header, err error) {
	for i, arg := range args {
		if path, ok := strings.CutPrefix(arg, "@"); ok {
			more, err := readHeaderFile(path)
			if err != nil {
				return nil, err
			}
			headers = append(headers, more...)
			continue
		}
		h, err := parseHeader(arg)
		if err != nil {
			return nil, account.Usagef("{header} number %d %w", i+1, err)
		}
		headers = append(headers, h)
	}
	slices.SortStableFunc(headers, func(a, b *header) int { return cmp.Compare(a.scope.precision(), b.scope.precision()) })
	return headers, nil
}

func readHeaderFile(path string) (headers []*header, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, account.Usagef("{header} cannot read its file: %w", err)
	}
	defer file.Close()
	lines, err := readLines(file)
	if err != nil {
		return nil, account.Usagef("{header} @%s %w", path, err)
	}
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		h, err := parseHeader(line)
		if err != nil {
			return nil, account.Usagef("{header} @%s: line %d %w", path, i+1, err)
		}
		headers = append(headers, h)
	}
	if len(headers) == 0 {
		return nil, account.Usagef("{header} @%s has no header in it", path)
	}
	return headers, nil
}

// checkName refuses the headers that nobody but the crawler may set.
func checkName(name string) error {
	switch {
	case strings.EqualFold(name, "User-Agent"):
		return account.Errorf("sets User-Agent, which robots.txt must agree with: use {agent}")
	case isListed(reserved, name):
		return fmt.Errorf("sets %s, which is for the crawler alone to decide", name)
	}
	return nil
}

// parseHeader repeats no part of a malformed header, since any could be the secret.
func parseHeader(text string) (h *header, err error) {
	if !httpguts.ValidHeaderFieldValue(text) {
		return nil, errors.New("has a line break or another control character")
	}
	h = new(header)
	h.scope, text, err = cutScope(strings.TrimSpace(text))
	if err != nil {
		return nil, err
	}
	name, value, ok := strings.Cut(text, ":")
	h.name, h.value = strings.TrimSpace(name), strings.TrimSpace(value)
	h.secret = !isListed(harmless, h.name)
	// A mistyped HOST must not pass for a name, or its secret would go to the seeds.
	hostLike := strings.ContainsAny(h.name, ".*") || strings.HasPrefix(value, "//")
	switch {
	case !ok || hostLike || !httpguts.ValidHeaderFieldName(h.name):
		return nil, errors.New(`is not "Name: value" or "HOST=Name: value"`)
	case checkName(h.name) != nil:
		return nil, checkName(h.name)
	case strings.EqualFold(h.name, "Cookie"):
		h.cookies = splitPairs(h.value)
		h.value = joinPairs(h.cookies)
	}
	if h.secret && h.value == "" {
		return nil, errors.New("has no value")
	}
	return h, nil
}

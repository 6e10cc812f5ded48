package session

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/warcmill/warcmill/internal/crawl/wire"
)

// Added holds the headers that a program adds to one request.
type Added []*header

// Add holds them to the rules for those of Options. No error repeats a value.
func Add(headers http.Header) (added Added, err error) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		h := &header{name: name, value: strings.Join(headers[name], ", "), secret: !isListed(harmless, name)}
		if strings.EqualFold(name, "Cookie") {
			h.value = strings.Join(headers[name], "; ")
			h.cookies = splitPairs(h.value)
		}
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return nil, errors.New("sets a header whose name is not valid")
		case !httpguts.ValidHeaderFieldValue(h.value):
			return nil, fmt.Errorf("gives %s a line break or another control character", name)
		case checkName(name) != nil:
			return nil, checkName(name)
		}
		added = append(added, h)
	}
	return added, nil
}

// To puts them in the place of the fields with their names. Cookies join those that are there.
func (a Added) To(fields []wire.Field) []wire.Field {
	for _, h := range a {
		field := h.field()
		if h.cookies != nil {
			cookies := h.cookies
			if at := slices.IndexFunc(fields, func(f wire.Field) bool { return f.Name == "Cookie" }); at >= 0 {
				cookies = merge(h.cookies, splitPairs(fields[at].Value))
			}
			field = wire.Field{Name: "Cookie", Value: joinPairs(cookies), Masked: maskPairs(cookies)}
		}
		fields = replace(fields, field)
	}
	return fields
}

// HasSecrets reports whether any header or cookie that the user has given is one.
func (s *Session) HasSecrets() bool {
	return s.file != nil || len(s.seeds) > 0 || slices.ContainsFunc(s.headers, func(h *header) bool { return h.secret })
}

// NeedsSeeds reports whether a header goes only to the hosts of seeds.
func (s *Session) NeedsSeeds() bool {
	return slices.ContainsFunc(s.headers, func(h *header) bool { return h.secret && h.scope == nil })
}

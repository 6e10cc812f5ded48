package filter

import (
	"strings"

	"github.com/warcmill/warcmill/internal/input/userlist"
)

// domainSet costs one look-up for each label of a host, whatever its size.
type domainSet map[string]struct{}

func newDomainSet(values []string) (domainSet, error) {
	set := make(domainSet, len(values))
	for _, value := range values {
		domain, err := userlist.Domain(value)
		if err != nil {
			return nil, err
		}
		set[domain] = struct{}{}
	}
	return set, nil
}

func (s domainSet) has(host string) bool {
	for ; host != ""; _, host, _ = strings.Cut(host, ".") {
		if _, ok := s[host]; ok {
			return true
		}
	}
	return false
}

package filter

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// statusSet is indexed by status code; 0 is no status.
type statusSet [1000]bool

func newStatusSet(values []string) (*statusSet, error) {
	set := new(statusSet)
	for _, value := range values {
		if value == anyValue || value == noValue {
			set[0] = true
			continue
		}
		from, to, isRange := strings.Cut(value, "-")
		if !isRange {
			to = from
		}
		low, high := statusCode(from, "00"), statusCode(to, "99")
		if low == 0 || high < low {
			return nil, fmt.Errorf("%q is not a status: use forms such as 200, 4xx, 200-299 or any", value)
		}
		for code := low; code <= high; code++ {
			set[code] = true
		}
	}
	if slices.Contains(values, anyValue) {
		return nil, nil
	}
	return set, nil
}

// statusCode reads 404, or 4xx with fill for the xx. It returns 0 for anything else.
func statusCode(s, fill string) int {
	s = strings.TrimSpace(s)
	digits := strings.TrimRight(s, "x")
	if len(s) != 3 || digits == "" {
		return 0
	}
	code, err := strconv.Atoi(digits + fill[:3-len(digits)])
	if err != nil || code < 100 {
		return 0
	}
	return code
}

func (s *statusSet) has(status int) bool { return 0 <= status && status < len(s) && s[status] }

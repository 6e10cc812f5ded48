// Package tally counts events by cause and over time, in bounded memory.
package tally

import (
	"regexp"
	"strings"
)

// Causes counts error messages. Those that differ only in numbers, addresses or
// quoted text count together.
type Causes map[string]int64

const (
	maxCauses   = 1000
	otherCauses = "other causes"
)

// The first branch takes numbers that are part of a name, such as HTTP 503 and
// UTF-8, so that the others do not.
var particulars = regexp.MustCompile(`(HTTP |\pL-?)\d+|"(\\.|[^"\\])*"|\[[\da-f:.]+\](:\d+)?|\b\d+([.:,]\d+)*`)

// Add counts one message.
func (c Causes) Add(message string) {
	if _, known := c[message]; !known {
		message = particulars.ReplaceAllStringFunc(message, generalize)
	}
	if _, known := c[message]; !known && len(c) >= maxCauses {
		message = otherCauses
	}
	c[message]++
}

func generalize(particular string) string {
	switch {
	case particular[0] == '"':
		return `"…"`
	case strings.ContainsAny(particular[:1], "[0123456789"):
		return "…"
	}
	return particular
}

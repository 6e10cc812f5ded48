package account

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Bytes spells a size, as in "1.2 GB".
func Bytes(n int64) string { return humanize.Bytes(uint64(max(n, 0))) }

// Duration spells a number of seconds to about two digits.
func Duration(seconds float64) string {
	switch {
	case seconds < 10:
		return fmt.Sprintf("%.1f s", seconds)
	case seconds < 120:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 7200:
		return fmt.Sprintf("%.0f min", seconds/60)
	}
	return fmt.Sprintf("%.1f h", seconds/3600)
}

// Count spells a number of things, as in "1,200 pages".
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

// Counts spells each name with its count, in order of the names.
func Counts(counts map[string]int64) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, humanize.Comma(counts[name])+" "+name)
	}
	return strings.Join(parts, ", ")
}

// Ranges abbreviates rising numbers, as in "0-3, 7".
func Ranges(numbers []int) string {
	const most = 20
	var ranges []string
	for len(numbers) > 0 && len(ranges) < most {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		text := strconv.Itoa(numbers[0])
		if n > 1 {
			text += "-" + strconv.Itoa(numbers[n-1])
		}
		ranges, numbers = append(ranges, text), numbers[n:]
	}
	if len(numbers) > 0 {
		ranges = append(ranges, fmt.Sprintf("and %d more", len(numbers)))
	}
	return strings.Join(ranges, ", ")
}

package account

import (
	"fmt"
	"strings"
)

// DidYouMean returns a remark to follow an unknown name in an error, or "" if no known one is near it.
func DidYouMean(name string, known []string) string {
	near, isNear := Nearest(name, known)
	if !isNear {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", near)
}

// Nearest returns the first of the known names that is most like name, and reports whether
// name could be a slip for it. Letter case is ignored.
func Nearest(name string, known []string) (near string, isNear bool) {
	const longest, leastPrefix = 64, 4
	if len(name) > longest {
		return "", false
	}
	name = strings.ToLower(name)
	allowed := min(len(name)/3, 2)
	least := 2 * longest
	for _, candidate := range known {
		if len(candidate) > longest {
			continue
		}
		lower := strings.ToLower(candidate)
		distance := editDistance(name, lower)
		// A name that was cut short or spelt out counts as the furthest slip.
		if min(len(name), len(lower)) >= leastPrefix && (strings.HasPrefix(lower, name) || strings.HasPrefix(name, lower)) {
			distance = min(distance, allowed)
		}
		if distance < least {
			near, least = candidate, distance
		}
	}
	return near, least <= allowed
}

// editDistance counts the bytes to insert, delete or replace, and the neighbours to swap.
func editDistance(a, b string) int {
	costs := make([][]int, len(a)+1)
	for i := range costs {
		costs[i] = make([]int, len(b)+1)
		for j := range costs[i] {
			if i == 0 || j == 0 {
				costs[i][j] = i + j
				continue
			}
			cost := costs[i-1][j-1]
			if a[i-1] != b[j-1] {
				cost++
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				cost = min(cost, costs[i-2][j-2]+1)
			}
			costs[i][j] = min(cost, costs[i-1][j]+1, costs[i][j-1]+1)
		}
	}
	return costs[len(a)][len(b)]
}

package maintext

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Lexicon weighs words for and against content, in sixteenths of the log-odds.
type Lexicon struct {
	// Names are the words of class, id, role and itemprop.
	Names, Text map[string]int16
}

// Format writes a line for each word.
func (l Lexicon) Format() string {
	var text strings.Builder
	write := func(kind string, weights map[string]int16) {
		for _, word := range slices.Sorted(maps.Keys(weights)) {
			fmt.Fprintln(&text, kind, word, weights[word])
		}
	}
	write("name", l.Names)
	write("text", l.Text)
	return text.String()
}

// parseLexicon reads what Format wrote. Lines that start with # are comments.
func parseLexicon(text string) (Lexicon, error) {
	l := Lexicon{Names: map[string]int16{}, Text: map[string]int16{}}
	kinds := map[string]map[string]int16{"name": l.Names, "text": l.Text}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Fields(line)
		if len(fields) != 3 || kinds[fields[0]] == nil {
			return l, fmt.Errorf("%q is no kind, word and weight", line)
		}
		weight, err := strconv.ParseInt(fields[2], 10, 16)
		if err != nil {
			return l, err
		}
		kinds[fields[0]][fields[1]] = int16(weight)
	}
	return l, nil
}

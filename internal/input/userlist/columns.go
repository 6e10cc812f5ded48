package userlist

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/warcmill/warcmill/internal/account"
)

// wanted is the columns that a caller wants, with the user's choice among a list's.
type wanted struct {
	columns []Column
	chosen  []string
}

var errTwice = errors.New("two columns are named")

// find returns the place of each column among the headings.
func (w wanted) find(headings []string) ([]int, error) {
	keys := make([]string, len(headings))
	for i, heading := range headings {
		keys[i] = headingKey(heading)
	}
	index := make([]int, len(w.columns))
	for i, c := range w.columns {
		index[i] = -1
		for _, name := range c.headings() {
			if index[i] = slices.Index(keys, headingKey(name)); index[i] >= 0 {
				break
			}
		}
	}
	byPosition := w.choose(index, keys)
	for i, at := range index {
		switch {
		case at < 0 && !w.columns[i].Optional:
			return nil, fmt.Errorf("no column is named %q", w.columns[i].Name)
		case at >= 0 && !byPosition && slices.Contains(keys[at+1:], keys[at]):
			return nil, fmt.Errorf("%w %s", errTwice, quote(headings[at]))
		}
	}
	return index, nil
}

// choose puts the user's choice into index, and reports whether it was a position.
func (w wanted) choose(index []int, keys []string) (byPosition bool) {
	settled := make([]bool, len(index))
	for _, name := range w.chosen {
		at := slices.Index(keys, headingKey(name))
		if at < 0 || keys[at] == "" {
			continue
		}
		if i := w.meantBy(name, index); i >= 0 && !settled[i] {
			index[i] = at
			settled[i] = true
		}
	}
	// Only a known heading shows that this row is the header.
	if at := w.position(); at >= 0 && at < len(keys) && index[0] >= 0 && !settled[0] {
		index[0] = at
		return true
	}
	return false
}

// meantBy returns the column for which the user has chosen a heading, or -1.
func (w wanted) meantBy(name string, index []int) int {
	if i := slices.IndexFunc(w.columns, func(c Column) bool { return c.goesBy(name) }); i >= 0 {
		return i
	}
	for i, c := range w.columns {
		if index[i] < 0 && !c.Optional {
			return i
		}
	}
	if w.columns[0].Kind == FileName {
		return -1 // The name is more likely meant for a list of domains.
	}
	return 0
}

// position returns the place that the user chose for a single column, or -1.
func (w wanted) position() int {
	for _, name := range w.chosen {
		if n, err := strconv.Atoi(name); err == nil && n > 0 && len(w.columns) == 1 {
			return n - 1
		}
	}
	return -1
}

func (w wanted) isChosen(heading string) bool { return hasHeading(w.chosen, heading) }

// noSuchColumn is the error for a table that lacks the user's choice.
func (w wanted) noSuchColumn(headings []string) error {
	var names []string
	for _, name := range w.chosen {
		names = append(names, quote(name)+account.DidYouMean(name, headings))
	}
	has := "it has no header row, so give a position such as 2"
	if headings != nil {
		has = fmt.Sprintf("its columns are %.500q", strings.Join(headings, ", "))
	}
	return account.Errorf("{list-column}: the list has no column %s; %s", strings.Join(names, " or "), has)
}

func (c Column) headings() []string { return append([]string{c.Name}, c.Aliases...) }

func (c Column) goesBy(heading string) bool { return hasHeading(c.headings(), heading) }

func hasHeading(names []string, heading string) bool {
	key := headingKey(heading)
	return key != "" && slices.ContainsFunc(names, func(name string) bool { return headingKey(name) == key })
}

// headingKey gives "Warc Filename:" and "warc_filename" the same key. A dot
// counts, or the domain web.site would be a heading.
func headingKey(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

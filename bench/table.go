package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"
)

// table takes lines of tab-separated cells, of which the first names the columns.
type table struct {
	heading string
	strings.Builder
}

// Flush prints the table with its columns aligned.
func (t *table) Flush() error {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprint(w, t.String())
	return w.Flush()
}

func (t *table) markdown() string {
	var text strings.Builder
	heading := []rune(t.heading)
	heading[0] = unicode.ToUpper(heading[0])
	fmt.Fprintf(&text, "%s:\n\n", string(heading))
	for i, line := range strings.Split(strings.TrimSuffix(t.String(), "\n"), "\n") {
		cells := strings.Split(strings.ReplaceAll(line, "|", `\|`), "\t")
		fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
		if i == 0 {
			fmt.Fprintf(&text, "|---|%s\n", strings.Repeat("--:|", len(cells)-1))
		}
	}
	return text.String()
}

// writeTables replaces what a Markdown file has between <!-- bench NAME --> and <!-- end -->.
func writeTables(file, suite string, tables []*table) error {
	old, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	place := regexp.MustCompile(`(?s)<!-- bench ` + regexp.QuoteMeta(suite) + ` -->\n(.*?)<!-- end -->`).FindSubmatchIndex(old)
	if place == nil {
		return fmt.Errorf("%s has no line <!-- bench %s -->", file, suite)
	}
	var texts []string
	for _, t := range tables {
		texts = append(texts, t.markdown())
	}
	return os.WriteFile(file, fmt.Appendf(nil, "%s%s%s", old[:place[2]], strings.Join(texts, "\n"), old[place[3]:]), 0o600)
}

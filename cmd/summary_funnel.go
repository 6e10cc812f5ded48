package cmd

import (
	"cmp"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/safetext"
)

// describeFunnel returns a table of what each step has left, and one of why it has dropped the rest.
func describeFunnel(f *account.Funnel) []string {
	const mostLanguages, longestExample = 3, 70
	if f.Steps == nil {
		return nil
	}
	heads, amounts := []string{"left after", "documents / tokens"}, []account.Amounts{f.Total()}
	if languages := f.Languages(); len(languages) > 1 {
		for _, language := range languages[:min(len(languages), mostLanguages)] {
			heads = append(heads, cmp.Or(language, "unknown"))
			amounts = append(amounts, f.Left[language])
		}
	}
	if !f.HasTokens() {
		heads[1] = "documents"
	}
	left := [][]string{heads}
	for step, name := range f.Steps {
		row := []string{name}
		for _, a := range amounts {
			row = append(row, a.Describe(step))
		}
		left = append(left, row)
	}
	if len(f.Drops) == 0 {
		return alignColumns(left)
	}
	drops := [][]string{{"dropped by", "reason", "documents", "for example"}}
	for _, d := range f.Drops {
		drops = append(drops, []string{f.Steps[d.Step], d.Reason, humanize.Comma(d.Documents), safetext.Short(d.Examples[0].Name, longestExample)})
	}
	return append(alignColumns(left), alignColumns(drops)...)
}

// alignColumns indents the rows below the first.
func alignColumns(rows [][]string) (lines []string) {
	widths := make([]int, len(rows[0]))
	for number, row := range rows {
		if number > 0 {
			row[0] = "  " + row[0]
		}
		for i, cell := range row {
			widths[i] = max(widths[i], runewidth.StringWidth(cell))
		}
	}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = runewidth.FillRight(cell, widths[i])
		}
		lines = append(lines, strings.TrimRight(strings.Join(row, "  "), " "))
	}
	return lines
}

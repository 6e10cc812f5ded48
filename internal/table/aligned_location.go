package table

import "slices"

// On a terminal, a table leaves out where each record is stored before it cuts a URL.

// locationOf returns the places of the columns that locate a record, or nil unless
// all three are there.
func locationOf(columns []Column) (places []int) {
	for i, c := range columns {
		if slices.Contains([]string{"file", "filename", "offset", "length"}, c.Name) {
			places = append(places, i)
		}
	}
	if len(places) != 3 {
		return nil
	}
	return places
}

// wantsRoom reports whether the location is to go before this cell of a column is cut.
func (a *alignedWriter) wantsRoom(column int, cell shownCell) bool {
	if a.location == nil || a.omitted != nil || slices.Contains(a.location, column) {
		return false
	}
	return a.columns[column].Name == "url" || isWebURL(cell.text)
}

// omitLocation makes a new sample of a header and rows, without the location.
func (a *alignedWriter) omitLocation(rows [][]shownCell) {
	for _, place := range a.location {
		a.omitted = append(a.omitted, a.columns[place].Name)
	}
	a.columns = without(a.columns, a.location)
	a.startSample()
	for _, row := range rows {
		a.sample = append(a.sample, without(row, a.location))
	}
}

func without[T any](row []T, places []int) (rest []T) {
	for i, cell := range row {
		if !slices.Contains(places, i) {
			rest = append(rest, cell)
		}
	}
	return rest
}

package export

import (
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// rowCounter follows a pass by its log, to say which row is in hand. Damaged rows count
// too, so that a row's number does not depend on filters or on the columns that are read.
type rowCounter struct {
	log   *account.Log
	files []rowset.File

	// file is a place in files, and number counts that file's rows from 1.
	file   int
	number int64
	// damaged is how much of the log's damage has been accounted for.
	damaged int64
}

// advance is called for each row that was read. A nil counter does nothing.
func (c *rowCounter) advance() {
	if c == nil {
		return
	}
	if file := int(c.log.Counters.Files) - 1; file != c.file {
		c.file, c.number = file, c.damageAtStart(file)
	} else {
		c.number += c.log.Counters.Damaged - c.damaged
	}
	c.damaged = c.log.Counters.Damaged
	c.number++
}

// expectDamage says that the row in hand is about to be logged as damage.
func (c *rowCounter) expectDamage() {
	if c != nil {
		c.damaged++
	}
}

// damageAtStart counts the damaged rows that come before the first sound one.
func (c *rowCounter) damageAtStart(file int) (rows int64) {
	name := store.Redact(c.files[file].Name)
	for _, d := range slices.Backward(c.log.Damage) {
		if d.File != name {
			break
		}
		rows++
	}
	return rows
}

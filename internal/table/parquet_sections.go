package table

import (
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/parquet/metadata"
)

// A section is the row groups of a Parquet file, without what comes before and after them. Sections
// can be made in parallel, and joined by copying. See Options.Footer.

// footerEnd is the size of the footer's length and the magic.
const footerEnd = 4 + len(parquetMagic)

// ParquetJoiner makes one file of sections that have the same columns.
type ParquetJoiner struct {
	w io.Writer
	// size counts the bytes of all sections, and ended those of the ones that have ended.
	size, ended int64
	footer      *metadata.FileMetaData
}

// NewParquetJoiner begins the file.
func NewParquetJoiner(w io.Writer) (*ParquetJoiner, error) {
	_, err := io.WriteString(w, parquetMagic)
	return &ParquetJoiner{w: w}, err
}

// Write takes the next bytes of a section.
func (j *ParquetJoiner) Write(data []byte) (int, error) {
	n, err := j.w.Write(data)
	j.size += int64(n)
	return n, err
}

// EndSection takes the footer of what has been written since the last.
func (j *ParquetJoiner) EndSection(footer []byte) error {
	section, err := metadata.NewFileMetaData(footer[:max(len(footer)-footerEnd, 0)], nil)
	if err != nil {
		return fmt.Errorf("the footer of a section of Parquet: %w", err)
	}
	for _, group := range section.RowGroups {
		offsets := []*int64{group.FileOffset}
		for _, column := range group.Columns {
			offsets = append(offsets, &column.FileOffset, &column.MetaData.DataPageOffset, column.MetaData.DictionaryPageOffset)
		}
		for _, offset := range offsets {
			if offset != nil && *offset > 0 {
				*offset += j.ended
			}
		}
	}
	j.ended = j.size
	if j.footer == nil {
		j.footer = section
		return nil
	}
	return j.footer.AppendRowGroups(section)
}

// Close needs at least one section, which may have no rows.
func (j *ParquetJoiner) Close() error {
	footer, err := encodeFooter(j.footer)
	if err != nil {
		return err
	}
	_, err = j.w.Write(footer)
	return err
}

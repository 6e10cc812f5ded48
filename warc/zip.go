package warc

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/warcmill/warcmill/internal/decode/unpack"
)

var (
	archiveEntry = regexp.MustCompile(`(?i)^archive/|\.(warc|arc|wat|wet|wacz)(\.(gz|zst|bz2|xz))*$`)
	// What the WACZ format puts beside its archives is not worth a read.
	supportEntry = regexp.MustCompile(`^(indexes/|pages/|logs/|datapackage)`)

	errJoinedZIP = errors.New("bytes before or after a ZIP file are not read; if WACZ files are joined, give them as separate inputs")
)

// listArchives returns the archives in the ZIP file that lies at base in src.
// There may be some in spite of an error.
func listArchives(src io.ReaderAt, base, size int64) (entries []zipEntry, err error) {
	section := io.NewSectionReader(src, base, size)
	files, err := zip.NewReader(section, size)
	if files == nil {
		return nil, fmt.Errorf("ZIP directory is missing or corrupt, as in a WACZ file cut short: %w", err)
	}
	whole := fills(section, files.Comment)
	var scratch unpack.Stream
	for _, f := range files.File {
		if isArchiveEntry(f, &scratch) {
			entries = append(entries, zipEntry{f, base})
		}
	}
	if len(entries) > 0 && !whole {
		return entries, errJoinedZIP
	}
	return entries, nil
}

// fills reports whether the ZIP file in src starts and ends where src does.
// archive/zip passes over whatever surrounds it.
func fills(src *io.SectionReader, comment string) bool {
	const zip64End, locator, end = 56, 20, 22 // the lengths of the last records
	var tail [locator + end]byte
	endAt := src.Size() - int64(len(comment)) - end
	if _, err := src.ReadAt(tail[:], endAt-locator); err != nil || !hasPrefix(tail[locator:], "PK\x05\x06") {
		return false
	}
	if hasPrefix(tail[:], "PK\x06\x07") {
		return int64(binary.LittleEndian.Uint64(tail[8:]))+zip64End+locator == endAt
	}
	directory := tail[locator+12:] // its size and offset
	return int64(binary.LittleEndian.Uint32(directory))+int64(binary.LittleEndian.Uint32(directory[4:])) == endAt
}

// isArchiveEntry goes by the content, unless the name is that of an archive. Such
// an entry is always read, so that it is reported if it holds no records.
func isArchiveEntry(f *zip.File, s *unpack.Stream) bool {
	switch {
	case f.UncompressedSize64 == 0, strings.HasSuffix(f.Name, "/"), strings.HasPrefix(path.Base(f.Name), "."):
		return false
	case archiveEntry.MatchString(f.Name):
		return true
	case supportEntry.MatchString(f.Name):
		return false
	}
	content, err := f.Open()
	if err != nil {
		return false
	}
	defer content.Close()
	s.Reset(content, 0)
	var start [maxVersionLine]byte
	n, _ := io.ReadFull(s, start[:]) // too few bytes are no record
	return versionLine(start[:n]) == yes || hasPrefix(start[:n], arcPrefix)
}

func isWACZName(name string) bool { return strings.EqualFold(path.Ext(name), ".wacz") }

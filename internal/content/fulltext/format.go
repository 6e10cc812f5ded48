// Package fulltext is the format of a full-text index: how text becomes tokens, and how
// one part, an SQLite file, is written and read. docs/reference/search.md describes it.
package fulltext

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/warcmill/warcmill/internal/content/weburl"
)

const (
	// Ending is that of a part's name.
	Ending = "sqlite"
	// version rises with any change to the schema or to the tokens.
	version = 1
	// applicationID spells "WMFT" in the file's header.
	applicationID = 0x574d4654

	// blockSize is that of SQLite's pages, which are called blocks here.
	blockSize = 16 << 10
	// checksumSize is what SQLite leaves unused at the end of each block.
	checksumSize = 4
)

var schema = `
CREATE TABLE totals(pages INTEGER, tokens INTEGER, anchored INTEGER);
CREATE TABLE languages(language TEXT PRIMARY KEY, pages INTEGER) WITHOUT ROWID;
CREATE TABLE lengths(tokens BLOB);
CREATE TABLE pages(id INTEGER PRIMARY KEY, url TEXT, date TEXT, language TEXT, title TEXT, file TEXT, offset INTEGER, length INTEGER);
CREATE TABLE texts(first_page INTEGER PRIMARY KEY, zstd BLOB);
` + emptyFTS5("words", "text, title, url, keys") + emptyFTS5("anchors", "text")

// emptyFTS5 returns the statements that make what CREATE VIRTUAL TABLE would, as a dump of a database
// does. FTS5 itself would add 1 MB to the program. The table names a tokenizer that leaves every
// token as it is, so that any SQLite can query it.
func emptyFTS5(table, columns string) string {
	return fmt.Sprintf(`
PRAGMA writable_schema=on;
INSERT INTO sqlite_schema VALUES ('table', '%[1]s', '%[1]s', 0,
	'CREATE VIRTUAL TABLE %[1]s USING fts5(%[2]s, content='''', columnsize=0, tokenize=ascii)');
PRAGMA writable_schema=off;
CREATE TABLE '%[1]s_data'(id INTEGER PRIMARY KEY, block BLOB);
CREATE TABLE '%[1]s_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
CREATE TABLE '%[1]s_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO %[1]s_data VALUES (%[3]d, x''), (%[4]d, x'00000000000000');
INSERT INTO %[1]s_config VALUES ('version', 4);
`, table, columns, averagesRecord, structureRecord)
}

// The columns of the table words.
const (
	textColumn = iota
	titleColumn
	urlColumn
	keysColumn
)

// Page is what an index knows of a capture, but for its text.
type Page struct {
	URL, Title string
	// Language is in ISO 639-3, or empty.
	Language string
	// Date is zero if it is not known.
	Date time.Time
	// File, Offset and Length locate the record. File is empty if that is not known.
	File           string
	Offset, Length int64
}

// Key returns what the spellings of a URL have in common, under HTTP and HTTPS alike.
// The pages of a part are in the order of their keys, and no two parts share a key.
func Key(url string) string {
	if key := KeyOfLink(weburl.Normalize(url)); key != "" {
		return key
	}
	return url
}

// KeyOfLink is Key for a URL that is resolved already. It is empty unless that is on the web.
func KeyOfLink(url string) string {
	_, key, _ := strings.Cut(weburl.Canonical(url), "://")
	return key
}

// These tokens begin with symbols, so no word is the same.
const (
	gapToken   = "¦"
	sitePrefix = "§"
	keyPrefix  = "¶"
)

func hashToken(prefix, name string) string {
	return prefix + strconv.FormatUint(xxhash.Sum64String(name), 36)
}

// checksumOf covers a block's number too, so that one in the wrong place fails.
func checksumOf(block []byte, number int64) uint32 {
	return crc32.Update(uint32(number+1), crc32.MakeTable(crc32.Castagnoli), block[:blockSize-checksumSize])
}

func stamp(block []byte, number int64) {
	binary.BigEndian.PutUint32(block[blockSize-checksumSize:], checksumOf(block, number))
}

func isIntact(block []byte, number int64) bool {
	return binary.BigEndian.Uint32(block[blockSize-checksumSize:]) == checksumOf(block, number)
}

// Package fulltext is the format of a full-text index: how text becomes tokens, and how
// one part, an SQLite file, is written and read. docs/reference/search.md describes it.
package fulltext

import (
	"encoding/binary"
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

// The FTS5 tables name a tokenizer that leaves every token as it is, so that any SQLite can query them.
const schema = `
CREATE TABLE totals(pages INTEGER, tokens INTEGER, anchored INTEGER);
CREATE TABLE languages(language TEXT PRIMARY KEY, pages INTEGER) WITHOUT ROWID;
CREATE TABLE lengths(tokens BLOB);
CREATE TABLE pages(id INTEGER PRIMARY KEY, url TEXT, date TEXT, language TEXT, title TEXT, file TEXT, offset INTEGER, length INTEGER);
CREATE TABLE texts(first_page INTEGER PRIMARY KEY, zstd BLOB);
CREATE VIRTUAL TABLE words USING fts5(text, title, url, keys, content='', columnsize=0, tokenize=ascii);
CREATE VIRTUAL TABLE anchors USING fts5(text, content='', columnsize=0, tokenize=ascii);
`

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

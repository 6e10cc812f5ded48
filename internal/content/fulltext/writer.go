package fulltext

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/warcmill/warcmill/internal/content/weburl"
)

const (
	// MaxText is the most text of one page that a Writer takes, in bytes.
	MaxText = 8 << 20
	// maxName bounds what is indexed of a title or a URL.
	maxName = 4 << 10
	// segmentSize is what FTS5 gathers in memory before it writes. The bytes of a part
	// depend on it, so it cannot follow the memory that is at hand.
	segmentSize = 8 << 20
	// maxCache bounds SQLite's cache, since more gains nothing.
	maxCache = 8 << 20
)

// A Writer makes one part. Its bytes depend only on what is added. It must be closed.
type Writer struct {
	scratch                      *scratch
	db                           *sqlite3.Conn
	pages, texts, words, anchors *sqlite3.Stmt
	packer                       *zstd.Encoder
	buffer                       []byte

	totals  Totals
	lengths []byte
	// key is that of the last page, and firstOfKey the first page that has it.
	key        string
	firstOfKey int
}

// NewWriter keeps its temporary files in dir, or with "" in the system's. It caches within memory bytes.
func NewWriter(ctx context.Context, dir string, memory int64) (_ *Writer, err error) {
	w := &Writer{totals: Totals{Languages: map[string]int64{}}}
	w.packer, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
	if err != nil {
		return nil, err
	}
	w.scratch = newScratch(dir)
	w.db, err = sqlite3.OpenFlags("file:draft?vfs="+w.scratch.name(), sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE|sqlite3.OPEN_URI)
	if err == nil {
		w.db.SetInterrupt(ctx)
		err = w.prepare(min(memory/8, maxCache))
	}
	if err != nil {
		return nil, errors.Join(w.scratch.explain(err), w.Close())
	}
	return w, nil
}

func (w *Writer) prepare(cache int64) (err error) {
	if err := fts5.Register(w.db); err != nil {
		return err
	}
	err = w.db.Exec(fmt.Sprintf(`PRAGMA page_size=%d; PRAGMA cache_size=-%d; PRAGMA journal_mode=off; PRAGMA synchronous=off`, blockSize, cache>>10))
	if err != nil {
		return err
	}
	if _, err := w.db.FileControl("main", sqlite3.FCNTL_RESERVE_BYTES, checksumSize); err != nil {
		return err
	}
	setup := fmt.Sprintf(`BEGIN; PRAGMA application_id=%d; PRAGMA user_version=%d; %s`, applicationID, version, schema)
	for _, table := range []string{"words", "anchors"} {
		// One merge at the end is the least work.
		setup += fmt.Sprintf(`INSERT INTO %[1]s(%[1]s, rank) VALUES ('hashsize', %d), ('automerge', 0), ('crisismerge', 500);`, table, segmentSize)
	}
	if err := w.db.Exec(setup); err != nil {
		return err
	}
	return prepare(w.db, []statement{
		{&w.pages, `INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?)`},
		{&w.texts, `INSERT INTO texts VALUES (?, ?)`},
		{&w.words, `INSERT INTO words(rowid, text, title, url, keys) VALUES (?, ?, ?, ?, ?)`},
		{&w.anchors, `INSERT INTO anchors(rowid, text) VALUES (?, ?)`},
	})
}

// A statement is SQL, and where to keep it once it is prepared.
type statement struct {
	prepared **sqlite3.Stmt
	sql      string
}

func prepare(db *sqlite3.Conn, statements []statement) (err error) {
	for _, s := range statements {
		if *s.prepared, _, err = db.Prepare(s.sql); err != nil {
			return err
		}
	}
	return nil
}

// Add takes the pages in the order of their [Key]. The text is at most [MaxText].
func (w *Writer) Add(p *Page, text string) error {
	id := w.totals.Pages
	if key := Key(p.URL); key != w.key {
		w.key = key
		w.firstOfKey = id
	}
	w.totals.Pages++
	w.totals.Languages[p.Language]++
	if err := w.addPage(id, p); err != nil {
		return err
	}
	w.buffer = w.packer.EncodeAll([]byte(text), w.buffer[:0])
	if err := w.execute(w.texts, w.texts.BindInt(1, id), w.texts.BindBlob(2, w.buffer)); err != nil {
		return err
	}
	return w.addWords(id, p, text)
}

// execute runs a statement, unless binding a value to it has failed.
func (w *Writer) execute(s *sqlite3.Stmt, bound ...error) error {
	if err := errors.Join(bound...); err != nil {
		return err
	}
	return w.scratch.explain(s.Exec())
}

func (w *Writer) addPage(id int, p *Page) error {
	var date string
	if !p.Date.IsZero() {
		date = p.Date.UTC().Format(time.RFC3339Nano)
	}
	s := w.pages
	return w.execute(s, s.BindInt(1, id), s.BindText(2, p.URL), s.BindText(3, date), s.BindText(4, p.Language),
		s.BindText(5, p.Title), s.BindText(6, p.File), s.BindInt64(7, p.Offset), s.BindInt64(8, p.Length))
}

func (w *Writer) addWords(id int, p *Page, text string) error {
	s := w.words
	for column, field := range []string{textColumn: text, titleColumn: p.Title[:min(len(p.Title), maxName)], urlColumn: readableURL(p.URL)} {
		var count int
		w.buffer, count = appendTokens(w.buffer[:0], field)
		if column == textColumn {
			w.totals.Tokens += int64(count)
			w.lengths = binary.AppendUvarint(w.lengths, uint64(count))
		}
		if err := s.BindRawText(2+column, w.buffer); err != nil {
			return err
		}
	}
	return w.execute(s, s.BindInt(1, id), s.BindText(5, keysOf(p.URL, w.key)))
}

// readableURL leaves out the scheme, which every page has, and undoes escapes.
func readableURL(address string) string {
	address = address[:min(len(address), maxName)]
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	if plain, err := url.PathUnescape(address); err == nil {
		return plain
	}
	return address
}

// keysOf returns the tokens by which a page is found from its URL, and from each domain above it.
func keysOf(address, key string) string {
	const maxDomain = 255
	tokens := []string{string(KeyPhrase(key))}
	for domain := weburl.Host(address); domain != ""; _, domain, _ = strings.Cut(domain, ".") {
		if len(domain) <= maxDomain {
			tokens = append(tokens, string(SitePhrase(domain)))
		}
	}
	return strings.Join(tokens, " ")
}

// AddAnchors takes the texts of the links to the last page, and so to all with its [Key].
// It is called at most once for a key.
func (w *Writer) AddAnchors(texts []string) error {
	w.buffer = w.buffer[:0]
	for _, text := range texts {
		w.buffer, _ = appendTokens(w.buffer, text)
		// No phrase has two gaps in a row, so none is found across two links.
		w.buffer = append(w.buffer, gapToken+" "+gapToken+" "...)
	}
	for id := w.firstOfKey; id < w.totals.Pages; id++ {
		w.totals.Anchored++
		if err := w.execute(w.anchors, w.anchors.BindInt(1, id), w.anchors.BindRawText(2, w.buffer)); err != nil {
			return err
		}
	}
	return nil
}

// Finish writes the part to dst.
func (w *Writer) Finish(dst io.Writer) error {
	if err := w.addTotals(); err != nil {
		return w.scratch.explain(err)
	}
	// The copy has no free blocks, and each table in one stretch, which saves requests.
	err := w.db.Exec(`INSERT INTO words(words) VALUES ('optimize'); INSERT INTO anchors(anchors) VALUES ('optimize');
		COMMIT; VACUUM INTO 'part'`)
	if err != nil {
		return w.scratch.explain(err)
	}
	return copyStamped(dst, io.NewSectionReader(w.scratch.files["part"], 0, math.MaxInt64))
}

func (w *Writer) addTotals() error {
	t := &w.totals
	var sql strings.Builder
	fmt.Fprintf(&sql, `INSERT INTO totals VALUES (%d, %d, %d); INSERT INTO lengths VALUES (x'%x');`, t.Pages, t.Tokens, t.Anchored, w.lengths)
	for _, language := range slices.Sorted(maps.Keys(t.Languages)) {
		fmt.Fprintf(&sql, `INSERT INTO languages VALUES (CAST(x'%x' AS TEXT), %d);`, language, t.Languages[language])
	}
	return w.db.Exec(sql.String())
}

func copyStamped(dst io.Writer, src io.Reader) error {
	block := make([]byte, blockSize)
	for number := int64(0); ; number++ {
		_, err := io.ReadFull(src, block)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		stamp(block, number)
		if _, err := dst.Write(block); err != nil {
			return err
		}
	}
}

// Close frees the Writer's memory and its files.
func (w *Writer) Close() error {
	return errors.Join(w.pages.Close(), w.texts.Close(), w.words.Close(), w.anchors.Close(), w.db.Close(), w.scratch.close())
}

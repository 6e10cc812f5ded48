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

	"github.com/warcmill/warcmill/internal/content/weburl"
)

const (
	// MaxText is the most text of one page that a Writer takes, in bytes.
	MaxText = 8 << 20
	// maxURL bounds what is indexed of a URL.
	maxURL = 4 << 10
	// frameSize is the least text that is compressed together. Neighbours are mostly of one site.
	frameSize = 64 << 10
	// maxMemory is what an inverter gets at most. With more it would only miss the processor's cache.
	maxMemory = 24 << 20
)

// A Writer makes one part. Its bytes depend only on what is added. It must be closed.
type Writer struct {
	ctx            context.Context
	scratch        *scratch
	db             *sqlite3.Conn
	pages, texts   *sqlite3.Stmt
	words, anchors *inverter

	packer *zstd.Encoder
	// frame has the texts from the page firstOfFrame on, each after its size.
	frame, packed []byte
	firstOfFrame  int

	totals  Totals
	lengths []byte
	// key is that of the last page, and firstOfKey the first page that has it.
	key        string
	firstOfKey int
}

// NewWriter keeps its temporary files in dir, or with "" in the system's. It sorts within memory bytes.
func NewWriter(ctx context.Context, dir string, memory int64) (*Writer, error) {
	w := &Writer{ctx: ctx, scratch: newScratch(dir), totals: Totals{Languages: map[string]int64{}}}
	// Half is left for garbage.
	if err := w.open(min(memory/2, maxMemory)); err != nil {
		return nil, errors.Join(w.scratch.explain(err), w.Close())
	}
	return w, nil
}

func (w *Writer) open(memory int64) (err error) {
	w.packer, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
	if err != nil {
		return err
	}
	words, err := w.scratch.create("words")
	if err != nil {
		return err
	}
	anchors, err := w.scratch.create("anchors")
	if err != nil {
		return err
	}
	w.words = newInverter(words, keysColumn+1, memory)
	w.anchors = newInverter(anchors, 1, memory/4)
	return w.openDatabase()
}

func (w *Writer) openDatabase() (err error) {
	w.db, err = sqlite3.OpenFlags("file:part?vfs="+w.scratch.name(), sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE|sqlite3.OPEN_URI)
	if err != nil {
		return err
	}
	w.db.SetInterrupt(w.ctx)
	if err := w.db.Exec(fmt.Sprintf(`PRAGMA page_size=%d`, blockSize)); err != nil {
		return err
	}
	if _, err := w.db.FileControl("main", sqlite3.FCNTL_RESERVE_BYTES, checksumSize); err != nil {
		return err
	}
	// The pages wait aside, so that they end up in one stretch, which a filter reads with few requests.
	err = w.db.Exec(fmt.Sprintf(`ATTACH 'aside' AS aside; PRAGMA journal_mode=off; PRAGMA cache_size=32; PRAGMA aside.cache_size=32;
		BEGIN; PRAGMA application_id=%d; PRAGMA user_version=%d; %s
		CREATE TABLE aside.pages AS SELECT * FROM pages`, applicationID, version, schema))
	if err != nil {
		return err
	}
	return prepare(w.db, []statement{
		{&w.pages, `INSERT INTO aside.pages VALUES (?, ?, ?, ?, ?, ?, ?, ?)`},
		{&w.texts, `INSERT INTO texts VALUES (?, ?)`},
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

// execute runs a statement, unless binding a value to it has failed.
func execute(s *sqlite3.Stmt, bound ...error) error {
	if err := errors.Join(bound...); err != nil {
		return err
	}
	return s.Exec()
}

// Add takes the pages in the order of their [Key]. The text is at most [MaxText].
func (w *Writer) Add(p *Page, text []byte) error {
	id := w.totals.Pages
	if key := Key(p.URL); key != w.key {
		w.key = key
		w.firstOfKey = id
	}
	w.totals.Pages++
	w.totals.Languages[p.Language]++
	if err := w.addPage(id, p); err != nil {
		return w.scratch.explain(err)
	}
	w.frame = appendSized(w.frame, text)
	if len(w.frame) >= frameSize {
		if err := w.endFrame(); err != nil {
			return w.scratch.explain(err)
		}
	}
	return w.addWords(id, p, string(text))
}

func (w *Writer) endFrame() error {
	if len(w.frame) == 0 {
		return nil
	}
	first := w.firstOfFrame
	w.packed = w.packer.EncodeAll(w.frame, w.packed[:0])
	w.frame = w.frame[:0]
	w.firstOfFrame = w.totals.Pages
	return execute(w.texts, w.texts.BindInt(1, first), w.texts.BindBlob(2, w.packed))
}

func (w *Writer) addPage(id int, p *Page) error {
	var date string
	if !p.Date.IsZero() {
		date = p.Date.UTC().Format(time.RFC3339Nano)
	}
	s := w.pages
	return execute(s, s.BindInt(1, id), s.BindText(2, p.URL), s.BindText(3, date), s.BindText(4, p.Language),
		s.BindText(5, p.Title), s.BindText(6, p.File), s.BindInt64(7, p.Offset), s.BindInt64(8, p.Length))
}

func (w *Writer) addWords(id int, p *Page, text string) error {
	v := w.words
	v.begin(id, textColumn)
	length := v.addText(text)
	w.totals.Tokens += int64(length)
	w.lengths = binary.AppendUvarint(w.lengths, uint64(length))
	v.begin(id, titleColumn)
	v.addText(p.Title)
	v.begin(id, urlColumn)
	v.addText(readableURL(p.URL))
	v.begin(id, keysColumn)
	v.add([]byte(KeyPhrase(w.key)))
	const maxDomain = 255
	for domain := weburl.Host(p.URL); domain != ""; _, domain, _ = strings.Cut(domain, ".") {
		if len(domain) <= maxDomain {
			v.add([]byte(SitePhrase(domain)))
		}
	}
	return v.endPage()
}

// readableURL leaves out the scheme, which every page has, and undoes escapes.
func readableURL(address string) string {
	address = address[:min(len(address), maxURL)]
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	if plain, err := url.PathUnescape(address); err == nil {
		return plain
	}
	return address
}

// AddAnchors takes the texts of the links to the last page, and so to all with its [Key].
// It is called at most once for a key.
func (w *Writer) AddAnchors(texts []string) error {
	v := w.anchors
	for id := w.firstOfKey; id < w.totals.Pages; id++ {
		w.totals.Anchored++
		v.begin(id, textColumn)
		for _, text := range texts {
			v.addText(text)
			// No phrase has two gaps in a row, so none is found across two links.
			v.add([]byte(gapToken))
			v.add([]byte(gapToken))
		}
		if err := v.endPage(); err != nil {
			return err
		}
	}
	return nil
}

// Finish writes the part to dst.
func (w *Writer) Finish(dst io.Writer) error {
	if err := w.scratch.explain(w.complete()); err != nil {
		return err
	}
	return copyStamped(w.ctx, dst, io.NewSectionReader(w.scratch.files["part"], 0, math.MaxInt64))
}

func (w *Writer) complete() error {
	if err := w.endFrame(); err != nil {
		return err
	}
	if err := w.addTotals(); err != nil {
		return err
	}
	if err := w.writeSegment("words", w.words); err != nil {
		return err
	}
	if err := w.writeSegment("anchors", w.anchors); err != nil {
		return err
	}
	return w.db.Exec(`INSERT INTO main.pages SELECT * FROM aside.pages; COMMIT`)
}

func (w *Writer) writeSegment(table string, v *inverter) error {
	segment, err := newSegmentWriter(w.db, table)
	if err == nil {
		err = v.finish(segment)
	}
	return errors.Join(err, segment.close())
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

func copyStamped(ctx context.Context, dst io.Writer, src io.Reader) error {
	block := make([]byte, blockSize)
	for number := int64(0); ctx.Err() == nil; number++ {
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
	return ctx.Err()
}

// Close frees the Writer's memory and its files.
func (w *Writer) Close() error {
	return errors.Join(w.pages.Close(), w.texts.Close(), w.db.Close(), w.scratch.close())
}

package fulltext

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// madeUpTexts have words that are common, rare and long, and one that fills several leaves in one page.
func madeUpTexts(seed uint64, n int) (texts []string) {
	random := rand.New(rand.NewPCG(seed, 1))
	words := rand.NewZipf(random, 1.1, 1, 1<<20)
	for range n {
		var text strings.Builder
		for range random.IntN(400) {
			word := words.Uint64()
			fmt.Fprintf(&text, "%s%d ", strings.Repeat("é", int(word%7*(word%13))), word)
		}
		if random.IntN(50) == 0 {
			text.WriteString(strings.Repeat("again ", random.IntN(20_000)))
		}
		texts = append(texts, text.String())
	}
	return texts
}

func pageNumbered(id int) *Page {
	return &Page{URL: fmt.Sprintf("https://a.example/%06d", id), Title: fmt.Sprint("again ", id%7), Language: "eng"}
}

func partOf(t testing.TB, texts []string, memory int64) []byte {
	t.Helper()
	dir := t.TempDir()
	w, err := NewWriter(t.Context(), dir, memory)
	if err != nil {
		t.Fatal(err)
	}
	var part bytes.Buffer
	for id, text := range texts {
		err = errors.Join(err, w.Add(pageNumbered(id), []byte(text)))
		if id%3 == 0 {
			err = errors.Join(err, w.AddAnchors([]string{"a link", fmt.Sprint("to ", id)}))
		}
	}
	if err := errors.Join(err, w.Finish(&part), w.Close()); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%s is left behind", left[0].Name())
	}
	return part.Bytes()
}

// requireAsFTS5 has FTS5 check a part, and index the same texts itself.
func requireAsFTS5(t *testing.T, part []byte, texts []string) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "part")
	if err := os.WriteFile(name, part, 0o600); err != nil {
		t.Fatal(err)
	}
	db, err := sqlite3.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	err = errors.Join(fts5.Register(db), db.Exec(`PRAGMA synchronous=off; BEGIN;
		INSERT INTO words(words) VALUES ('integrity-check'); INSERT INTO anchors(anchors) VALUES ('integrity-check');
		CREATE VIRTUAL TABLE theirs USING fts5(text, content='', tokenize=ascii);
		CREATE VIRTUAL TABLE our_tokens USING fts5vocab(words, instance);
		CREATE VIRTUAL TABLE their_tokens USING fts5vocab(theirs, instance)`))
	for id, text := range texts {
		err = errors.Join(err, db.Exec(fmt.Sprintf(`INSERT INTO theirs(rowid, text) VALUES (%d, '%s')`, id, strings.Join(tokensOf(text), " "))))
	}
	r := Reader{db: db}
	listed := map[string][]string{}
	for _, table := range []string{"our_tokens", "their_tokens"} {
		err = errors.Join(err, r.each(`SELECT term || ' ' || doc || ' ' || offset FROM `+table+` WHERE col = 'text'`, func(row *sqlite3.Stmt) {
			listed[table] = append(listed[table], row.ColumnText(0))
		}))
	}
	if err != nil {
		t.Fatal(err)
	}
	if ours, theirs := listed["our_tokens"], listed["their_tokens"]; !slices.Equal(ours, theirs) {
		t.Errorf("our %d tokens differ from FTS5's %d", len(ours), len(theirs))
	}
	requireSameMatches(t, &r, part, texts)
}

// requireSameMatches has FTS5 and a Reader look up stretches of the texts.
func requireSameMatches(t *testing.T, theirs *Reader, part []byte, texts []string) {
	t.Helper()
	ours, err := NewReader(t.Context(), bytes.NewReader(part), int64(len(part)))
	if err != nil {
		t.Fatal(err)
	}
	defer ours.Close()
	phrases := []Phrase{"0", "zzz", "again 3", "example 000007"}
	for i, text := range texts[:min(len(texts), 150)] {
		if tokens := tokensOf(text); len(tokens) > 0 {
			phrases = append(phrases, Phrase(strings.Join(tokens[:min(len(tokens), 1+i%3)], " ")))
		}
	}
	for _, phrase := range phrases {
		var got, want []int
		err := ours.Find(t.Context(), phrase, Visitor{func(int) bool { return true }, func(id int, c Counts) {
			if c.Anchors == 0 {
				got = append(got, id)
			}
		}})
		err = errors.Join(err, theirs.each(`SELECT rowid FROM words('"`+string(phrase)+`"')`, func(row *sqlite3.Stmt) { want = append(want, row.ColumnInt(0)) }))
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q is in %d pages, and for FTS5 in %d: %v", phrase, len(got), len(want), err)
		}
	}
}

func FuzzCursor(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x0b\x020a\x01\x06\x02\x03\x04"), []byte("\x00\x05\x00\x08\x04\x07\x02\x02"))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		leaves := map[int][]byte{1: first, 2: second}
		c := cursor{load: func(number int, buffer []byte) ([]byte, error) { return append(buffer, leaves[number]...), nil }}
		c.seek(1, []byte("0a"))
		size := 0
		for c.next() {
			size += 2 + len(appendSpots(nil, c.positions))
			if c.id < 0 || size > len(first)+len(second) {
				t.Fatalf("page %d, after %d bytes", c.id, size)
			}
		}
	})
}

func TestAPartIsWhatFTS5WouldIndex(t *testing.T) {
	for seed, pages := range []int{0, 1, 30, 300} {
		texts := madeUpTexts(uint64(seed), pages)
		requireAsFTS5(t, partOf(t, texts, 1<<20), texts)
	}
}

func FuzzPart(f *testing.F) {
	f.Add("Ünï 東京、タワー น้ำ \xff\x00 ™", uint16(900))
	f.Fuzz(func(t *testing.T, text string, times uint16) {
		texts := []string{text, strings.Repeat(text[:min(len(text), 40)], int(times%2000)), ""}
		requireAsFTS5(t, partOf(t, texts, 0), texts)
	})
}

func TestMemoryDoesNotChangeAPart(t *testing.T) {
	testenv.Slow(t)
	texts := madeUpTexts(1, 1500)
	if !bytes.Equal(partOf(t, texts, 100<<10), partOf(t, texts, 1<<30)) {
		t.Error("the parts differ")
	}
}

// readAll returns the first error of reading every page, text and word.
func readAll(t *testing.T, part []byte, texts []string) error {
	ctx := t.Context()
	r, err := NewReader(ctx, bytes.NewReader(part), int64(len(part)))
	if err != nil {
		return err
	}
	defer r.Close()
	wanted := map[string]int{}
	for id, want := range texts {
		page, pageErr := r.Page(ctx, id)
		text, err := r.Text(ctx, id)
		if err = errors.Join(pageErr, err); err != nil {
			return err
		}
		if page != *pageNumbered(id) || text != want {
			t.Fatalf("page %d is %v, with %d bytes", id, page, len(text))
		}
		for _, token := range tokensOf(want) {
			wanted[token]++
		}
	}
	for token, want := range wanted {
		got := 0
		err := r.Find(ctx, Phrase(token), Visitor{func(int) bool { return true }, func(_ int, c Counts) { got += c.Text }})
		if err != nil {
			return err
		}
		if got != want {
			t.Fatalf("%s is found %d times, not %d", token, got, want)
		}
	}
	_, err = r.Lengths(ctx)
	return err
}

func TestEveryDamagedBlockIsNoticed(t *testing.T) {
	texts := madeUpTexts(2, 30)
	part := partOf(t, texts, 1<<20)
	if err := readAll(t, part, texts); err != nil {
		t.Fatal(err)
	}
	harms := map[string]func(block []byte){
		"a bit":         func(block []byte) { block[blockSize-100] ^= 1 },
		"zeros":         func(block []byte) { clear(block) },
		"another block": func(block []byte) { copy(block, part[len(part)-blockSize:]) },
	}
	for name, harm := range harms {
		for start := 0; start < len(part)-blockSize; start += blockSize {
			// FTS5's settings are the only blocks that a Reader has no use for.
			if bytes.Contains(part[start:start+blockSize], []byte("version")) {
				continue
			}
			harmed := slices.Clone(part)
			harm(harmed[start : start+blockSize])
			if err := readAll(t, harmed, texts); !errors.Is(err, ErrDamaged) {
				t.Errorf("%s at %d: %v", name, start, err)
			}
		}
	}
	for _, size := range []int{0, 50, blockSize, len(part) - 1} {
		if err := readAll(t, part[:size], texts); err == nil {
			t.Errorf("a cut at %d is not noticed", size)
		}
	}
}

func TestALaterVersionIsRefused(t *testing.T) {
	part := partOf(t, nil, 0)
	part[63]++
	if err := readAll(t, part, nil); err == nil || !strings.Contains(err.Error(), "use a newer warcmill") {
		t.Error(err)
	}
}

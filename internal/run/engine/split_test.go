package engine_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/warcmill/warcmill/internal/decode/unpack"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/jobs"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
	"github.com/warcmill/warcmill/wat"
)

var pageLanguages = mapreduce.Extract(mapreduce.Spec{Name: "languages"}, mapreduce.Pages(page.Language),
	func(t *mapreduce.Task, p *page.Page, emit func([]string)) error {
		languages, err := p.Languages()
		t.Count("labels", int64(len(languages)))
		emit(languages)
		return err
	})

var recordTypes = mapreduce.Extract(mapreduce.Spec{Name: "types"}, mapreduce.Records(),
	func(_ *mapreduce.Task, rec *warc.Record, emit func(string)) error {
		emit(string(rec.Type()))
		return nil
	})

// stored does not compress, so that gzip members in data show in the file.
func stored(data ...[]byte) []byte {
	var member bytes.Buffer
	w, _ := gzip.NewWriterLevel(&member, gzip.NoCompression)
	_, _ = w.Write(slices.Concat(data...))
	_ = w.Close()
	return member.Bytes()
}

// treacherousArchive is full of places that look like boundaries and are none.
func treacherousArchive(r *rand.Rand) (file []byte) {
	for i, p := range fixture.Site(1, 150) {
		const label = `languages-cld2: {"languages":[{"code-iso-639-3":"deu"}]}`
		member := fixture.Archive(p)
		switch r.IntN(9) {
		case 0:
			member = stored(fixture.Page{URL: p.URL, Type: "application/gzip", Body: string(fixture.Archive(fixture.Site(2, 1+r.IntN(20))...))}.Record())
		case 1:
			member = stored(p.Record(), fixture.Site(3, 1)[0].Record())
		case 2:
			member = append(stored(p.Record()[:90]), stored(p.Record()[90:])...)
		case 3:
			member[10+r.IntN(len(member)-10)] ^= byte(min(i, 1))
		case 4:
			member = append(member, "junk \x1f\x8b\x08"...)
		case 5, 6:
			member = append(member, stored(fmt.Appendf(nil, "WARC/1.0\r\nWARC-Type: metadata\r\nWARC-Target-URI: %s\r\nWARC-Date: 2026-01-05T00:00:00Z\r\n"+
				"Content-Type: application/warc-fields\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", p.URL, len(label), label))...)
		}
		file = append(file, member...)
	}
	return file[:len(file)-r.IntN(2)*30]
}

func splitEqualsWhole(t *testing.T, job *mapreduce.Job, file string, pieceSize int64) outcome {
	t.Helper()
	tr := trial{job: job, inputs: []string{file}, result: "out", workers: 1, config: engine.Config{PieceSize: pieceSize}}
	dir := t.TempDir()
	result, err := tr.run(dir, nil)
	want := outcomeOf(t, dir, result, err)

	var opened atomic.Int64
	tr.workers, dir = 3, t.TempDir()
	result, err = tr.run(dir, func(op, name string, do func() error) error {
		if op == "open" && name == file {
			opened.Add(1)
		}
		return do()
	})
	mustEqual(t, fmt.Sprint("pieces of ", pieceSize), outcomeOf(t, dir, result, err), want)
	data, err := os.ReadFile(file)
	manifest, manifestErr := os.ReadFile(filepath.Join(dir, "out", "_manifest.json"))
	if sum := store.CRC32C(data); errors.Join(err, manifestErr) != nil || !bytes.Contains(manifest, []byte(sum)) {
		t.Fatalf("the manifest lacks the file's checksum %s: %v\n%.1000s", sum, errors.Join(err, manifestErr), manifest)
	}
	if opened.Load() < 4 {
		t.Fatalf("%s was not split", file)
	}
	return want
}

func TestASplitFileReadsAsAWholeOne(t *testing.T) {
	testenv.Slow(t)
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 1))
		file := filepath.Join(t.TempDir(), "a.warc.gz")
		if err := os.WriteFile(file, treacherousArchive(r), 0o666); err != nil {
			t.Fatal(err)
		}
		splitEqualsWhole(t, jobs.Anchors(jobs.AnchorsOptions{}), file, 300+r.Int64N(5000))
		splitEqualsWhole(t, recordTypes, file, 300+r.Int64N(5000))
		if c := splitEqualsWhole(t, pageLanguages, file, 300+r.Int64N(5000)).Counters; c.Job["labels"] == 0 || c.Damaged == 0 {
			t.Fatalf("the archive tests too little: %+v", c)
		}
	}
}

func TestAWARCJoinedToItsWATIsRefusedWhereverThePiecesEnd(t *testing.T) {
	archive := fixture.Archive(fixture.Site(1, 150)...)
	joined := bytes.NewBuffer(slices.Clone(archive))
	derived := wat.NewWriter(warc.NewWriter(joined, nil), nil)
	for rec, err := range warc.NewReader(bytes.NewReader(archive), nil).All() {
		if err != nil || derived.Write(rec) != nil {
			t.Fatal("cannot derive the WAT", err)
		}
	}
	file := filepath.Join(t.TempDir(), "a.warc.gz")
	if err := errors.Join(derived.Close(), os.WriteFile(file, joined.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	for size := int64(joined.Len() / 3); size > 2000; size = size * 4 / 5 {
		tr := trial{job: jobs.Anchors(jobs.AnchorsOptions{}), inputs: []string{file}, result: "out", workers: 3, config: engine.Config{PieceSize: size}}
		if _, err := tr.run(t.TempDir(), nil); err == nil || !strings.Contains(err.Error(), "would count twice") {
			t.Errorf("pieces of %d: %v", size, err)
		}
	}
}

func TestASplitFileHasNoMoreStatesThanWorkers(t *testing.T) {
	var made atomic.Int64
	stateOf := mapreduce.PerWorker(func() (int64, error) { return made.Add(1), nil }, nil)
	job := mapreduce.Extract(mapreduce.Spec{Name: "ids"}, mapreduce.Pages(0), func(t *mapreduce.Task, _ *page.Page, emit func(string)) error {
		_, err := stateOf(t)
		emit(fmt.Sprint(t.ItemID()))
		return err
	})
	file := filepath.Join(t.TempDir(), "a.warc.gz")
	if err := os.WriteFile(file, treacherousArchive(rand.New(rand.NewPCG(1, 1))), 0o666); err != nil {
		t.Fatal(err)
	}
	splitEqualsWhole(t, job, file, 1000)
	if made.Load() > 1+3 {
		t.Errorf("runs with one worker and with three have made %d states", made.Load())
	}
}

func TestRealFilesSplit(t *testing.T) {
	for name := range strings.FieldsSeq("samples/commoncrawl/pair-2026-12/sample.wat.gz corpus/pages-00000.warc.gz") {
		splitEqualsWhole(t, jobs.Anchors(jobs.AnchorsOptions{}), testenv.Shared(t, name), 200_000)
		splitEqualsWhole(t, pageLanguages, testenv.Shared(t, name), 200_000)
	}
}

func TestASplitPlainFileReadsAsAWholeOne(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 2))
		var plain []byte
		for i, p := range fixture.Site(1, 150) {
			record := p.Record()
			switch r.IntN(8) {
			case 0:
				inner := fixture.Site(2, 2)
				record = fixture.Page{URL: p.URL, Type: "application/warc", Body: string(slices.Concat(inner[0].Record(), inner[1].Record()))}.Record()
			case 1:
				record = record[:len(record)-min(i, 1)*r.IntN(len(record))]
			case 2:
				record = append(record, "junk\nWARC/1.0\r\n"...)
			case 3:
				record = append(record, fixture.Archive(p)...)
			}
			plain = append(plain, record...)
		}
		file := filepath.Join(t.TempDir(), "a.warc")
		if err := os.WriteFile(file, plain, 0o666); err != nil {
			t.Fatal(err)
		}
		splitEqualsWhole(t, recordTypes, file, 300+r.Int64N(5000))
		if c := splitEqualsWhole(t, jobs.Anchors(jobs.AnchorsOptions{}), file, 300+r.Int64N(5000)).Counters; c.Damaged == 0 {
			t.Fatalf("the archive tests too little: %+v", c)
		}
	}
}

// zstdArchive has a frame for most records. With dictionaries, each further one begins a file that was appended.
func zstdArchive(t *testing.T, r *rand.Rand, dictionaries int) (file []byte) {
	t.Helper()
	pages := fixture.Site(1, 240)
	var encoder *zstd.Encoder
	for i, p := range pages {
		if i == 0 || dictionaries > 1 && i%(len(pages)/dictionaries) == 0 {
			var frame []byte
			encoder, frame = zstdEncoder(t, i, dictionaries > 0)
			file = append(file, frame...)
		}
		record := p.Record()
		frame := encoder.EncodeAll(record, nil)
		switch r.IntN(12) * min(i, 1) {
		case 1:
			frame = encoder.EncodeAll(record[90:], encoder.EncodeAll(record[:90], nil))
		case 2:
			frame = encoder.EncodeAll(slices.Concat(record, fixture.Site(3, 1)[0].Record()), nil)
		case 3:
			frame[len(frame)/2] ^= 1
		case 4:
			// What does not compress is stored as it is, so these frames show in the file.
			noise := make([]byte, 20_000)
			_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(noise)
			_, dictionary := zstdEncoder(t, 1000, true)
			inner := fixture.Page{URL: p.URL, Type: "application/zstd", Body: string(slices.Concat(noise, frame, dictionary, noise))}
			frame = storedFrame(inner.Record())
		}
		file = append(file, frame...)
	}
	return file
}

// storedFrame is a zstd frame of one raw block.
func storedFrame(data []byte) []byte {
	const windowOf128KiB, lastRawBlock = 7 << 3, 1
	header := len(data)<<3 | lastRawBlock
	return slices.Concat([]byte(unpack.ZstdMagic), []byte{0, windowOf128KiB, byte(header), byte(header >> 8), byte(header >> 16)}, data)
}

// zstdEncoder also returns the frame that holds its dictionary. All dictionaries have the same ID.
func zstdEncoder(t *testing.T, site int, hasDictionary bool) (_ *zstd.Encoder, frame []byte) {
	t.Helper()
	options := []zstd.EOption{zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest)}
	if hasDictionary {
		var samples [][]byte
		for _, p := range fixture.Site(site, 20) {
			samples = append(samples, p.Record())
		}
		dictionary, err := zstd.BuildDict(zstd.BuildDictOptions{ID: 77, Contents: samples[1:], History: samples[0], Offsets: [3]int{1, 4, 8}, Level: zstd.SpeedFastest})
		if err != nil {
			t.Fatal(err)
		}
		frame = append(binary.LittleEndian.AppendUint32([]byte("\x5d\x2a\x4d\x18"), uint32(len(dictionary))), dictionary...)
		options = append(options, zstd.WithEncoderDict(dictionary))
	}
	encoder, err := zstd.NewWriter(nil, options...)
	if err != nil {
		t.Fatal(err)
	}
	return encoder, frame
}

func TestASplitZstdFileReadsAsAWholeOne(t *testing.T) {
	testenv.Slow(t)
	for seed := range uint64(9) {
		r := rand.New(rand.NewPCG(seed, 3))
		file := filepath.Join(t.TempDir(), "a.warc.zst")
		if err := os.WriteFile(file, zstdArchive(t, r, int(seed%3)), 0o666); err != nil {
			t.Fatal(err)
		}
		splitEqualsWhole(t, recordTypes, file, 3000+r.Int64N(30_000))
		if c := splitEqualsWhole(t, jobs.Links(jobs.LinksOptions{}), file, 3000+r.Int64N(30_000)).Counters; c.Damaged == 0 || c.Pages < 150 {
			t.Fatalf("the archive tests too little: %+v", c)
		}
	}
}

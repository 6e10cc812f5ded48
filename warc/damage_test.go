package warc_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/warc"
)

var fixtures = map[string][]string{
	"WARC": {record("a", "one\r\n\r\ntwo"), record("b", ""), record("c", record("inner", "x")+record("inner", "y")), record("d", noise(60))},
	"ARC":  {arcPreamble, arcRecord("a", "HTTP/1.0 200 OK\n\nline\n"), arcRecord("b", ""), arcRecord("c", noise(60))},
}

// betweenRecords reports whether a cut at n leaves whole records. The line ends
// after a block are optional, so a cut among them loses nothing.
func betweenRecords(text string, bounds []int, n int) bool {
	return slices.ContainsFunc(bounds[1:], func(end int) bool {
		return n <= end && end-n <= 4 && strings.Trim(text[n:end], "\r\n") == "" && text[n-1] != '\r'
	})
}

func TestCutAtEveryByte(t *testing.T) {
	testenv.Slow(t)
	for syntax, parts := range fixtures {
		for name, member := range containers {
			data, bounds := pack(member, parts...)
			whole := readAll(t, data).records
			for n := 1; n < len(data); n++ {
				got := readAll(t, data[:n])
				complete, _ := slices.BinarySearch(bounds[1:], n+1)
				clean := bounds[complete] == n || name == "plain" && betweenRecords(string(data), bounds, n)
				if got.damage == nil && !clean || got.damage != nil && bounds[complete] == n || len(got.records) < complete {
					t.Fatalf("%s %s cut at %d of %v: %q, damage %v", name, syntax, n, bounds, got.names(), got.damage)
				}
				if name != "plain" && (len(got.records) != complete || !clean && got.damage[0].Offset != int64(bounds[complete])) {
					t.Fatalf("%s %s cut at %d of %v: %q, damage %v", name, syntax, n, bounds, got.names(), got.damage)
				}
				if len(got.damage) > 1 || got.damage != nil && !errors.Is(got.damage[0], io.ErrUnexpectedEOF) {
					t.Fatalf("%s %s cut at %d: damage %v", name, syntax, n, got.damage)
				}
				for i, rec := range got.records {
					if rec.ID() != whole[i].ID() || block(rec) != block(whole[i]) {
						t.Fatalf("%s %s cut at %d: record %d differs", name, syntax, n, i)
					}
				}
			}
		}
	}
}

func TestWholeFileCutAtEveryByte(t *testing.T) {
	text := strings.Join(fixtures["WARC"], "")
	for name, data := range map[string][]byte{
		"gzip": []byte(gzipped(text)), "zstd": []byte(zstded(text)), "bzip2": readFile(t, "testdata/two.warc.bz2"),
		"WACZ": wacz(entry{"archive/a.warc.gz", gzipped(text), false}),
	} {
		if got := readAll(t, data); len(got.records) < 2 || got.damage != nil {
			t.Fatalf("%s: %q, %v", name, got.names(), got.damage)
		}
		for n := 1; n < len(data); n++ {
			if got := collect(warc.NewReader(bytes.NewReader(data[:n]), nil)); got.damage == nil && (n > 3 || got.err == nil) {
				t.Fatalf("%s cut at %d: %q, error %v", name, n, got.names(), got.err)
			}
		}
	}
}

func TestFileAppendedToCutOne(t *testing.T) {
	for name, member := range containers {
		start, cut := member(record("a", "one")), member(record("b", noise(100)))
		for n := 1; n < len(cut)-4; n++ {
			data, _ := pack(member, record("c", noise(200)), record("d", ""))
			got := readAll(t, append([]byte(start+cut[:n]), data...))
			// A length can land on the line ends of what was appended. The rest
			// of that record is then damage.
			if got.damage == nil || !strings.HasSuffix(got.names(), "d") || name != "plain" && (got.names() != "a c d" || got.damage[0].Offset != int64(len(start))) {
				t.Fatalf("%s cut at %d: %q, damage %v", name, n, got.names(), got.damage)
			}
		}
	}
}

func TestEveryFlippedByte(t *testing.T) {
	for name, member := range map[string]func(string) string{"gzip": gzipped, "zstd": zstded} {
		content := strings.Repeat("compressible ", 20) + noise(40)
		data, bounds := pack(member, record("a", "one"), record("b", content), record("c", "three"))
		for i := bounds[1]; i < bounds[2]; i++ {
			for _, mask := range []byte{1, 0x10, 0xff} {
				data[i] ^= mask
				got := readAll(t, data)
				harmless := got.names() == "a b c" && got.damage == nil && block(got.records[1]) == content
				if !harmless && (got.names() != "a c" || len(got.damage) == 0 || got.damage[0].Offset != int64(bounds[1])) {
					t.Errorf("%s byte %d ^ %#x: %q, damage %v", name, i-bounds[1], mask, got.names(), got.damage)
				}
				checkOffsets(t, data, got.records)
				data[i] ^= mask
			}
		}
	}
}

func TestChecksumComesBeforeTheRecord(t *testing.T) {
	for _, tail := range []string{"", "W", "junk", strings.Repeat("\n", 300<<10)} {
		member := []byte(gzipped(record("a", noise(500<<10)) + tail))
		member[len(member)-8]++
		if got := readAll(t, append(member, gzipped(record("b", ""))...)); got.names() != "b" || len(got.damage) != 1 {
			t.Errorf("%.9q: %q, damage %v", tail, got.names(), got.damage)
		}
	}
}

func TestResumesAfterDamage(t *testing.T) {
	bad := record("bad", noise(400))
	for cause, part := range map[string]string{
		"S3 error reply":  "<Error><Code>SlowDown</Code></Error>",
		"starts with":     strings.Repeat("\x00", 1000),
		"no valid length": strings.Replace(bad, "Length: 400", "Length: -4", 1),
		"cut short":       bad[:40],
		"record ":         misstate(bad, -200)[:500],
	} {
		for name, member := range containers {
			data, bounds := pack(member, record("a", "1"), part, record("b", "2"), part, record("c", "3"))
			got := readAll(t, data)
			if got.names() != "a b c" || len(got.damage) != 2 || got.damage[0].Offset != int64(bounds[1]) || got.damage[1].Offset != int64(bounds[3]) {
				t.Fatalf("%s, %s: %q, damage %v", name, cause, got.names(), got.damage)
			}
			wantError(t, got.damage[0], nil, cause)
			checkOffsets(t, data, got.records)
		}
	}
}

func TestWrongLengthWithoutMembers(t *testing.T) {
	wrongDigest := record("bad", noise(400), "WARC-Block-Digest: sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ")
	for _, part := range []string{misstate(record("bad", noise(400)), -200), misstate(record("bad", "x"), 30), misstate(record("bad", "x"), 1<<40), misstate(wrongDigest, -3)} {
		for name, member := range containers {
			got := readAll(t, []byte(member(record("a", "1")+part+record("b", "2")+record("c", "3"))))
			if got.names() != "a b c" || len(got.damage) != 1 {
				t.Errorf("%s: %q, damage %v", name, got.names(), got.damage)
			}
		}
	}
}

func TestDamagedFirstMember(t *testing.T) {
	for syntax, parts := range fixtures {
		data, bounds := pack(gzipped, parts...)
		data[bounds[1]/2] ^= 0xff
		if got := readAll(t, data); len(got.records) != len(parts)-1 || len(got.damage) != 1 {
			t.Errorf("%s: %q, damage %v", syntax, got.names(), got.damage)
		}
	}
}

// Each input takes minutes or more if recovery is quadratic.
func TestRecoveryIsLinear(t *testing.T) {
	const size = 3 << 20
	for _, c := range []struct{ start, unit string }{
		{"", "WARC/1.0\r\n"},
		{"", "WARC/1.0\r\nA: b"},
		{"", "WARC/1.0\r\nContent-Length: 2000003\r\n\r\n.........................."},
		{"", "WARC/1.0\r\nContent-Length: 99999999999\r\n\r\n"},
		{record("a", ""), "W"},
		{record("a", ""), "WARC/1.0\r\nA: WARC/1.0\r\n"},
		{"filedesc://\n", "W"},
		{arcPreamble, "http://a 192.0.2.1 20080430204825 - 2000003\n.............."},
		{arcPreamble, "a 1"},
		{gzipped(record("a", "")), "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00"},
		{zstded(record("a", "")), "\x28\xb5\x2f\xfd\x00\x58\xf8\xff\x0f"},
	} {
		damaged := false
		for _, err := range warc.NewReader(strings.NewReader(c.start+strings.Repeat(c.unit, size/len(c.unit))+"."), nil).All() {
			damaged = damaged || err != nil
		}
		if !damaged {
			t.Errorf("%q: no damage", c.unit)
		}
	}
}

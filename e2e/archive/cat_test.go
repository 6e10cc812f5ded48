package archive_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
)

func noise(n int) string {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

// withDictionary returns a .warc.zst whose frames need the dictionary at its start.
func withDictionary(t *testing.T, records []string) []byte {
	options := zstd.BuildDictOptions{ID: 1 << 20, History: []byte(records[0]), Offsets: [3]int{1, 4, 8}}
	for _, r := range siteRecords(2, 200) {
		options.Contents = append(options.Contents, []byte(r))
	}
	dictionary, err := zstd.BuildDict(options)
	must(t, err)
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderDict(dictionary))
	must(t, err)
	file := append(binary.LittleEndian.AppendUint32([]byte("\x5d\x2a\x4d\x18"), uint32(len(dictionary))), dictionary...)
	for _, r := range records {
		file = encoder.EncodeAll([]byte(r), file)
	}
	return file
}

func TestCatShowsEveryRowOfLs(t *testing.T) {
	t.Parallel()
	records := siteRecords(1, 3)
	var blocks []string
	for block := range slices.Chunk(plain(records...), 300) {
		blocks = append(blocks, string(block))
	}
	for name, data := range map[string][]byte{
		"plain.warc":          plain(records...),
		"members.warc.gz":     gzipped(records...),
		"whole.warc.gz":       gzipped(string(plain(records...))),
		"blocks.warc.gz":      gzipped(blocks...),
		"dictionary.warc.zst": withDictionary(t, records),
		"stored.wacz":         wacz(t, zip.Store, "a.warc.gz", gzipped(records...)),
		"plain.wacz":          wacz(t, zip.Store, "a.warc", plain(records...)),
		"deflated.wacz":       wacz(t, zip.Deflate, "a.warc", plain(records...)),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sh := clitest.New(t)
			sh.Write(name, data)
			url := mirror.New(t, mirror.Options{}).Put(name, data)
			rows := list(t, sh, name)
			equal(t, "rows", len(rows), len(records))
			for i, r := range rows {
				at := args(fmt.Sprintf("cat --offset %d --length %d", r.Offset, r.Length))
				if r.Length == 0 {
					at = append(at, "--url", r.URL)
				}
				for _, file := range []string{name, url, "-"} {
					sh.Stdin = bytes.NewReader(data)
					sh.Run(0, append(at, file)...).Prints(records[i])
				}
				if out := sh.Run(0, "cat", name, "--offset", fmt.Sprint(r.Offset)); r.Length > 0 {
					out.Prints(records[i])
				} else if !strings.Contains(out.Stdout, records[i]) {
					t.Errorf("offset %d lacks record %d", r.Offset, i)
				}
			}
		})
	}
}

func TestCatFetchesOnlyARange(t *testing.T) {
	t.Parallel()
	sh, server := clitest.New(t), mirror.New(t, mirror.Options{})
	records := []string{response("a", "http://a.test/", 200, noise(600<<10)), response("b", "http://b.test/", 200, "b"), response("c", "http://c.test/", 200, noise(1<<20))}
	url := server.Put("a.warc.gz", gzipped(records...))
	rows := list(t, sh, url)
	from, length := rows[1].Offset, rows[1].Length
	for flags, want := range map[string]int64{fmt.Sprint("--length ", length): length, "": 256 << 10} {
		server.Reset()
		sh.Run(0, args("cat "+flags, url, "--offset", fmt.Sprint(from))...).Prints(records[1])
		requests := server.Requests("")
		equal(t, "requests", len(requests), 1)
		equal(t, "range", requests[0].Range, fmt.Sprintf("bytes=%d-%d", from, from+want-1))
	}
	sh.Run(0, "cat", url, "--offset", "0").Prints(records[0])
	sh.Run(0, "cat", url, "--offset", fmt.Sprint(rows[2].Offset)).Prints(records[2])
	for _, file := range []string{url, "a.warc.gz"} {
		sh.Write("a.warc.gz", gzipped(records...))
		sh.Run(1, "cat", file, "--offset", "17").Says("offsets count compressed bytes").Prints("")
		sh.Run(1, "cat", file, "--offset", "99999999").Says("past the end")
		sh.Run(1, "cat", file, "--offset", fmt.Sprint(from), "--length", "50").Says("--length 50").Prints("")
	}
}

func TestCatByIDAndURL(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	packed := string(gzipped("<p>hello</p>"))
	head := "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n"
	page := record("response", "page", "http://a.test/", head+fmt.Sprintf("5\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n", packed[:5], len(packed)-5, packed[5:]))
	post := record("request", "post", "http://a.test/", "POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\nq=1")
	sh.Write("in/a.warc.gz", gzipped(warcinfo("info"), post, page, record("revisit", "again", "http://old.test/", "")))
	sh.Write("in/b.warc", plain(siteRecords(1, 2)...))

	for _, url := range []string{"http://a.test/", "HTTP://A.test", "a.test", "http://a.test:80/#top"} {
		sh.Run(0, "cat", "in", "--url", url).Prints(post + page)
	}
	sh.Run(0, args("cat in --url a.test --payload")...).Prints("<p>hello</p>")
	sh.Run(0, args("cat in --url a.test --payload --record-type request")...).Prints("q=1")
	warcHeader, _, _ := strings.Cut(page, head)
	sh.Run(0, args("cat in --id urn:test:page --headers")...).Prints(warcHeader + head)
	sh.Run(0, args("cat in --id <urn:test:page> --id urn:test:post")...).Prints(post + page)
	sh.Run(0, args("cat in --domain a.test")...).Prints(post + page)
	sh.Run(0, args("cat in --id urn:test:page --payload -o page.html")...)
	equal(t, "page.html", sh.Read("page.html"), "<p>hello</p>")

	sh.Run(1, args("cat in --url https://a.test/ -o none")...).Says(`no record matches the URL "https://a.test/"`)
	equal(t, "output exists", sh.Exists("none"), false)
	sh.Run(1, args("cat in --id urn:test:page --id nope")...).Says(`the id "nope"`).Prints(page)
	sh.Run(1, args("cat in --status 500")...).Says("no record matches")
	sh.Run(1, args("cat in --url old.test --payload")...).Says("no matching record holds a payload")
	sh.Run(1, args("cat in missing.warc --url a.test")...).Says("missing.warc").Prints(post + page)
	for _, flags := range []string{"--offset 0", "--offset -1", "--offset=", "--url=", "--id=", "--length 5", "--headers --payload", "--record-type respons"} {
		sh.Run(2, args("cat in "+flags)...)
	}
}

func TestLargeRecords(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	body := strings.Repeat("<p>large</p>\n", 800_000)
	records := []string{request("q", "http://a.test/"), response("a", "http://a.test/", 200, "<html lang=de>"+body, with("q")), response("b", "http://b.test/", 200, "b")}
	data := gzipped(records...)
	sh.Write("a.warc.gz", data)
	offset := fmt.Sprint(list(t, sh, "a.warc.gz")[1].Offset)
	sh.Run(0, "cat", "a.warc.gz", "--offset", offset).Prints(records[1])
	sh.Run(0, "cat", "a.warc.gz", "--offset", offset, "--payload").Prints("<html lang=de>" + body)
	sh.Run(0, args("filter a.warc.gz --lang de --compress none")...).Prints(records[0] + records[1])
	equal(t, "converted", gunzip(t, sh.Run(0, args("convert a.warc.gz --workers 3")...).Stdout), string(plain(records...)))

	// Only the checksum at its end shows the damage.
	data[len(data)-len(gzipped(records[2]))-6]++
	sh.Write("bad.warc.gz", data)
	sh.Run(1, "cat", "bad.warc.gz", "--offset", offset, "--payload").Prints("").Says("offset " + offset)
	for _, command := range []string{"cat", "convert --compress none", "filter --status 200 --compress none", "filter --lang de,none --compress none"} {
		out := sh.Run(3, args(command, "bad.warc.gz")...)
		equal(t, command+" names the place", strings.Count(out.Stderr, "at offset "+offset), 1)
		equal(t, command, strings.TrimPrefix(ids(out.Stdout), "q "), "b")
	}
}

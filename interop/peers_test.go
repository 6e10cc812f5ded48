package interop

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha1"
	"encoding/base32"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nlnwa/gowarc/v3"
	slyrz "github.com/slyrz/warc"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// peer is another implementation. write returns the path of a file.
type peer struct {
	read  func(t *testing.T, path string) []record
	write func(t *testing.T, records []record, version string, compress bool) string
}

var peers = map[string]peer{
	"warcio.js": {readWarcio, writeWarcio},
	"gowarc":    {readGowarc, writeGowarc},
	"slyrz":     {readSlyrz, writeSlyrz},
}

func warcio(t *testing.T, stdin []byte, args ...string) []byte {
	t.Helper()
	node := testenv.Program(t, "node")
	if _, err := os.Stat("node_modules/warcio"); err != nil && os.Getenv("CI") == "" {
		t.Skip("warcio.js is not installed; run npm install")
	}
	var stderr bytes.Buffer
	c := exec.CommandContext(t.Context(), node, append([]string{"warcio.js"}, args...)...)
	c.Stdin, c.Stderr = bytes.NewReader(stdin), &stderr
	out, err := c.Output()
	if err != nil || stderr.Len() > 0 { // it only warns of bad framing
		t.Fatalf("warcio.js: %v: %.2000s", err, &stderr)
	}
	return out
}

func readWarcio(t *testing.T, path string) (records []record) {
	must(t, json.Unmarshal(warcio(t, nil, "read", path), &records))
	return records
}

func writeWarcio(t *testing.T, records []record, version string, compress bool) string {
	path := filepath.Join(t.TempDir(), "warcio")
	text, err := json.Marshal(records)
	must(t, err)
	warcio(t, text, "write", path, version, fmt.Sprint(compress))
	return path
}

// withPayload decodes with net/http, as the users of the Go peers do.
func withPayload(t *testing.T, r record) record {
	t.Helper()
	switch block := bufio.NewReader(bytes.NewReader(r.Block)); {
	case !r.isHTTP():
		r.Payload = r.Block
	case r.Type == "request":
		req, err := http.ReadRequest(block)
		must(t, err)
		r.Payload = readAll(t, req.Body)
	case r.Type == "response":
		resp, err := http.ReadResponse(block, nil)
		must(t, err)
		defer resp.Body.Close()
		var body io.Reader = resp.Body
		if resp.Header.Get("Content-Encoding") == "gzip" {
			body, err = gzip.NewReader(body)
			must(t, err)
		}
		r.Payload = readAll(t, body)
	}
	return r
}

// readGowarc has every validation on, and lets nothing be mended.
func readGowarc(t *testing.T, path string) (records []record) {
	r, err := gowarc.NewWarcFileReader(path, 0,
		gowarc.WithSyntaxErrorPolicy(gowarc.ErrFail), gowarc.WithBlockErrorPolicy(gowarc.ErrFail), gowarc.WithUnknownRecordTypePolicy(gowarc.ErrFail),
		gowarc.WithSpecViolationPolicy(gowarc.ErrWarn), gowarc.WithFixDigest(false), gowarc.WithFixContentLength(false), gowarc.WithFixSyntaxErrors(false))
	must(t, err)
	defer r.Close()
	for read, err := range r.Records() {
		must(t, err)
		block, err := read.WarcRecord.Block().RawBytes()
		must(t, err)
		h := read.WarcRecord.WarcHeader()
		rec := withPayload(t, record{Type: read.WarcRecord.Type().String(), ID: h.Get(gowarc.WarcRecordID), URL: h.Get(gowarc.WarcTargetURI), Block: readAll(t, block)})
		for _, complaint := range read.Validation {
			switch name := describedFile.FindSubmatch(rec.Block); {
			case isAboutChunking(rec, complaint):
			case name != nil && strings.HasSuffix(complaint.Error(), fmt.Sprintf("'%s' at header WARC-Target-URI", name[1])):
				rec.URL = string(name[1]) // which gowarc has dropped
			default:
				t.Errorf("record %d: %v", len(records), complaint)
			}
		}
		records = append(records, rec)
		must(t, read.Close())
	}
	return records
}

// describedFile and isAboutChunking know the complaints that README.md explains.
var describedFile = regexp.MustCompile(`"WARC-Filename":"([^"]+)"`)

func isAboutChunking(r record, complaint error) bool {
	digest := func(data []byte) string {
		sum := sha1.Sum(data)
		return base32.StdEncoding.EncodeToString(sum[:])
	}
	head, body, _ := bytes.Cut(r.Block, []byte("\r\n\r\n"))
	wrong, ok := errors.AsType[*gowarc.DigestError](complaint)
	return ok && bytes.Contains(head, []byte("chunked")) && wrong.Expected == digest(r.Payload) && wrong.Computed == digest(body)
}

func writeGowarc(t *testing.T, records []record, version string, compress bool) string {
	dir := t.TempDir()
	w := gowarc.NewWarcFileWriter(gowarc.WithCompression(compress), gowarc.WithFileNameGenerator(&gowarc.PatternNameGenerator{Directory: dir, Pattern: "gowarc"}))
	types := map[string]gowarc.RecordType{"request": gowarc.Request, "response": gowarc.Response, "resource": gowarc.Resource}
	versions := map[string]*gowarc.WarcVersion{"WARC/1.0": gowarc.V1_0, "WARC/1.1": gowarc.V1_1}
	for _, r := range records {
		b := gowarc.NewRecordBuilder(types[r.Type], gowarc.WithVersion(versions[version]), gowarc.WithAddMissingDigest(true), gowarc.WithAddMissingContentLength(true))
		for name, value := range fieldsOf(r) {
			b.AddWarcHeader(name, value)
		}
		_, err := b.Write(r.Block)
		must(t, err)
		rec, _, err := b.Build()
		must(t, err)
		must(t, w.Write(rec)[0].Err)
	}
	must(t, w.Close())
	files, err := os.ReadDir(dir)
	must(t, err)
	return filepath.Join(dir, files[0].Name())
}

func fieldsOf(r record) map[string]string {
	fields := map[string]string{"WARC-Record-ID": r.ID, "WARC-Target-URI": r.URL, "WARC-Date": "2026-01-05T00:00:00Z", "Content-Type": "application/octet-stream"}
	if r.isHTTP() {
		fields["Content-Type"] = "application/http;msgtype=" + r.Type
	}
	return fields
}

func readSlyrz(t *testing.T, path string) (records []record) {
	r, err := slyrz.NewReader(open(t, path))
	must(t, err)
	defer r.Close()
	for {
		rec, err := r.ReadRecord()
		if errors.Is(err, io.EOF) {
			return records
		}
		must(t, err)
		h := rec.Header
		records = append(records, withPayload(t, record{Type: h.Get("WARC-Type"), ID: h.Get("WARC-Record-ID"), URL: h.Get("WARC-Target-URI"), Block: readAll(t, rec.Content)}))
	}
}

// writeSlyrz gives WARC 1.0, the only version it has. It does not compress, so
// its users gzip the whole file.
func writeSlyrz(t *testing.T, records []record, _ string, compress bool) string {
	var file bytes.Buffer
	w := slyrz.NewWriter(&file)
	for _, r := range records {
		rec := slyrz.NewRecord()
		rec.Content = bytes.NewReader(r.Block)
		rec.Header.Set("WARC-Type", r.Type)
		for name, value := range fieldsOf(r) {
			rec.Header.Set(name, value)
		}
		_, err := w.WriteRecord(rec)
		must(t, err)
	}
	path, data := filepath.Join(t.TempDir(), "slyrz"), file.String()
	if compress {
		data = gzipped(data)
	}
	must(t, os.WriteFile(path, []byte(data), 0o666))
	return path
}

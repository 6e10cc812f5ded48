package warc_test

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/warc"
)

const helloSHA1 = "sha1:VL2MMHO4YXUKFWV63YHTWSBM3GXKSQ2N"

func spellings(s string) []string {
	a, b, c := sha1.Sum([]byte(s)), sha256.Sum256([]byte(s)), md5.Sum([]byte(s))
	b32 := base32.StdEncoding.EncodeToString
	return []string{
		"sha1:" + b32(a[:]), b32(a[:]), "SHA-1:" + strings.ToLower(b32(a[:])), fmt.Sprintf("sha1:%X", a), "sha1:" + base64.StdEncoding.EncodeToString(a[:]),
		fmt.Sprintf("sha256:%x", b), "sha256:" + b32(b[:]), "sha-256:" + strings.TrimRight(b32(b[:]), "="), fmt.Sprintf("md5:%x", c), "md5:" + b32(c[:]),
	}
}

func TestVerifyDigests(t *testing.T) {
	payload := gzipped(prose(100))
	body := chunked(payload, 100)
	content := "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n" + body
	for _, c := range []struct {
		kind           warc.Type
		block, payload string
		faults         int
	}{
		{warc.TypeResponse, content, payload, 0},
		{warc.TypeResponse, content, body, 0},
		{warc.TypeResponse, content, prose(100), 1},
		{warc.TypeResponse, body, content, 2},
		{warc.TypeResource, content, content, 0},
		{warc.TypeRevisit, content, "elsewhere", 0},
	} {
		for i, blockDigest := range spellings(c.block) {
			for _, payloadDigest := range spellings(c.payload)[i:] {
				rec := first(t, typedRecord(c.kind, "a", content, "WARC-Block-Digest: "+blockDigest, "WARC-Payload-Digest: "+payloadDigest))
				if got := must(rec.VerifyDigests()); len(got) != c.faults {
					t.Errorf("%s with %s and %s: %q", c.kind, blockDigest, payloadDigest, got)
				}
			}
		}
	}
	if rec := first(t, record("a", "", "WARC-Block-Digest: blake3:00")); must(rec.VerifyDigests()) != nil || rec.Deviations() == nil {
		t.Error("an unknown algorithm should be a deviation, not a mismatch")
	}
}

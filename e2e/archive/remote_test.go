package archive_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/storetest"
)

const crawl = "CC-MAIN-2025-05"

// site is the contents of a file of the crawl.
func site(number int) []byte { return gzipped(siteRecords(number, 50)...) }

// withCrawl returns a Shell whose Common Crawl has two segments of two files.
func withCrawl(t *testing.T) (sh *clitest.Shell, server *mirror.Server, keys []string) {
	sh, server = clitest.New(t), mirror.New(t, mirror.Options{})
	sh.Env = append(sh.Env, "WARCMILL_DATA_URL="+server.URL, "WARCMILL_INDEX_URL="+server.URL)
	return sh, server, server.AddCrawl(crawl, mirror.WARC, [][]byte{site(0), site(1)}, [][]byte{site(2), site(3)})
}

func TestCatalog(t *testing.T) {
	t.Parallel()
	sh, server, keys := withCrawl(t)
	wet := server.AddCrawl("CC-MAIN-2024-51", mirror.WET, [][]byte{site(0)})
	news := server.AddNews(2025, time.March, site(0))
	equal(t, "crawls", fmt.Sprint(clitest.Rows[struct{ ID string }](t, sh.Run(0, "catalog").Stdout)), "[{CC-MAIN-2025-05} {CC-MAIN-2024-51}]")
	equal(t, "last file", clitest.Rows[row](t, sh.Run(0, "catalog", "latest").Stdout)[3].File, server.URL+"/"+keys[3])
	sh.Run(0, args("catalog 2024 --kind wet --paths")...).Prints(server.URL + "/" + wet[0] + "\n")
	sh.Run(0, args("catalog --news 2025-03 --paths")...).Prints(server.URL + "/" + news[0] + "\n")

	sh.Write("some.paths", []byte(sh.Run(0, args("catalog --segments 1 --paths", crawl)...).Stdout))
	sh.Run(0, "check", "some.paths").Says("2 files", "100 records")

	for _, flags := range []string{"--kind wet", "--paths", "nonsense", "latest --kind pdf", "latest 2024", "latest --crawl 2024", "latest --format xml"} {
		sh.Run(2, args("catalog "+flags)...)
	}
}

func TestDownload(t *testing.T) {
	t.Parallel()
	sh, server, keys := withCrawl(t)
	dry := sh.Run(0, args("download --dry-run -o mirror --crawl", crawl)...).Says("4 files")
	equal(t, "files listed", strings.Count(dry.Stdout, "\n"), 4)
	equal(t, "a dry run makes the mirror", sh.Exists("mirror"), false)

	server.Remove(keys[1])
	server.Inject(mirror.Fault{Key: keys[2], Times: 2, Cut: mirror.Reset, After: 1000}, mirror.Fault{Key: keys[3], Times: 2, Status: 503})
	sh.Run(1, args("download -o mirror --crawl", crawl)...).Says(keys[1], "3 files")
	equal(t, "the missing file exists", sh.Exists("mirror/"+keys[1]), false)

	server.Put(keys[1], site(1))
	server.Reset()
	sh.Run(0, args("download -o mirror --crawl", crawl)...).Says("1 file (", "3 already there")
	equal(t, "requests", len(server.Requests(".warc.gz")), 1)
	for i, key := range keys {
		equal(t, key, sh.Read("mirror/"+key), string(site(i)))
	}
	server.Reset()
	sh.Run(0, args("check --data-url mirror --crawl", crawl)...).Says("200 records")
	equal(t, "requests with a local mirror", len(server.Requests("")), 0)

	sh.Write("one.paths", []byte(keys[3]+"\r\n"))
	sh.Run(0, args("download one.paths -o other")...)
	equal(t, "listed file", sh.Read("other/"+keys[3]), string(site(3)))
	sh.Write("out.paths", []byte("crawl-data/../../escaped.warc.gz\n"))
	sh.Run(1, args("download out.paths -o other")...)
	equal(t, "escaped", sh.Exists("escaped.warc.gz"), false)
	for _, flags := range []string{"-o x", "--crawl " + crawl, "one.paths -o x --crawl " + crawl, "-o x --crawl nonsense"} {
		sh.Run(2, args("download "+flags)...)
	}
}

func TestConvertACrawl(t *testing.T) {
	t.Parallel()
	sh, server, keys := withCrawl(t)
	server.Inject(mirror.Fault{Key: keys[0], Times: 1, Cut: mirror.Reset, After: 3000})
	sh.Run(0, args("filter --domain site0.test,site3.test --compress none --crawl", crawl)...).Prints(gunzip(t, string(site(0))+string(site(3))))

	sh.Run(0, args("convert --as wet -o text --segments 0 --crawl", crawl)...)
	server.Reset()
	sh.Run(0, args("convert --as wet -o text --crawl", crawl)...).Says("2 files already done")
	equal(t, "requests", len(server.Requests(".warc.gz")), 2)
	equal(t, "records", len(list(t, sh, "text/"+mirror.Key(crawl, mirror.WET, 1, 1))), 51)
}

func TestS3(t *testing.T) {
	t.Parallel()
	minio := storetest.StartMinIO(t)
	sh, _, keys := withCrawl(t)
	bucket := minio.Bucket(t)
	sh.Env = append(sh.Env, minio.Env()...)
	sh.Run(0, args("download --crawl", crawl, "-o", bucket+"/mirror")...)
	sh.Run(0, "convert", bucket+"/"+"mirror/"+keys[0], "-o", bucket+"/one.warc.zst")
	sh.Run(0, "cat", bucket+"/one.warc.zst", "--offset", fmt.Sprint(list(t, sh, bucket+"/one.warc.zst")[7].Offset)).Prints(siteRecords(0, 8)[7])
	sh.Run(2, "convert", bucket+"/mirror", "-o", bucket+"/one.warc.zst").Says("--overwrite")
	sh.Run(2, "convert", bucket+"/one.warc.zst", "--overwrite", "-o", strings.Replace(bucket, "s3", "s3a", 1)+"/one.warc.zst").Says("also an input")

	sh.Run(0, "convert", bucket+"/mirror", "-o", bucket+"/each").Says("4 files")
	sh.Run(0, "convert", bucket+"/mirror", "-o", bucket+"/each").Says("4 files already done")
	sh.Run(0, "check", bucket+"/each/"+keys[2]).Says("50 records")

	// The failure comes after parts have been uploaded.
	sh.Stdin = bytes.NewReader(plain(strings.Repeat(response("a", urlA, 200, noise(1<<20)), 40), "WARC/1.0\r\nWARC-Ty"))
	sh.Run(1, "convert", "-", "--strict", "-o", bucket+"/failed.warc")
	sh.Run(1, "ls", bucket+"/failed.warc")
	equal(t, "unfinished uploads", len(minio.Uploads(t, bucket)), 0)
}

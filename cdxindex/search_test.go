package cdxindex

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func randomHost(r *rand.Rand) string {
	return pick(r, "", "", "s.", "t.s.") + pick(r, "a", "a-b", "ab", "z") + pick(r, ".test", ".example") + pick(r, "", "", "", ":81")
}

func randomURL(r *rand.Rand, long string) string {
	return randomHost(r) + pick(r, "/", "/d", "/d!", "/d/x", "/dog", "/d?q", "/"+long, "/p"+fmt.Sprint(r.IntN(300)))
}

func TestSearchesAgreeWithALinearScan(t *testing.T) {
	testenv.Slow(t)
	found := 0
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 1))
		// Few URLs and times make one key span blocks and shards, and long keys outgrow a probe.
		long := strings.Repeat("l", []int{1, 300, 3 * probeSize}[r.IntN(3)])
		lines := make([]string, 1+r.IntN(1<<r.IntN(13)))
		for i := range lines {
			lines[i] = lineOf(randomURL(r, long), pick(r, "20250101000000", "20260101000000"), i)
		}
		slices.Sort(lines)
		d := newDisk(t, lines, ZipNumWriterOptions{BlockLines: 1 + r.IntN(1<<r.IntN(6)), ShardBlocks: 1 + r.IntN(20)})
		indexes := []*Index{NewZipNum("cluster.idx", d.options()), NewSortedFile("plain.cdxj", d.options()), NewSortedFile("packed.cdxj.gz", d.options())}
		for query := range 25 {
			texts := make([]string, 1+r.IntN(1<<r.IntN(5)))
			for i := range texts {
				url := randomURL(r, long)
				texts[i] = pick(r, url, url, url, url, url+"*", "*."+randomHost(r), pick(r, "*", "*.test", "0.aa", "zz.zz", url, url))
			}
			patterns := mustParse(t, texts...)
			want := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !matches(patterns, line) })
			found += len(want)
			for i, index := range indexes[:2+max(2-query, 0)/2] {
				got, errs := collect(index.Search(t.Context(), patterns...))
				if len(errs) > 0 || !slices.Equal(linesOf(got), want) {
					t.Fatalf("seed %d, index %d, %.40q: %d captures, want %d; %v", seed, i, texts, len(got), len(want), errs)
				}
			}
		}
	}
	if found < 10_000 {
		t.Errorf("only %d captures were compared", found)
	}
}

func numbered(n int) string { return fmt.Sprintf("http://site%07d.test/", n) }

func numberedLines(n int) (lines []string) {
	for i := range n {
		lines = append(lines, lineOf(numbered(i), "20260101000000", i))
	}
	return lines
}

const crawlDir = "cc-index/collections/CC-MAIN-2026-04/indexes/"

func TestColdLookupInAMillionBlocks(t *testing.T) {
	testenv.Slow(t)
	const blocks, wanted = 1_000_000, 618_033
	r := rand.New(rand.NewPCG(1, 2))
	path := "/section/" + strings.Repeat("a-long-title-", 5)
	// The one block that exists is as large as Common Crawl's.
	var block strings.Builder
	for i := range 3000 {
		c := Capture{Key: fmt.Sprintf("test,site%07d)%s%04d", wanted, path, i), Timestamp: "20260101000000", Digest: fmt.Sprintf("%x%x%x", r.Uint64(), r.Uint64(), r.Uint64()),
			Filename: fmt.Sprintf("%x%x%x%x", r.Uint64(), r.Uint64(), r.Uint64(), r.Uint64())}
		block.Write(c.AppendCDXJ(nil))
	}
	stored := gzipped(block.String())
	var cluster []byte
	for i := range blocks {
		cluster = fmt.Appendf(cluster, "test,site%07d)%s0000 20260101000000\tcdx-%05d.gz\t%d\t%d\t%d\n", i, path, i/3334, (i%3334-wanted%3334+3334)%3334*len(stored), len(stored), i+1)
	}
	d := &disk{files: map[string]*bytes.Buffer{"cluster.idx": bytes.NewBuffer(cluster), fmt.Sprintf("cdx-%05d.gz", wanted/3334): bytes.NewBuffer(stored)}}
	for name, data := range maps.Clone(d.files) {
		d.files[crawlDir+name] = data
	}
	index := NewZipNum(crawlDir+"cluster.idx", d.options())
	for _, limit := range []int{20, 2} { // the second search remembers the probes
		d.reads = nil
		got, errs := collect(index.Search(t.Context(), mustParse(t, fmt.Sprintf("site%07d.test%s1500", wanted, path))...))
		var size int64
		for _, r := range d.reads {
			size += r.length
		}
		t.Logf("cluster.idx of %d bytes, block of %d: %d requests, %d bytes", len(cluster), len(stored), len(d.reads), size)
		if len(got) != 1 || len(errs) > 0 || len(d.reads) > limit || size > 1e6 {
			t.Errorf("got %v, %v", got, errs)
		}
	}
}

func TestManyURLsReadNothingTwice(t *testing.T) {
	testenv.Slow(t)
	const lines, urls, blockLines = 400_000, 100_000, 10
	d := newDisk(t, numberedLines(lines), ZipNumWriterOptions{BlockLines: blockLines})
	var texts []string
	for _, n := range rand.New(rand.NewPCG(3, 4)).Perm(lines)[:urls] {
		texts = append(texts, numbered(n))
	}
	got, errs := collect(NewZipNum(elsewhere+"cluster.idx", d.options()).Search(t.Context(), mustParse(t, texts...)...))
	if len(got) != urls || len(errs) > 0 {
		t.Fatalf("%d captures, %v", len(got), errs)
	}
	timesRead, requests, clusterBytes := map[read]int{}, 0, int64(0)
	starts := map[string][]int64{}
	for line := range strings.Lines(d.files["cluster.idx"].String()) {
		b, _ := parseBlock(line)
		starts[b.shard] = append(starts[b.shard], b.offset)
	}
	for _, r := range d.reads {
		if r.name == "cluster.idx" {
			clusterBytes += r.length
			continue
		}
		requests++
		for _, start := range starts[r.name] {
			if block := (read{r.name, start, 0}); r.offset <= start && start < r.offset+r.length {
				if timesRead[block]++; timesRead[block] > 1 {
					t.Fatalf("%v is read twice", block)
				}
			}
		}
	}
	t.Logf("%d of %d blocks in %d requests; %d requests and %d bytes for a cluster.idx of %d", len(timesRead), lines/blockLines, requests, len(d.reads)-requests, clusterBytes, d.files["cluster.idx"].Len())
	if requests > len(timesRead)/10 || len(d.reads)-requests > 50 || clusterBytes > int64(d.files["cluster.idx"].Len())*5/4 {
		t.Error("more is asked for than is needed")
	}
}

// checkHoles requires that every line is either found or inside a hole.
func checkHoles(t *testing.T, index *Index, lines []string, wantText string) (found int) {
	t.Helper()
	got, errs := collect(index.Search(t.Context(), mustParse(t, "*.test")...))
	if len(errs) == 0 || !strings.Contains(errors.Join(errs...).Error(), wantText) {
		t.Errorf("the errors lack %q: %v", wantText, errs)
	}
	gotLines := linesOf(got)
	for _, line := range lines {
		if !slices.Contains(gotLines, line) && !slices.ContainsFunc(errs, func(err error) bool {
			hole, ok := errors.AsType[*HoleError](err)
			return ok && hole.From <= position(line) && (hole.To == "" || position(line) <= hole.To)
		}) {
			t.Fatalf("%s is lost: %v", line, errs)
		}
	}
	return len(got)
}

func TestFaultsAreNamed(t *testing.T) {
	lines := numberedLines(100)
	keepLines := func(b *bytes.Buffer, keep func([]string) []string) {
		*b = *bytes.NewBufferString(strings.Join(keep(slices.Collect(strings.Lines(b.String()))), ""))
	}
	for want, c := range map[string]struct {
		spoil func(*disk)
		found int
	}{
		"cdx-00001.gz, bytes 0-":             {func(d *disk) { delete(d.files, "cdx-00001.gz") }, 80},
		"the shard ends":                     {func(d *disk) { d.files["cdx-00001.gz"].Truncate(d.files["cdx-00001.gz"].Len() - 1) }, 95},
		"invalid gzip header":                {func(d *disk) { d.files["cdx-00002.gz"].Bytes()[0]++ }, 95},
		"does not start with":                {func(d *disk) { swapShard(t, d) }, 80},
		"ends before its last":               {func(d *disk) { keepLines(d.files["cluster.idx"], func(l []string) []string { return l[:6] }) }, 30},
		"ends before the shard cdx-00002.gz": {func(d *disk) { keepLines(d.files["cluster.idx"], func(l []string) []string { return l[:8] }) }, 40},
		"it is empty":                        {func(d *disk) { d.files["cluster.idx"].Reset() }, 0},
		"lacks the blocks before":            {func(d *disk) { keepLines(d.files["cluster.idx"], func(l []string) []string { return l[1:] }) }, 0},
		`lacks the blocks after "test,site0000015`: {func(d *disk) {
			keepLines(d.files["cluster.idx"], func(l []string) []string { return slices.Delete(l, 4, 8) })
		}, 15},
		"lacks the blocks": {func(d *disk) {
			keepLines(d.files["cluster.idx"], func(l []string) []string { return slices.Delete(l, 2, 3) })
		}, 5},
		"not sorted": {func(d *disk) {
			keepLines(d.files["cluster.idx"], func(l []string) []string { return append(l[4:], l[:4]...) })
		}, -1},
		"not the line of a": {func(d *disk) { d.files["cluster.idx"] = bytes.NewBufferString("k 1\t../secret\t0\t9\t1\n") }, 0},
		"three failures in a row": {func(d *disk) {
			d.fault = func(r read, data []byte) ([]byte, error) {
				if r.name != "cluster.idx" {
					return nil, io.ErrNoProgress
				}
				return data, nil
			}
		}, 0},
	} {
		t.Run(want, func(t *testing.T) {
			d := newDisk(t, lines, ZipNumWriterOptions{BlockLines: 5, ShardBlocks: 4})
			delete(d.files, "cluster.sum")
			c.spoil(d)
			if found := checkHoles(t, NewZipNum("cluster.idx", d.options()), lines, want); found != c.found && c.found >= 0 {
				t.Errorf("%d captures, want %d", found, c.found)
			}
		})
	}
}

// swapShard gives a cluster the second shard of another, whose blocks are as long.
func swapShard(t *testing.T, d *disk) {
	other := &bytes.Buffer{}
	for line := range strings.Lines(d.files["cluster.idx"].String()) {
		if b, err := parseBlock(line); err != nil {
			t.Fatal(err)
		} else if member := gzipped("zz 1 {}\n"); b.shard == "cdx-00001.gz" {
			other.Write(append(member, make([]byte, int(b.length)-len(member))...))
		}
	}
	d.files["cdx-00001.gz"] = other
}

func TestABlockDamagedOnTheWayIsReadAgain(t *testing.T) {
	lines := numberedLines(30)
	d := newDisk(t, lines, ZipNumWriterOptions{BlockLines: 10})
	d.fault = func(r read, data []byte) ([]byte, error) {
		if strings.HasPrefix(r.name, "cdx-") {
			data, d.fault = bytes.Clone(data), nil
			data[len(data)/2]++
		}
		return data, nil
	}
	if got, errs := collect(NewZipNum("cluster.idx", d.options()).Search(t.Context(), mustParse(t, "*")...)); !slices.Equal(linesOf(got), lines) || len(errs) > 0 {
		t.Errorf("%d captures, %v", len(got), errs)
	}
}

func TestFilesThatWereJoinedAreReadWhole(t *testing.T) {
	for _, n := range []int{3, 100, 50_000} {
		lines := numberedLines(n)
		joined := strings.Join(lines[n/2:], "") + strings.Join(lines[:n/2], "")
		d := &disk{files: map[string]*bytes.Buffer{"joined": bytes.NewBufferString(joined), "packed": bytes.NewBuffer(gzipped(joined))}}
		for _, name := range []string{"joined", "packed", elsewhere + "joined"} {
			got, errs := collect(NewSortedFile(name, d.options()).Search(t.Context(), mustParse(t, numbered(n-1), numbered(0))...))
			if len(errs) > 0 || !slices.Equal(linesOf(got), []string{lines[0], lines[n-1]}) {
				t.Errorf("%s with %d lines gives %v, %v", name, n, got, errs)
			}
		}
	}
}

func TestAFileThatIsNoWholeIndexIsAnError(t *testing.T) {
	small, large := strings.Join(numberedLines(9), ""), strings.Join(numberedLines(50_000), "")
	const column = "test,a)/ 20260101000000 http://a.test/ text/html 200 ABC - - 7 9 f.warc.gz\n"
	for name, text := range map[string]string{
		"page": "<html>\n", "archive": string(gzipped("WARC/1.0\r\n")), "empty": "", "blank": "\n",
		"cut": small[:len(small)-9], "cut early": small[:9], "cut header": CDX11Header[:8],
		"cut name": column + column[:len(column)-2], "cut at a dot": column + column[:len(column)-4],
		"lost newline": strings.Replace(small, "\n", "*", 1), "large and cut": large[:len(large)-9],
		"large with zeros": large + strings.Repeat("\x00", 3*probeSize),
	} {
		d := &disk{files: map[string]*bytes.Buffer{name: bytes.NewBufferString(text)}}
		_, errs := collect(NewSortedFile(elsewhere+name, d.options()).Search(t.Context(), mustParse(t, numbered(4))...))
		if len(errs) != 1 || !strings.Contains(errs[0].Error(), name) {
			t.Errorf("%s gives %v", name, errs)
		}
	}
	for _, text := range []string{CDX11Header, string(gzipped("")), small[:len(small)-1], column + column[:len(column)-1]} {
		d := &disk{files: map[string]*bytes.Buffer{"whole": bytes.NewBufferString(text)}}
		if _, errs := collect(NewSortedFile("whole", d.options()).Search(t.Context(), mustParse(t, "*")...)); len(errs) > 0 {
			t.Errorf("%q gives %v", text, errs)
		}
	}
}

func TestNoBitOfAClustersListGoesUnnoticed(t *testing.T) {
	lines := numberedLines(6)
	for _, isSummed := range []bool{true, false} {
		d := newDisk(t, lines, ZipNumWriterOptions{BlockLines: 1, ShardBlocks: 2})
		if !isSummed {
			delete(d.files, "cluster.sum")
		}
		list := bytes.Clone(d.files["cluster.idx"].Bytes())
		check := func(damaged []byte) {
			d.files["cluster.idx"] = bytes.NewBuffer(damaged)
			got, errs := collect(NewZipNum("cluster.idx", d.options()).Search(t.Context(), mustParse(t, numbered(2), numbered(5))...))
			if len(errs) == 0 && (isSummed || !slices.Equal(linesOf(got), []string{lines[2], lines[5]})) {
				t.Fatalf("%q gives %v", damaged, got)
			}
		}
		for i := range list {
			check(list[:i])
			flipped := bytes.Clone(list)
			flipped[i] ^= 1 << (i % 8)
			check(flipped)
		}
	}
}

func TestShardsAreWhereTheLocFileSays(t *testing.T) {
	lines := numberedLines(2)
	block := gzipped(strings.Join(lines, ""))
	for loc, works := range map[string]bool{
		"part\tgone.gz\tsub/site.cdx.gz\r\n": true, "part\t" + elsewhere + "sub/site.cdx.gz\n": true,
		"part\t/secret\n": false, "part\tfile:///secret\n": false, "other\tsub/site.cdx.gz\n": false,
	} {
		d := &disk{files: map[string]*bytes.Buffer{
			"site.idx": bytes.NewBufferString(fmt.Sprintf("%s\tpart\t0\t%d\t1\n", position(lines[0]), len(block))),
			"site.loc": bytes.NewBufferString(loc), "sub/site.cdx.gz": bytes.NewBuffer(block), "/secret": bytes.NewBuffer(block),
		}}
		got, errs := collect(NewZipNum(elsewhere+"site.idx", d.options()).Search(t.Context(), mustParse(t, "*")...))
		if slices.Equal(linesOf(got), lines) != works || !works && !strings.Contains(errors.Join(errs...).Error(), "site.loc") {
			t.Errorf("%q gives %v, %v", loc, got, errs)
		}
	}
}

func TestBothSpellingsOfAKeyAreFound(t *testing.T) {
	lines := []string{`test,a)/m%25fcn 20240101000000 {"url": "old"}` + "\n", `test,a)/m%fcn 20260101000000 {"url": "new"}` + "\n"}
	d := newDisk(t, lines, ZipNumWriterOptions{})
	if got, errs := collect(NewZipNum("cluster.idx", d.options()).Search(t.Context(), mustParse(t, "a.test/m%FCn")...)); !slices.Equal(linesOf(got), lines) {
		t.Errorf("got %v, %v", got, errs)
	}
}

func TestDefaultOpenReadsOverHTTP(t *testing.T) {
	lines, server := numberedLines(5000), mirror.New(t, mirror.Options{})
	for name, data := range newDisk(t, lines, ZipNumWriterOptions{BlockLines: 2}).files {
		server.Put("x/"+name, data.Bytes())
	}
	server.Inject(mirror.Fault{Key: "cdx-", Times: 1, Cut: mirror.Hangup, After: 10})
	index := NewZipNum(server.URL+"/x/cluster.idx", nil)
	if got, errs := collect(index.Search(t.Context(), mustParse(t, numbered(4321))...)); !slices.Equal(linesOf(got), lines[4321:4322]) || len(errs) > 0 {
		t.Errorf("got %v, %v", got, errs)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, errs := collect(index.Search(ctx, mustParse(t, "*")...)); len(errs) != 1 || !errors.Is(errs[0], context.Canceled) {
		t.Errorf("got %v", errs)
	}
}

func TestZipNumWriterRefusesDisorder(t *testing.T) {
	w := NewZipNumWriter(io.Discard, func(string) (io.WriteCloser, error) { return unclosed{io.Discard}, nil }, nil)
	if w.WriteLine([]byte("b 1 {}")) != nil || w.WriteLine([]byte("a 1 {}")) == nil || w.Close() == nil {
		t.Error("the error is missing, or does not last")
	}
}

func TestImportsNoHeavyLibrary(t *testing.T) {
	deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, heavy := range []string{"aws-sdk", "arrow-go", "cobra"} {
		if bytes.Contains(deps, []byte(heavy)) {
			t.Errorf("it imports %s", heavy)
		}
	}
}

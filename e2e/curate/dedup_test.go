package curate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

func madeUpWords(rng *rand.Rand, n int) []string {
	words := make([]string, n)
	for i := range words {
		for range 4 + rng.IntN(5) {
			words[i] += string(rune('a' + rng.IntN(26)))
		}
	}
	return words
}

// plantPairs returns rows in which each text is followed by one with this Jaccard
// similarity, by shingles of five words. Both have a common start, and ends of their own.
func plantPairs(similarity float64, pairs int) []byte {
	const union = 200
	rng := rand.New(rand.NewPCG(uint64(100*similarity), 1))
	common := int(math.Round(similarity * union))
	var all []string
	for range pairs {
		start := madeUpWords(rng, common+4)
		for _, id := range []string{"first", "second"} {
			all = append(all, id, strings.Join(slices.Concat(start, madeUpWords(rng, (union-common)/2)), " "))
		}
	}
	return texts(all...)
}

func TestPlantedPairsAreFoundAtFineWebsRates(t *testing.T) {
	const pairs = 1500
	sh := clitest.New(t)
	for _, c := range []struct {
		similarity  float64
		flags       string
		bands, rows float64
	}{
		{0.9, "", 14, 8}, {0.8, "", 14, 8}, {0.6, "", 14, 8}, {0.3, "", 14, 8},
		{0.9, "--similarity 0.9", 7, 16}, {0.5, "--similarity 0.5", 28, 4},
	} {
		sh.Write("pairs.jsonl", plantPairs(c.similarity, pairs))
		kept := curate(t, sh, "pairs.jsonl --steps dedup --fields id,cluster_size "+c.flags)
		found := float64(2*pairs-len(kept)) / pairs
		want := 1 - math.Pow(1-math.Pow(c.similarity, c.rows), c.bands)
		t.Logf("similarity %v %s: found %.1f%%, and the curve has %.1f%%", c.similarity, c.flags, 100*found, 100*want)
		if math.Abs(found-want) > 0.035 {
			t.Error("that is too far from the curve")
		}
		for _, r := range kept {
			if r.ClusterSize > 2 || r.ClusterSize == 2 && r.ID != "first" {
				t.Fatalf("%+v is kept", r)
			}
		}
	}
}

func TestSimilarityInDedup(t *testing.T) {
	const pairs = 300
	sh := clitest.New(t)
	sh.Write("pairs.jsonl", plantPairs(0.7, pairs))
	for similarity, want := range map[string][2]float64{"0.5": {0.9, 1}, "0.7": {0.6, 0.9}, "0.9": {0, 0.05}} {
		rows := sh.Run(0, "run", "dedup", "pairs.jsonl", "--similarity", similarity).Stdout
		if found := float64(strings.Count(rows, `"near"`)) / pairs; found < want[0] || found > want[1] {
			t.Errorf("--similarity %s finds %.2f", similarity, found)
		}
	}
	sh.Run(2, "run", "dedup", "pairs.jsonl", "--similarity", "0.9", "--distance", "3").Says("not both")
}

func TestAChainIsOneClusterAndItsFirstIsKept(t *testing.T) {
	words := madeUpWords(rand.New(rand.NewPCG(1, 1)), 600)
	var all []string
	for _, step := range rand.New(rand.NewPCG(2, 2)).Perm(40) {
		all = append(all, fmt.Sprint(step), strings.Join(words[5*step:][:400], " "))
	}
	sh := clitest.New(t)
	sh.Write("b.jsonl", texts(all[:20]...))
	sh.Write("a.jsonl", texts(append(all[20:], "blank", "", "blank-too", "…")...))
	rows := curate(t, sh, "b.jsonl a.jsonl --steps dedup")
	mustBe(t, rows, all[0]+" blank blank-too")
	if rows[0].ClusterSize != 40 {
		t.Errorf("%+v", rows[0])
	}
}

func stories(seeds ...uint64) []byte {
	var pages []fixture.Page
	for _, seed := range seeds {
		pages = append(pages, article(fmt.Sprint(seed), story(english, seed)))
	}
	return fixture.Archive(pages...)
}

func TestAgainstEarlierCorpora(t *testing.T) {
	sh := clitest.New(t)
	sh.Write("old.warc.gz", stories(1, 2, 3))
	sh.Write("older.warc.gz", stories(4, 5))
	for _, line := range []string{
		"old.warc.gz -o old --format parquet --fields url,minhash --partitions 2 --similarity 0.9",
		"older.warc.gz -o older --format csv --keep-rejected --keep path!='/5'",
		"old.warc.gz -o plain.jsonl.gz --fields text",
	} {
		curate(t, sh, line)
	}
	for _, name := range []string{"old.warc.gz", "older.warc.gz"} {
		if err := os.Remove(sh.Path(name)); err != nil {
			t.Fatal(err)
		}
	}
	sh.Write("new.warc.gz", stories(6, 2, 2, 4, 5, 6))
	const want = "6 2:in-earlier-corpus 2:in-earlier-corpus 4:in-earlier-corpus 5 6:duplicate"
	mustBe(t, curate(t, sh, "new.warc.gz --keep-rejected --against old --against older"), want)
	mustBe(t, curate(t, sh, "new.warc.gz --keep-rejected --against plain.jsonl.gz --against older --partitions 3"), want)

	sh.Write("foreign.jsonl", fmt.Appendf(nil, `{"text":%q,"minhash":[1,2],"reason":"chosen"}`, story(english, 6)))
	mustBe(t, curate(t, sh, "new.warc.gz --against foreign.jsonl"), "2 4 5")

	curate(t, sh, "new.warc.gz --against older -o new")
	sh.Run(0, strings.Fields("run curate new.warc.gz --against older -o new")...).Says("already complete")
	sh.Run(2, strings.Fields("run curate new.warc.gz --against old -o new")...).Says("--against was")
	sh.Run(2, strings.Fields("run curate new.warc.gz --against older -o older --overwrite")...).Says("never overwritten")
	sh.Write("older/part-00000.csv", []byte(strings.Replace(sh.Read("older/part-00000.csv"), "The", "Our", 1)))
	sh.Run(1, strings.Fields("run curate new.warc.gz --against older")...).Says("--against", "part-00000.csv", "changed")
}

func TestTheCorpusIsTheSameHoweverItIsMade(t *testing.T) {
	sh := clitest.New(t)
	for file := range uint64(4) {
		sh.Write(fmt.Sprintf("in/%d.warc.gz", file), stories(file, 10+file%2, 20, 30+file))
	}
	sh.Write("earlier.warc.gz", stories(31))
	curate(t, sh, "earlier.warc.gz -o earlier")
	const flags = " --against earlier --keep-rejected --signals"
	want := sh.Run(0, strings.Fields("run curate in --workers 1"+flags)...).Stdout
	curate(t, sh, "in -o many --workers 5 --partitions 3 --memory 16MiB"+flags)
	curate(t, sh, "in/2.warc.gz in/3.warc.gz -o grown --append"+flags)
	curate(t, sh, "in -o grown --append"+flags)
	sh.Run(0, strings.Fields("plan curate in -o shards --partitions 2"+flags)...)
	for _, phase := range []string{"map", "reduce", "reduce --round 2", "reduce --round 3", "reduce --round 4"} {
		for _, shard := range []string{"1/2", "0/2"} {
			sh.Run(0, strings.Fields("work shards --shard "+shard+" --phase "+phase)...)
		}
	}
	sh.Run(0, "work", "shards", "--phase", "finish")
	for _, dir := range []string{"many", "grown", "shards"} {
		if got := sh.Run(0, "export", dir).Stdout; got != want {
			t.Errorf("%s: %s\nwant %s", dir, verdicts(clitest.Rows[row](t, got)), verdicts(clitest.Rows[row](t, want)))
		}
		if got, want := funnelOf(t, sh, dir), funnelOf(t, sh, "many"); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v\nwant %+v", dir, got, want)
		}
	}
}

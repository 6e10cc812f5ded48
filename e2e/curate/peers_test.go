package curate

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestQualityAgreesWithDatatrove(t *testing.T) {
	table, err := os.ReadFile(testenv.Shared(t, "curation/datatrove-verdicts.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	theirs := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	ours := curate(t, clitest.New(t), "--steps quality --keep-rejected --text-column main_content", testenv.Shared(t, "corpus/main-text.jsonl.gz"))
	if len(ours) != len(theirs) {
		t.Fatalf("%d rows for %d texts", len(ours), len(theirs))
	}
	same := 0
	for i, r := range ours {
		cells := strings.Split(theirs[i], "\t")
		if cells[0] == r.URL && (cells[1] == "keep") == (r.Reason == "") {
			same++
		}
	}
	t.Logf("%d of %d verdicts are the same", same, len(ours))
	if 100*same < 98*len(ours) {
		t.Error("that is under 98%")
	}
}

const loadDataset = `
import sys, datasets
for kind, files in (("parquet", "parquet/*.parquet"), ("json", "jsonl/*.jsonl")):
    corpus = datasets.load_dataset(kind, data_files=files, split="train")
    print(len(corpus), sum(corpus["tokens"]), corpus[0]["text"][:20], corpus.column_names[:9])
`

func TestHuggingFaceLoadsTheCorpus(t *testing.T) {
	python := testenv.Program(t, "python-datasets")
	sh := clitest.New(t)
	sh.Write("in/a.warc.gz", stories(1, 2))
	sh.Write("in/b.warc.gz", stories(2, 3))
	rows := curate(t, sh, "in")
	for _, format := range []string{"parquet", "jsonl"} {
		curate(t, sh, "in --partitions 2 -o "+format+" --format "+format)
	}
	cmd := exec.CommandContext(t.Context(), python, "-c", loadDataset)
	cmd.Dir = sh.Dir
	cmd.Env = append(os.Environ(), "HF_HUB_OFFLINE=1", "HF_DATASETS_OFFLINE=1", "HF_HUB_DISABLE_TELEMETRY=1", "HF_ENDPOINT=http://127.0.0.1:9", "HF_HOME="+t.TempDir())
	var log strings.Builder
	cmd.Stderr = &log
	out, err := cmd.Output()
	want := fmt.Sprintf("3 %d %s ['id', 'url', 'date', 'crawl', 'language', 'language_score', 'text', 'tokens', 'cluster_size']\n",
		*rows[0].Tokens+*rows[1].Tokens+*rows[2].Tokens, rows[0].Text[:20])
	if err != nil || string(out) != want+want {
		t.Errorf("%v: %s\nwant twice %s%s", err, out, want, &log)
	}
}

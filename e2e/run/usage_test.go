package run

import (
	"bufio"
	"bytes"
	"os"
	"strings"
	"testing"
)

func TestWrongUsageExits2BeforeAnyWork(t *testing.T) {
	sh := withSites(t, 1, 1)
	for line, cause := range map[string]string{
		"rum":                                    "did you mean run",
		"run":                                    "name a job",
		"run anchor in --top 3":                  "did you mean anchors",
		"run anchors -o out":                     "no input",
		"run anchors in -o out --nope":           "unknown flag",
		"run anchors in -o out --format xml":     "unknown format",
		"run anchors in -o out.csv --format tsv": "ends like csv",
		"run anchors in -o out --memory 256":     "at least 16MiB",
		"run anchors in -o out --workers -1":     "--workers",
		"run anchors in -o out --where status==": "--where",
		"run anchors in -o out --domain no.txt":  "no.txt",
		"run anchors in -o out --crawl 2025":     "not both",
		"run shadowing in --words no.txt":        "no.txt",
		"ls in -o out --top 3":                   "no number to rank",
		"status":                                 "accepts 1 arg",
	} {
		if sh.Run(2, words(line)...).Says(cause).Prints(""); sh.Exists("out") {
			t.Fatalf("%s made a directory", line)
		}
	}
}

func TestHelpAndLists(t *testing.T) {
	sh := withSites(t, 1, 1)
	for line, want := range map[string]string{
		"":                         "Exit codes",
		"run anchors --help":       "--by-target",
		"help ls":                  "warcmill ls crawl",
		"jobs --format jsonl":      `{"name":"anchors","columns":["text","count"]`,
		"version":                  "warcmill ",
		"completion bash":          "__start_warcmill",
		"__complete run anc":       "anchors",
		"run anchors in --dry-run": "in/00.warc.gz\n",
	} {
		if got := sh.Run(0, words(line)...).Stdout; !strings.Contains(got, want) {
			t.Errorf("%s printed %.300q", line, got)
		}
	}
}

func TestAJobsFlagsHideCommonOnes(t *testing.T) {
	sh := withSites(t, 1, 2)
	sh.Write("w.txt", []byte("!"))
	sh.Run(0, words("run shadowing in -o mine -h w.txt")...).Prints(`{"key":"mine!","value":2}` + "\n")
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	c := withSites(t, 4, 1500).Command("ls", "in")
	var stderr bytes.Buffer
	c.Stderr = &stderr
	stdout, err := c.StdoutPipe()
	if err == nil {
		err = c.Start()
	}
	if err == nil {
		_, err = bufio.NewReader(stdout).ReadString('\n')
	}
	if err != nil {
		t.Fatal(err)
	}
	stdout.Close()
	if err := c.Wait(); err != nil || stderr.Len() > 0 {
		t.Errorf("%v: %s", err, &stderr)
	}
}

func TestFullStandardOutputFails(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("needs /dev/full")
	}
	defer full.Close()
	c := withSites(t, 1, 1).Command("run", "anchors", "in")
	var stderr bytes.Buffer
	c.Stdout, c.Stderr = full, &stderr
	if _ = c.Run(); c.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), "no space left") {
		t.Errorf("%v: %s", c.ProcessState, &stderr)
	}
}

func TestOutputNamedLikeAnotherFormatIsRefused(t *testing.T) {
	sh := withSites(t, 1, 1)
	for _, command := range []string{"run anchors in", "run anchors in --format csv", "ls in", "check in", "index in", "query a.test", "rank in"} {
		for _, name := range words("x.json x.XLSX x.parquet.gz") {
			if sh.Run(2, words(command+" -o "+name)...).Says(name, ".jsonl, .csv"); sh.Exists(name) {
				t.Fatalf("%s made %s", command, name)
			}
		}
	}
	for _, dir := range words("x.json/ example.com") {
		if sh.Run(0, "run", "anchors", "in", "-o", dir); !sh.Exists(dir + "/_SUCCESS") {
			t.Errorf("%s is no run directory", dir)
		}
	}
	sh.Run(0, words("run anchors in --format csv -o x.csv.gz")...)
	if !strings.HasPrefix(sh.Read("x.csv.gz"), "\x1f\x8b") {
		t.Error("x.csv.gz is not compressed")
	}
}

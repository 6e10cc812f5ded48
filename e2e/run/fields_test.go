package run

import (
	"reflect"
	"testing"

	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

func TestFieldsInEverySink(t *testing.T) {
	t.Parallel()
	sh := withSites(t, 1, 1)
	const want = "text,offset\nhome,0\nsite 0,0\npage 0,0\n"
	const job = " links in --format csv --fields text,offset"
	sh.Run(0, words("run"+job)...).Prints(want)
	sh.Run(0, words("run links in --format csv --fields text --fields offset")...).Prints(want)
	sh.Run(0, words("run"+job+" -o one.csv")...)
	sh.Run(0, words("run"+job+" -o dir")...)
	sh.Run(0, words("plan"+job+" -o planned")...)
	sh.Run(0, words("work planned --phase map")...)
	sh.Run(0, words("work planned --phase finish")...)
	sh.Write("jobs.txt", []byte("links --fields text,offset -o line.csv\nanchors --fields count -o counts.csv\n"))
	sh.Run(0, words("run --jobs jobs.txt in")...)
	for _, name := range []string{"one.csv", "dir/part-00000.csv", "planned/part-00000.csv", "line.csv"} {
		mustMatch(t, sh.Read(name), want)
	}
	mustMatch(t, sh.Read("counts.csv"), "count\n1\n1\n1\n")

	for _, dir := range []string{"dir", "planned"} {
		got := clitest.Rows[rundir.Manifest](t, sh.Read(dir+"/_manifest.json"))[0].Columns
		if !reflect.DeepEqual(got, []rundir.Column{{Name: "text", Type: "string"}, {Name: "offset", Type: "int"}}) {
			t.Errorf("%s has the columns %v", dir, got)
		}
	}
}

func TestFieldsArePartOfThePlan(t *testing.T) {
	t.Parallel()
	sh := withSites(t, 1, 1)
	sh.Run(0, words("run links in -o out --fields url,text")...)
	sh.Run(0, words("run links in -o out --fields url --fields text")...).Says("already complete")
	sh.Run(2, words("run links in -o out --fields text,url")...).Says(`--fields was ["url","text"] and is now ["text","url"]`)
	sh.Run(2, words("run links in -o out")...).Says("--fields was")
}

func TestTopByAColumnThatIsLeftOut(t *testing.T) {
	t.Parallel()
	sh := withSites(t, 2, 3)
	sh.Run(0, words("run anchors in --top 1 --fields text --format csv")...).Prints("text\nhome\n")
	sh.Run(0, words("run anchors in --fields count -o out")...)
	largest := clitest.Rows[rundir.Manifest](t, sh.Read("out/_manifest.json"))[0].Largest
	if len(largest.Columns) > 0 || largest.Rows[0].Value != 6 {
		t.Errorf("the manifest notes %+v", largest)
	}
}

func TestFieldsOfOtherCommands(t *testing.T) {
	t.Parallel()
	sh := withSites(t, 1, 1)
	sh.Write("edges.csv", []byte("source,target,count\na.test,b.test,1\n"))
	sh.Run(0, words("index in -o in.cdxj")...)
	sh.Run(0, words("run links in -o out")...)
	for line, want := range map[string]string{
		"ls in --fields status,url":                     `{"status":200,"url":"http://site0.test/0"}`,
		"index in --fields url":                         `{"url":"http://site0.test/0"}`,
		"query * --index in.cdxj --fields status,crawl": `{"status":200,"crawl":null}`,
		"check in --fields kind --format csv":           "kind",
		"rank edges.csv --top 1 --fields host":          `{"host":"b.test"}`,
		"status out --fields state,seconds_left":        `{"state":"complete","seconds_left":null}`,
		// A table of an index has only some columns, unless others are asked for.
		"query * --index in.cdxj --fields redirect,status --format table": "redirect  status\n             200",
	} {
		sh.Run(0, words(line)...).Prints(want + "\n")
	}
	const column = `max(status, 1)`
	sh.Run(0, "run", "count", "in", "--by", column, "--fields", column).Prints(`{"max(status, 1)":"200"}` + "\n")
}

func TestWrongFields(t *testing.T) {
	t.Parallel()
	sh := withSites(t, 1, 1)
	for line, cause := range map[string]string{
		"run anchors in -o out --fields txet":     `--fields: there is no column "txet" (did you mean "text"?); the columns are text, count`,
		"run anchors in -o out --fields=":         `there is no column ""`,
		"run anchors in -o out --fields text,":    `there is no column ""`,
		"ls in --fields url,url":                  `--fields has "url" twice`,
		"check in -o out --fields x":              "the columns are file, offset",
		"jobs --fields x":                         "the columns are name, columns, description",
		"index in -o out --fields x":              "the columns are urlkey",
		"index in -o out.cdxj --fields url":       "cdxj has fixed fields",
		"index in --zipnum out --fields url":      "--zipnum holds cdxj or cdx11",
		"query * --index in --count --fields url": "either --count or --fields",
		"catalog latest --paths --fields file":    "either --paths or --fields",
	} {
		sh.Run(2, words(line)...).Says(cause).Prints("")
	}
	if sh.Exists("out") {
		t.Error("wrong usage has left an output")
	}
}

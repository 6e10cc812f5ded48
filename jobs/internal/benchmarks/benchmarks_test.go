package benchmarks

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/warcmill/warcmill/jobs/internal/shingle"
)

const (
	long    = "A miller grinds 14 sacks on Monday, and twice as many on each day that follows; how many has she ground by Thursday?"
	short   = "Which stone of a mill turns, and which lies still?"
	chinese = "一个磨坊主星期一磨了十四袋面粉，以后每天都是前一天的两倍，到星期四她一共磨了多少袋？"
)

func TestAFileGivesTheSameHoweverItIsSaved(t *testing.T) {
	lines := long + "\n" + short + "\n" + chinese + "\nParis\n"
	objects := `{"id":1,"question":"` + long + `","choices":["Paris","` + short + `"]}` + "\n" + `{"nested":{"q":"` + chinese + `"}}` + "\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(lines, "\n", "\r\n"))
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(objects))
	_ = w.Close()
	for name, data := range map[string]string{
		"lines.txt": lines, "wide.txt": wide, "objects.jsonl": "\ufeff" + objects, "objects.jsonl.gz": packed.String(),
		"wrapped.txt": strings.ReplaceAll(long, ", ", ",\n") + "\n\n" + strings.ReplaceAll(short, ", ", ",\n") + "\n\n" + chinese,
		"array.json":  "[\n " + strings.Replace(objects, "\n", ",\n", 1) + "]",
		"table.csv":   "id,question,answer\n1,\"" + long + "\",210\n2,\"" + short + "\",the upper\n3," + chinese + ",210\n",
		"excel.csv":   "id;question;answer\r\n1;\"" + long + "\";210\r\n2;" + short + ";the upper\r\n3;" + chinese + ";210\r\n",
		"table.tsv":   long + "\t210\n" + short + "\tthe upper\n" + chinese + "\t210\n",
		"column.csv":  lines,
	} {
		index, err := Read(name, []byte(data))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		for text, want := range map[string]bool{
			"Homework: " + strings.ToUpper(long) + " Easy.":                         true,
			"So: grinds 14 sacks on Monday and twice as many on each day that. End": true,
			"So: grinds 14 sacks on Monday and twice as many on each day. End":      false,
			"So: grinds 15 sacks on Monday and twice as many on each day that. End": false,
			"Quiz. " + short + " The upper.":                                        true,
			short:                                                                   true,
			"Which stone of a mill turns, and which lies there?":                    false,
			"题目" + chinese + "答案":                                                   true,
			"他说以后每天都是前一天的两倍。":                                                       false,
			"Paris": false,
			"":      false,
		} {
			if got := index.IsIn([]byte(text), new(shingle.Words)); got != want {
				t.Errorf("%s in %q: %v", name, text, got)
			}
		}
	}
}

func TestWhatCannotBeUsedIsSaid(t *testing.T) {
	for data, want := range map[string]string{
		"":                                  "no text of 8 words",
		"Paris\nRome\n":                     "no text of 8 words",
		`{"q":"` + long + `"}` + "\n{\"q\"": "line 2 is not JSON",
		"PK\x03\x04\x14\x00":                "not a list",
	} {
		if _, err := Read("file", []byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", data, err, want)
		}
	}
	for _, data := range []string{`{"q":"` + long + `"}` + "\n" + `{"q":"Who?"}`, long + "\nWho?\n\n\n" + short} {
		if index, err := Read("file", []byte(data)); err != nil || index.Unused != 1 {
			t.Errorf("%+v, %v", index, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("a.csv", []byte("q;a\n\""+long+"\";1"))
	f.Add("a.json", []byte(`[{"q":"`+short+`"}]`))
	f.Add("a.txt", []byte(chinese))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		index, err := Read(name, data)
		if err == nil && index.IsIn([]byte("too short"), new(shingle.Words)) {
			t.Error("two words are taken for a text")
		}
	})
}

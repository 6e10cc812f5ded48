package rulefile

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
)

const sample = `# Invented rules.
language_score: 0.5
line_punct_thr: -1 # off
stopwords:
- l'
- 'no'
- '''t'
- -u
- "f\xFCr"
- "\u0436\
  \u0435"
top_n_grams:
- - 2
  - 1.25
`

var parsedSample = []*File{{
	Language: "deu", Script: "Latn",
	Numbers:   map[string]float64{"language_score": 0.5, "line_punct_thr": -1},
	Grams:     map[int]float64{2: 1.25, 3: 0, 4: 0},
	StopWords: []string{"l'", "no", "'t", "-u", "für", "же"},
}}

type archiver interface {
	AddFS(fs.FS) error
	Close() error
}

// pack returns a tar, a tar.gz and a zip of names and contents.
func pack(t testing.TB, members ...string) [][]byte {
	t.Helper()
	files := fstest.MapFS{}
	for ; len(members) > 0; members = members[2:] {
		files[members[0]] = &fstest.MapFile{Data: []byte(members[1])}
	}
	var plain, compressed, zipped bytes.Buffer
	compressor := gzip.NewWriter(&compressed)
	for _, w := range []archiver{tar.NewWriter(&plain), tar.NewWriter(compressor), zip.NewWriter(&zipped)} {
		if err := w.AddFS(files); err != nil {
			t.Fatal(err)
		}
		w.Close()
	}
	compressor.Close()
	return [][]byte{plain.Bytes(), compressed.Bytes(), zipped.Bytes()}
}

func TestEveryFormGivesTheSameRules(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(sample))
	flow := "---\ntop_n_grams: [[2, 1.25]]\nstopwords: [l', no, \"'t\",\n  -u, für, же]\nline_punct_thr: -1\nlanguage_score: .5"
	forms := pack(t, "repo/configs/deu_Latn.yml", sample, "repo/ci.yml", "on: push", "repo/configs/._deu_Latn.yml", "\x00")
	forms = append(forms, []byte(sample), wide, []byte(flow), []byte("\ufeff"+strings.ReplaceAll(sample, "\n", "\r\n")))
	for i, content := range forms {
		got, err := Read("rules/deu_Latn.yml", content)
		if err != nil || !reflect.DeepEqual(got, parsedSample) {
			t.Errorf("form %d: got %v, %v", i, got, err)
		}
	}
}

func TestErrorsNameTheFileAndTheCause(t *testing.T) {
	expect := func(content []byte, want string) {
		t.Helper()
		_, err := Read("mine", content)
		if err == nil || !strings.HasPrefix(err.Error(), "mine") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for content, want := range map[string]string{
		"": "no rules", "\ncolour: 3": `line 2: "colour" is not a key`, "language_score: 2": "from 0 to 1", "dup_line_frac: NaN": "from 0 up",
		"dup_line_frac:": "one number", "top_n_grams: [[5, 0.1]]": "from 2 to 4", "dup_n_grams: [5]": "pairs", "stopwords: [a": "not closed",
		"stopwords: 'a": "not closed", `stopwords: "\q"`: "bad escape", "stopwords: a\nstopwords: b": "twice", "<html>": "key: value",
		"stopwords:\n  language_score: 1": "must start its line", "stopwords: f\xfcr": "UTF-8",
	} {
		expect([]byte(content), want)
	}
	for want, members := range map[string][]string{
		"no rule file":           {"README.md", "Hello"},
		"a/fra_Latn.yml: line 1": {"a/deu_Latn.yml", sample, "a/fra_Latn.yml", "colour: 3"},
		"different rules":        {"a/deu_Latn.yml", sample, "b/deu_Latn.yml", "language_score: 1"},
		"too large":              {"deu_Latn.yml", strings.Repeat("\n", maxFileSize+1)},
	} {
		for _, archive := range pack(t, members...) {
			expect(archive, want)
		}
	}
	compressed := pack(t, "deu_Latn.yml", sample)[1]
	expect(compressed[:len(compressed)-4], "EOF")
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(sample))
	for _, archive := range pack(f, "deu_Latn.yml", sample) {
		f.Add(archive)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		files, err := Read("mine.yml", content)
		if (err == nil) == (len(files) == 0) {
			t.Fatalf("%d files, and the error %v", len(files), err)
		}
	})
}

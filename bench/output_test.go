package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

// checksumFiles takes the file stdout for standard output, and dir for DIR.
func checksumFiles(t *testing.T, texts map[string]string) checksums {
	t.Helper()
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	root := t.TempDir()
	if err := os.CopyFS(root, files); err != nil {
		t.Fatal(err)
	}
	sums, err := checksumOutput(filepath.Join(root, "stdout"), filepath.Join(root, "dir"), freshFields)
	if err != nil {
		t.Fatal(err)
	}
	return sums
}

func TestOnlyWhatMustVaryMayDiffer(t *testing.T) {
	original := map[string]string{
		"stdout":             "WARC-Record-ID: <1>\r\ntext",
		"dir/part-0":         "row\n",
		"dir/_manifest.json": "\"id\": \"1\",\n\"rows\": 1",
		"dir/_run/plan.json": "1",
	}
	for _, c := range []struct {
		file, text string
		want       []string
	}{
		{"stdout", "WARC-Record-ID: <2>\r\ntext", nil},
		{"stdout", "WARC-Record-ID: <1>\r\nText", []string{"standard output"}},
		{"dir/part-0", "row", []string{"part-0"}},
		{"dir/part-1", "", []string{"part-1"}},
		{"dir/_manifest.json", "\"id\": \"2\",\n\"rows\": 1", nil},
		{"dir/_manifest.json", "\"id\": \"1\",\n\"rows\": 2", []string{"_manifest.json"}},
		{"dir/_run/plan.json", "2", nil},
	} {
		changed := maps.Clone(original)
		changed[c.file] = c.text
		before, after := checksumFiles(t, original), checksumFiles(t, changed)
		if !slices.Equal(before.differences(after), c.want) || !slices.Equal(after.differences(before), c.want) {
			t.Errorf("with %q in %s: got %q, want %q", c.text, c.file, before.differences(after), c.want)
		}
	}
}

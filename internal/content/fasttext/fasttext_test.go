package fasttext

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func readFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func writeFile(t testing.TB, name string, data []byte) {
	t.Helper()
	err := os.WriteFile(name, data, 0o666)
	if err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, file []byte) *Model {
	t.Helper()
	m, err := Load(file)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestLid176GivesTheProgramsAnswers(t *testing.T) {
	m := load(t, readFile(t, testenv.Shared(t, "languages/lid.176.ftz")))
	unpacked, err := gzip.NewReader(bytes.NewReader(readFile(t, testenv.Shared(t, "languages/lid-test.tsv.gz"))))
	if err != nil {
		t.Fatal(err)
	}
	table, err := io.ReadAll(unpacked)
	if err != nil {
		t.Fatal(err)
	}
	rows := slices.Collect(strings.Lines(string(table)))[1:]
	if len(rows) < 2000 {
		t.Fatalf("only %d rows", len(rows))
	}
	p, labels := m.NewPredictor(), m.Labels()
	for _, row := range rows {
		cells := strings.SplitN(row, "\t", 5)
		want, _ := strconv.ParseFloat(cells[2], 64)
		probabilities := p.Predict([]byte(cells[4]))
		got := slices.Max(probabilities)
		label := labels[slices.Index(probabilities, got)]
		if label != cells[1] || math.Abs(got-want) > 1e-5 {
			t.Errorf("%.30q: got %s %f, want %s %f", cells[4], label, got, cells[1], want)
		}
	}
}

// inventLines returns labelled lines. Each label favours a few of the words.
func inventLines(seed uint64, count, labels int) []byte {
	syllables := []string{"mü", "le", "ко", "水", "ra", "t", "né", "o"}
	random := rand.New(rand.NewPCG(seed, 0))
	var lines []byte
	for range count {
		label := min(random.IntN(labels), random.IntN(2*labels))
		lines = fmt.Appendf(lines, "__label__l%d", label)
		for range 2 + random.IntN(8) {
			word := 3*label + random.IntN(12)
			lines = fmt.Appendf(lines, " %s%s%s", syllables[word%8], syllables[word/8%8], syllables[random.IntN(8)])
		}
		lines = append(lines, '\n')
	}
	return lines
}

func runFastText(t *testing.T, dir, args string) string {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, "fasttext"), strings.Fields(args)...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("fasttext %s: %v", args, err)
	}
	return string(out)
}

func TestModelsAgreeWithTheProgram(t *testing.T) {
	const odd = "\nunseen wörds\tand\vother\x00spaces\r\n__label__none mület __label__l1 kole\n\xff\x80 bro\xc3ken 😀\n"
	for _, c := range []struct {
		name, train, quantise string
		labels                int
		version               byte
	}{
		{"softmax", "", "", 5, 12},
		{"hierarchical", "-loss hs -minn 1 -maxn 3", "", 9, 12},
		{"negative sampling", "-loss ns -wordNgrams 2", "", 5, 12},
		{"one versus all", "-loss ova -wordNgrams 3 -minn 2 -maxn 5", "", 5, 12},
		{"version 11", "-wordNgrams 2 -minn 2 -maxn 4", "", 5, 11},
		{"quantised", "-wordNgrams 2", "-dsub 3", 5, 12},
		{"pruned", "-wordNgrams 2 -minn 2 -maxn 4", "-cutoff 400 -qnorm", 5, 12},
		{"quantised output", "-minn 2 -maxn 3", "-qout -qnorm -dsub 4", 280, 12},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			writeFile(t, filepath.Join(dir, "train"), inventLines(1, 3000, c.labels))
			texts := append(inventLines(2, 30, c.labels), odd...)
			writeFile(t, filepath.Join(dir, "texts"), texts)
			runFastText(t, dir, "supervised -input train -output m -dim 7 -bucket 500 -lr 0.5 -thread 1 "+c.train)
			name := "m.bin"
			if c.quantise != "" {
				runFastText(t, dir, "quantize -input train -output m -thread 1 "+c.quantise)
				name = "m.ftz"
			}
			file := readFile(t, filepath.Join(dir, name))
			file[4] = c.version
			writeFile(t, filepath.Join(dir, name), file)
			compareAnswers(t, load(t, file), texts, runFastText(t, dir, "predict-prob "+name+" texts 4"))
		})
	}
}

func compareAnswers(t *testing.T, m *Model, texts []byte, output string) {
	answers := slices.Collect(strings.Lines(output))
	lines := slices.Collect(bytes.Lines(texts))
	if len(answers) != len(lines) {
		t.Fatalf("%d answers to %d lines", len(answers), len(lines))
	}
	p, labels := m.NewPredictor(), m.Labels()
	for i, line := range lines {
		probabilities := p.Predict(line)
		for pair := range slices.Chunk(strings.Fields(answers[i]), 2) {
			got := probabilities[slices.Index(labels, strings.TrimPrefix(pair[0], labelPrefix))]
			want, _ := strconv.ParseFloat(pair[1], 64)
			if math.Abs(got-want) > 1e-5 {
				t.Errorf("%q, %s: got %f, want %f", line, pair[0], got, want)
			}
		}
	}
}

// tinyFile returns a model of one dimension, with two words and two labels.
func tinyFile(loss int32, quantised bool) []byte {
	var file []byte
	ints := func(values ...int32) { file, _ = binary.Append(file, binary.LittleEndian, values) }
	longs := func(values ...int64) { file, _ = binary.Append(file, binary.LittleEndian, values) }
	floats := func(values ...float32) { file, _ = binary.Append(file, binary.LittleEndian, values) }
	ints(magic, 12, 1, 5, 5, 1, 5, 2, loss, supervised, 2, 1, 3, 100, 0, 0)
	ints(4, 2, 2)
	if quantised {
		longs(9, 2)
	} else {
		longs(9, -1)
	}
	for i, entry := range []string{endOfLine, "mill", "__label__a", "__label__b"} {
		file = append(append(file, entry...), 0)
		longs(int64(9 - i))
		file = append(file, byte(i/2))
	}
	if quantised {
		ints(0, 1, 1, 0)
		file = append(file, 1, 0)
		longs(4, 1)
		ints(4, 0x03020100, 1, 1, 1, 1)
		floats(slices.Repeat([]float32{1, -2}, centroidsPerPart/2)...)
	} else {
		file = append(file, 0)
		longs(4, 1)
		floats(1, 2, -1, 3)
	}
	file = append(file, 0)
	longs(2, 1)
	floats(1, -1)
	return file
}

func TestEveryCutIsAnError(t *testing.T) {
	for _, file := range [][]byte{tinyFile(softmax, false), tinyFile(softmax, true)} {
		load(t, file)
		for size := 4; size < len(file); size++ {
			_, err := Load(file[:size])
			if err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("cut at %d: %v", size, err)
			}
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	with := func(offset int, value uint32) []byte {
		file := tinyFile(softmax, false)
		binary.LittleEndian.PutUint32(file[offset:], value)
		return file
	}
	for want, file := range map[string][]byte{
		"not a fastText model":      []byte("<!doctype html>"),
		"version 13":                with(4, 13),
		"gives 1000000 for dim":     with(8, 1e6),
		"gives 9 for loss":          with(32, 9),
		"not a supervised one":      with(36, 2),
		"gives 4 for the rows":      with(40, 2e9),
		"gives 1000 for maxn":       with(48, 1000),
		"gives 2 for the labels":    with(64, 2e9),
		"ends in its dictionary":    with(84, 2e9)[:88],
		"followed by 10 more bytes": append(tinyFile(softmax, false), "ten bytes."...),
	} {
		_, err := Load(file)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for loss := range int32(4) {
		f.Add(tinyFile(loss+1, loss%2 == 0), "the old mill </s> é")
	}
	f.Fuzz(func(t *testing.T, file []byte, text string) {
		m, err := Load(file)
		if err != nil {
			return
		}
		for _, probability := range m.NewPredictor().Predict([]byte(text)) {
			if !(probability >= 0 && probability < 2) {
				t.Fatalf("a probability of %v", probability)
			}
		}
	})
}

func BenchmarkLid176(b *testing.B) {
	p := load(b, readFile(b, testenv.Shared(b, "languages/lid.176.ftz"))).NewPredictor()
	text := []byte(strings.Repeat("The wheel turns again after a winter of repairs, and the mill is grinding flour for the whole valley. ", 10))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		p.Predict(text)
	}
}

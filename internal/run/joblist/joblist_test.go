package joblist

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func environment(name string) (string, bool) {
	value, isSet := map[string]string{"OUT": "my results", "HOME": "/home/ann"}[name]
	return value, isSet
}

func TestLinesAreSplitAsInAShell(t *testing.T) {
	for text, want := range map[string]string{
		"text -o a\r\n\r\n# off\r\nlinks -o b # on\r\n": `line 1 ["text" "-o" "a"] line 4 ["links" "-o" "b"]`,
		"\ufeffwarcmill run text -o a":                  `line 1 ["text" "-o" "a"]`,
		"grep -e 'a #b$' -e \"it's\" -e a\\ b -e ''":    `line 1 ["grep" "-e" "a #b$" "-e" "it's" "-e" "a b" "-e" ""]`,
		`grep -e \d{2,3} -e *.go`:                       `line 1 ["grep" "-e" "\\d{2,3}" "-e" "*.go"]`,
		"text \\\n  --main \\\n  -o a\nlinks":           `line 1 ["text" "--main" "-o" "a"] line 4 ["links"]`,
		"text -o $OUT/a -o \"${OUT}b\" -o ~/c":          `line 1 ["text" "-o" "my results/a" "-o" "my resultsb" "-o" "/home/ann/c"]`,
	} {
		lines, err := parse("jobs", strings.NewReader(text), environment)
		var got []string
		for _, line := range lines {
			got = append(got, fmt.Sprintf("%s %q", strings.TrimPrefix(line.Place, "jobs, "), line.Words))
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q gives %s and %v, want %s", text, got, err, want)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                       "jobs has no jobs",
		"text\ngrep -e 'open":               "jobs, line 2: a quote is not closed",
		"text -o $MISSING/a":                "jobs, line 1: the variable MISSING is not set",
		"text -o $(date)":                   "jobs, line 1: only $NAME",
		"text -o \"`date`\"":                "jobs, line 1: only $NAME",
		"grep -e a|b":                       "jobs, line 1: '|' means something to a shell; quote it",
		"text \\":                           "jobs, line 1 ends in a backslash",
		strings.Repeat("text\n", MaxJobs+1): "more than the limit",
	} {
		if _, err := parse("jobs", strings.NewReader(text), environment); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gives %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("text \\\n -o \"$OUT\"/'a b' ~/c {a,b} # d\nlinks")
	f.Fuzz(func(t *testing.T, text string) {
		lines, err := parse("jobs", strings.NewReader(text), environment)
		if (err == nil) == (len(lines) == 0) {
			t.Fatalf("%d lines and %v", len(lines), err)
		}
		for _, line := range lines {
			if len(line.Words) == 0 {
				t.Fatalf("%s has no words", line.Place)
			}
		}
	})
}

// The lines have no backslash outside quotes, which a shell would drop.
func TestAShellGetsTheSameWords(t *testing.T) {
	pieces := []string{"a", "é", " ", "  ", "\t", "'b c'", "''", `'$OUT\'`, `"d 'e"`, `"$OUT"`, `"${OUT}f"`, `"\"\\\$\d"`, `"$ "`, "#", " ~/", "x~", "{1,2}", "=", `\ `, `\'`}
	rng := rand.New(rand.NewPCG(26, 1))
	var script, want strings.Builder
	for range 2000 {
		line := "job"
		for range rng.IntN(8) {
			line += pieces[rng.IntN(len(pieces))]
		}
		words, err := split(line, environment)
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		script.WriteString("printf '[%s]' " + line + "\necho\n")
		want.WriteString("[" + strings.Join(words, "][") + "]\n")
	}
	shell := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "--posix", "+B")
	shell.Env, shell.Stdin = []string{"OUT=my results", "HOME=/home/ann"}, strings.NewReader(script.String())
	got, err := shell.Output()
	if err != nil {
		t.Fatal(err)
	}
	wanted := strings.Split(want.String(), "\n")
	for i, line := range strings.Split(string(got), "\n") {
		if line != wanted[i] {
			t.Fatalf("the shell gets %s, and we get %s", line, wanted[i])
		}
	}
}

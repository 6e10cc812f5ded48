package spark

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestUsersFilesAreShippedToo(t *testing.T) {
	for given, want := range map[string]string{
		"":                            "w",
		"--files a,b --verbose":       "w,a,b",
		"--files=a":                   "w,a",
		"--conf spark.files=a":        "w,a",
		"--conf spark.filesystem=a":   "w",
		"--py-files a --conf=other=b": "w",
	} {
		args := strings.Fields(given)
		if got := withFile(args, "w"); !slices.Equal(got, append(args, "--files", want)) {
			t.Errorf("%q: %q", given, got)
		}
	}
}

func TestOutputIsPickedOutHoweverItIsCut(t *testing.T) {
	text := "INFO " + strings.Repeat("x", 3*maxLine) + "\n: org.apache.spark.SparkException: no master\r\n\tat a.b\n" + mark + "map: lost\n"
	for _, size := range []int{1, 7, len(text)} {
		var log strings.Builder
		var notices []string
		o := &output{log: &log, notice: func(s string) { notices = append(notices, s) }}
		for piece := range slices.Chunk([]byte(text), size) {
			_, _ = o.Write(piece)
		}
		cause := o.explain(errors.New("exit status 1"))
		if log.String() != text || !slices.Equal(notices, []string{"map: lost"}) || cause != "spark-submit: org.apache.spark.SparkException: no master" {
			t.Errorf("by %d: %q, %s", size, notices, cause)
		}
		if _, _ = o.Write([]byte(mark + "exit 75\n")); o.workerCode != 75 {
			t.Errorf("code %d", o.workerCode)
		}
	}
}

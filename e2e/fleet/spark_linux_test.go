package fleet

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// useSpark points the world at the Spark that a Python has installed.
func (w *world) useSpark(python string) {
	python, err := filepath.EvalSymlinks(testenv.Program(w.t, python))
	must(w.t, err)
	testenv.Program(w.t, "java")
	home, err := exec.Command(python, "-c", "import importlib.util as u; print(u.find_spec('pyspark').submodule_search_locations[0], end='')").Output()
	must(w.t, err)
	scala, _ := filepath.Glob(string(home) + "/jars/scala-library-*.jar")
	version := strings.TrimPrefix(filepath.Base(scala[0]), "scala-library-")[:len("2.13")]
	w.Write("spark-conf/spark-defaults.conf", []byte("spark.ui.enabled false\nspark.driver.host 127.0.0.1\nspark.scheduler.minRegisteredResourcesRatio 1\n"+
		"spark.scheduler.maxRegisteredResourcesWaitingTime 120s\n"))
	w.Env = append(w.Env, "SPARK_HOME="+string(home), "SPARK_CONF_DIR="+w.Path("spark-conf"), "SPARK_SCALA_VERSION="+version,
		"PYSPARK_PYTHON="+python, "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=127.0.0.1", "SPARK_LOCAL_DIRS="+w.t.TempDir(),
		"JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC") // which halves the cost of starting
}

// lineages returns the processes from below root down to each whose command line
// holds text. So a test can only ever find what it has started.
func lineages(root int, text string) (lines [][]int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		var line []int
		for p := pid; p > 1 && p != root; p = parentOf(p) {
			line = slices.Insert(line, 0, p)
		}
		if len(line) > 0 && parentOf(line[0]) == root && strings.Contains(commandLine(pid), text) {
			lines = append(lines, line)
		}
	}
	return lines
}

func parentOf(pid int) (parent int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "\nPPid:")
	_, _ = fmt.Sscan(rest, &parent)
	return parent
}

func commandLine(pid int) string {
	args, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.ReplaceAll(string(args), "\x00", " ")
}

func TestSparkSurvivesALostTaskAndALostExecutor(t *testing.T) {
	for _, c := range []struct{ python, job, custom string }{
		{"python-spark4", "anchors --top 5", ""},
		{"python-spark3", "servers", "./examples/custom"},
	} {
		t.Run(c.python, func(t *testing.T) {
			w := onS3(t, 5)
			w.useSpark(c.python)
			program := w.Command().Path
			if c.custom != "" {
				program = w.Path("custom program")
				start(t, exec.CommandContext(t.Context(), "go", "build", "-C", testenv.Root(), "-ldflags=-s", "-o", program, c.custom)).exits(0)
			}
			job := "run " + c.job + " @in --partitions 2 -o "
			start(t, w.program(program, w.args(job+"@local")...)).exits(0)

			inMap, releaseMap := w.hold("in/01")
			inReduce, releaseReduce := w.hold("data/0-")
			command := w.program(program, w.args(job+"@out --engine spark --master local-cluster[2,1,1024] --spark-log spark.log --spark-arg=--executor-memory=1g")...)
			command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) } // so that it stops Spark
			p := start(t, command)
			find := func(text string) []int {
				lines := lineages(p.Process.Pid, text)
				if lines == nil {
					t.Fatalf("no process has %q", text)
				}
				return lines[0]
			}

			p.reaches(inMap)
			task := find("--shard 1/5")
			must(t, syscall.Kill(task[len(task)-1], syscall.SIGKILL))
			releaseMap()

			p.reaches(inReduce)
			machine := find("--phase reduce")
			executor := slices.IndexFunc(machine, func(pid int) bool { return strings.Contains(commandLine(pid), "ExecutorBackend") })
			must(t, syscall.Kill(machine[executor], syscall.SIGKILL))
			for _, pid := range machine[executor+1:] {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have noticed and gone
			}
			releaseReduce()

			p.exits(0)
			w.sameAnswer("out", "local")
			log := w.Read("spark.log")
			for _, want := range []string{"shard 1/5: killed by signal 9", "Lost executor", "executor 0", "executor 1"} {
				if !strings.Contains(log, want) {
					t.Errorf("Spark's log lacks %q", want)
				}
			}
		})
	}
}

func TestSparkPassesOnTheExitCode(t *testing.T) {
	w := onDisk(t, 2)
	w.useSpark("python-spark4")
	const line = "run anchors in late.warc.gz -o out --engine spark --master local[2,2]"
	w.run(1, line).Says("map, 1 of 3 shards", "late.warc.gz", "Spark's output is in")
	if s := w.status("out"); s.TasksDone != 2 {
		t.Errorf("the other shards were not finished: %+v", s)
	}
	w.Write("late.warc.gz", site(5)[:len(site(5))-9])
	w.run(3, line).Says("damage in late.warc.gz", "3 files")
	w.run(3, line+" --spark-arg=--no-such-option").Says("already complete")
	w.run(1, line+" --spark-arg=--no-such-option --overwrite").Says("--no-such-option")
}

func TestSparkRunsSeveralJobs(t *testing.T) {
	w := onDisk(t, 3)
	w.useSpark("python-spark4")
	w.Write("jobs.txt", []byte("links -o links\nanchors --top 5 -o anchors"))
	w.run(0, "run --jobs jobs.txt in --engine spark --master local[2]").Says("links: 3 files", "anchors: 3 files")
	w.run(0, "run links in -o links-alone")
	w.run(0, "run anchors --top 5 in -o anchors-alone")
	w.sameAnswer("links", "links-alone")
	w.sameAnswer("anchors", "anchors-alone")
}

func TestSparkCurates(t *testing.T) {
	w := onS3(t, 3)
	w.useSpark("python-spark4")
	w.run(0, "run curate @in/01.warc.gz --steps dedup -o @earlier")
	const job = "run curate @in --steps text,dedup,pii,tokens --against @earlier --keep-rejected --partitions 2 -o "
	w.run(0, job+"@local").Says("in-earlier-corpus")
	w.run(0, job+"@out --engine spark --master local[2]")
	w.sameAnswer("out", "local")
}

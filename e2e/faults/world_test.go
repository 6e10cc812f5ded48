package faults

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
)

// size is how many files there are, and how many pages each stands for.
type size struct{ files, pages int }

var small = size{files: 3, pages: 4}

// place is where a command finds its input. An input that can be in only one
// place is always there.
type place int

const (
	onDisk place = iota
	onServer
)

// world is one command with sound input, to which a test then does harm.
type world struct {
	*clitest.Shell
	t       *testing.T
	command command
	size    size
	// server serves the shell's directory.
	server *mirror.Server
	files  []file
	// names are those of the files as the command knows them.
	names     []string
	arguments []string
}

func newWorld(t *testing.T, c command, s size, p place) *world {
	w := &world{Shell: clitest.New(t), t: t, command: c, size: s}
	if c.reads.single {
		w.size.files = 1
	}
	w.server = mirror.New(t, mirror.Options{Dir: w.Dir})
	w.Env = append(w.Env, "WARCMILL_CACHE_DIR="+w.Path("cache"))
	// The inputs are tiny, and collecting is a third of the cost of each start.
	w.Env = append(w.Env, "GOGC=off")
	w.files = c.reads.files(w)
	w.names = w.writeAll(w.files)
	isRemote := c.reads.remoteOnly || p == onServer && !c.reads.localOnly
	for i, name := range w.names {
		if isRemote {
			w.names[i] = w.server.URL + "/" + name
		} else if c.reads.isNamedInFull {
			w.names[i] = w.Path(name)
		}
	}
	w.arguments = c.reads.arguments(w, w.names)
	w.startAfresh()
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) writeAll(files []file) (names []string) {
	for _, f := range files {
		w.Write(f.name, f.data())
		names = append(names, f.name)
	}
	return names
}

func (w *world) writeIndex(archives []string) {
	w.t.Helper()
	out := w.Run(0, append([]string{"index"}, archives...)...)
	w.Write(indexName, []byte(out.Stdout))
}

// victim returns the file that a single fault strikes, and the command's name
// for it. It is in the middle, so that there is work before and after it.
func (w *world) victim() (f file, name string) {
	middle := len(w.files) / 2
	return w.files[middle], w.names[middle]
}

// startAfresh removes every trace of earlier commands.
func (w *world) startAfresh() {
	w.must(os.RemoveAll(w.Path("cache")))
	w.must(os.RemoveAll(w.Path(outputDir)))
	w.must(os.Mkdir(w.Path(outputDir), 0o777))
	w.server.Reset()
}

// steps returns the arguments of each step. The flags go with the input.
func (w *world) steps(flags ...string) [][]string {
	var steps [][]string
	line := strings.ReplaceAll(w.command.line, "SERVER", w.server.URL)
	for step := range strings.SplitSeq(line, "&&") {
		args := strings.Fields(step)
		at := slices.Index(args, "INPUT")
		if at >= 0 {
			args = slices.Concat(args[:at], w.arguments, flags, args[at+1:])
		}
		steps = append(steps, args)
	}
	return steps
}

// try runs the steps until one fails, and joins what they said.
func (w *world) try(flags ...string) clitest.Output {
	w.t.Helper()
	var out clitest.Output
	var said string
	for _, args := range w.steps(flags...) {
		out = w.Try(args...)
		said += out.Stderr
		if out.Code != 0 {
			break
		}
	}
	out.Stderr = said
	return out
}

// run is like try, and requires an exit code.
func (w *world) run(code int, flags ...string) clitest.Output {
	w.t.Helper()
	out := w.try(flags...)
	w.requireExit(out, code)
	return out
}

func (w *world) requireExit(out clitest.Output, code int) {
	w.t.Helper()
	if out.Code != code || strings.Contains(out.Stderr, "goroutine ") {
		w.t.Fatalf("%s: exit %d, want %d\n%s", w.command.line, out.Code, code, out.Stderr)
	}
}

// readingStep returns the arguments of the step that reads the input. Of a line
// with several steps that is the second, so this runs the first.
func (w *world) readingStep() []string {
	w.t.Helper()
	steps := w.steps()
	if len(steps) == 1 {
		return steps[0]
	}
	w.Run(0, steps[0]...)
	return steps[1]
}

// requested returns how many of the files the server was asked for.
func (w *world) requested() int {
	count := 0
	for _, f := range w.files {
		if len(w.server.Requests(f.name)) > 0 {
			count++
		}
	}
	return count
}

func lastLine(text string) string {
	text = strings.TrimSuffix(text, "\n")
	return text[strings.LastIndex(text, "\n")+1:]
}

// Package fleet tests runs that are spread over processes: plan and work, and
// the engines that call them.
package fleet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/storetest"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

func TestMain(m *testing.M) { clitest.Main(m, echo) }

type echoOptions struct {
	Text    string
	Number  int
	On      bool
	List    []string
	File    mapreduce.File
	Domains []string      `option:"domains"`
	Patient time.Duration `option:"tuning"`
}

// echo shows in its rows which options the workers had.
var echo = mapreduce.WithOptions(mapreduce.Spec{Name: "echo", Version: 7}, echoOptions{Text: "default", Number: 3, On: true, List: []string{"x"}, Patient: time.Hour},
	func(spec mapreduce.Spec, o echoOptions) (*mapreduce.Job, error) {
		return mapreduce.Aggregate(spec, mapreduce.Pages(0), func(_ *mapreduce.Task, p *page.Page, emit func(string, int)) error {
			emit(fmt.Sprintf("%s %+v", p.Host(), o), 1)
			return nil
		}, mapreduce.Sum), nil
	})

func words(line string) []string { return strings.Fields(line) }

func site(i int) []byte {
	pages := fixture.Site(i, 4)
	pages[0].Header = fmt.Sprintf("Server: kind%d/1.0\r\n", i%3)
	return fixture.Archive(append(pages, fixture.Page{URL: "http://gone.test/", Status: 404})...)
}

// world is a shell with inputs, on disk or in a bucket.
type world struct {
	*clitest.Shell
	t     *testing.T
	store store.Store
	// root holds in/00.warc.gz and so on, and the outputs.
	root  string
	proxy *storetest.Proxy
}

func onDisk(t *testing.T, files int) *world {
	w := &world{Shell: clitest.New(t), t: t, store: store.New(store.Options{})}
	w.root = w.Dir
	return w.fill(files)
}

func onS3(t *testing.T, files int) *world {
	minio := storetest.StartMinIO(t)
	minio.Setenv(t)
	w := &world{Shell: clitest.New(t), t: t, store: store.New(store.Options{}), root: minio.Bucket(t), proxy: minio.Proxy(t)}
	w.Env = append(w.Env, w.proxy.Env()...)
	return w.fill(files)
}

func (w *world) fill(files int) *world {
	for i := range files {
		must(w.t, store.Put(w.t.Context(), w.store, w.at(fmt.Sprintf("in/%02d.warc.gz", i)), site(i)))
	}
	return w
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w *world) at(name string) string { return store.Join(w.root, name) }

// args splits a command line, in which @name is a name below the root.
func (w *world) args(line string) []string {
	args := words(line)
	for i, arg := range args {
		if name, ok := strings.CutPrefix(arg, "@"); ok {
			args[i] = w.at(name)
		}
	}
	return args
}

func (w *world) run(code int, line string) clitest.Output {
	w.t.Helper()
	return w.Run(code, w.args(line)...)
}

// complete does every phase that is left, in one shard.
func (w *world) complete(dir string) {
	w.t.Helper()
	for _, phase := range words("map reduce finish") {
		w.run(0, "work "+dir+" --phase "+phase)
	}
}

func (w *world) read(name string) string {
	w.t.Helper()
	data, err := store.ReadAll(w.t.Context(), w.store, w.at(name))
	must(w.t, err)
	return string(data)
}

// answer returns a complete run's counters, damage and rows.
func (w *world) answer(dir string) string {
	w.t.Helper()
	m := clitest.Rows[rundir.Manifest](w.t, w.read(dir+"/_manifest.json"))[0]
	m.ID, m.Timing = "", rundir.Timing{}
	text, err := json.Marshal(m)
	if must(w.t, err); m.Counters.Rows == 0 {
		w.t.Fatalf("no rows in %s", text)
	}
	for _, part := range m.Parts {
		text = append(text, w.read(dir+"/"+part.Name)...)
	}
	return string(text) + w.read(dir+"/_SUCCESS")
}

func (w *world) sameAnswer(dir, local string) {
	w.t.Helper()
	if got, want := w.answer(dir), w.answer(local); got != want {
		w.t.Fatalf("got  %.3000s\nwant %.3000s", got, want)
	}
}

// listing changes when anything in dir does.
func (w *world) listing(dir string) (text string) {
	for info, err := range w.store.List(w.t.Context(), w.at(dir)) {
		must(w.t, err)
		text += fmt.Sprintln(info)
	}
	return text
}

type status struct {
	State, Phase   string
	TasksDone      int      `json:"tasks_done"`
	TasksPerSecond *float64 `json:"tasks_per_second"`
	BytesPerSecond *float64 `json:"bytes_per_second"`
	SecondsLeft    *float64 `json:"seconds_left"`
	Failures       []string
}

func (w *world) status(dir string) status {
	w.t.Helper()
	return clitest.Rows[status](w.t, w.run(0, "status --format jsonl "+dir).Stdout)[0]
}

// hold stops the next read of a key until release is called.
func (w *world) hold(key string) (arrived <-chan struct{}, release func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	w.proxy.Inject(storetest.Fault{Op: "GetObject", Key: key, Times: 1, Before: func() {
		close(reached)
		<-released
	}})
	release = sync.OnceFunc(func() { close(released) })
	w.t.Cleanup(release)
	return reached, release
}

// process is a command in the background.
type process struct {
	*exec.Cmd
	t     *testing.T
	ended chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

func (w *world) start(line string) *process { return start(w.t, w.Command(w.args(line)...)) }

func start(t *testing.T, c *exec.Cmd) *process {
	t.Helper()
	p := &process{Cmd: c, t: t, ended: make(chan struct{})}
	c.Stdout, c.Stderr, c.WaitDelay = p, p, 30*time.Second
	must(t, c.Start())
	go func() {
		_ = c.Wait()
		close(p.ended)
	}()
	t.Cleanup(func() { <-p.ended }) // the test's context has ended it
	return p
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

func (p *process) said() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// reaches waits for an event that the process must live to see.
func (p *process) reaches(event <-chan struct{}) {
	p.t.Helper()
	select {
	case <-event:
	case <-p.ended:
		p.t.Fatalf("ended early: %v\n%s", p.ProcessState, p.said())
	}
}

func (p *process) says(text string) {
	p.t.Helper()
	eventually(p.t, text, func() bool { return strings.Contains(p.said(), text) })
}

func (p *process) exits(code int) {
	p.t.Helper()
	if <-p.ended; p.ProcessState.ExitCode() != code {
		p.t.Fatalf("%v, want exit %d\n%s", p.ProcessState, code, p.said())
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	poll(t, what, time.Second, holds)
}

// poll looks at least once in each longestPause.
func poll(t *testing.T, what string, longestPause time.Duration, holds func() bool) {
	t.Helper()
	for pause, deadline := 5*time.Millisecond, time.Now().Add(4*time.Minute); !holds(); pause = min(2*pause, longestPause) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %q", what)
		}
		time.Sleep(pause)
	}
}

// program returns a command for another program, in the world's environment.
func (w *world) program(path string, args ...string) *exec.Cmd {
	c := w.Command()
	if c.Path, c.Err = exec.LookPath(path); c.Err == nil {
		c.Args = append([]string{path}, args...)
	}
	return c
}

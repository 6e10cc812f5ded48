package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/safetext"
)

// Console is the account.Observer of the command line. It is safe for concurrent use.
type Console struct {
	// Quiet leaves only warnings, damage and what is given to Line.
	Quiet bool

	named sync.Map // of account.Damage
	w     io.Writer
	width func() int

	mu sync.Mutex
	// barShown says that the cursor is at the end of the bar, and midLine that
	// it is in a line of data, where no bar may go.
	barShown, midLine bool
}

// New returns a Console that writes to w.
func New(w io.Writer) *Console { return &Console{w: w, width: func() int { return Width(w) }} }

// Width returns the number of columns if w is a terminal, else 0.
func Width(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// Line prints text as one line, with any control characters made visible.
func (c *Console) Line(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearBar()
	fmt.Fprintln(c.w, safetext.Line(text))
}

// Notice prints a warning or an error under the program's name.
func (c *Console) Notice(text string) { c.Line("warcmill: " + text) }

// Warn spells options as flags, and undoes the line breaks of errors.Join.
func (c *Console) Warn(err error) { c.Notice(strings.ReplaceAll(account.WithFlags(err), "\n", "; ")) }

// Advise is Warn, unless the Console is Quiet.
func (c *Console) Advise(err error) {
	if !c.Quiet {
		c.Warn(err)
	}
}

// Inform is Line, unless the Console is Quiet.
func (c *Console) Inform(text string) {
	if !c.Quiet {
		c.Line(text)
	}
}

// Damage names each place once.
func (c *Console) Damage(d account.Damage) {
	if _, known := c.named.LoadOrStore(d, true); !known {
		c.Notice(d.String())
	}
}

func (c *Console) clearBar() {
	if c.barShown {
		fmt.Fprint(c.w, "\r\x1b[K")
		c.barShown = false
	}
}

// Share returns a writer for data that goes to the same terminal as the bar.
func (c *Console) Share(terminal io.Writer) io.Writer { return shared{c, terminal} }

type shared struct {
	console *Console
	w       io.Writer
}

func (s shared) Write(p []byte) (int, error) {
	s.console.mu.Lock()
	defer s.console.mu.Unlock()
	if len(p) > 0 {
		s.console.clearBar()
		s.console.midLine = p[len(p)-1] != '\n'
	}
	return s.w.Write(p)
}

// Track shows what measure returns until stop is called.
func (c *Console) Track(measure func() account.Progress) (stop func()) {
	if c.Quiet {
		return func() {}
	}
	interval, show := 30*time.Second, func(m *meter, p account.Progress) { c.Notice(m.describe(p, time.Now(), 0)) }
	if c.width() > 0 && os.Getenv("TERM") != "dumb" {
		interval, show = 200*time.Millisecond, c.drawBar
	}
	done := make(chan struct{})
	var group sync.WaitGroup
	group.Go(func() {
		m := meter{started: time.Now()}
		for ticks := time.Tick(interval); ; {
			select {
			case <-done:
				return
			case <-ticks:
				if p := measure(); p.Activity != "" {
					show(&m, p)
				}
			}
		}
	})
	return func() {
		close(done)
		group.Wait()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.clearBar()
	}
}

func (c *Console) drawBar(m *meter, p account.Progress) {
	width := c.width()
	line := runewidth.Truncate(m.describe(p, time.Now(), min(width/6, 30)), width-1, "")
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.midLine {
		fmt.Fprint(c.w, "\r"+line+"\x1b[K")
		c.barShown = true
	}
}

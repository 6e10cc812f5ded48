package cmd

import (
	"strings"
	"sync"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/console"
)

// observer prints what a command tells it, with options spelled as flags.
type observer struct {
	console *console.Console
	quiet   bool
	named   sync.Map // of account.Damage
}

func (o *observer) Warn(err error) { o.console.Notice(oneLine(err)) }

func (o *observer) Advise(err error) {
	if !o.quiet {
		o.Warn(err)
	}
}

func (o *observer) Inform(text string) {
	if !o.quiet {
		o.console.Line(text)
	}
}

// Damage names each place once.
func (o *observer) Damage(d account.Damage) {
	if _, known := o.named.LoadOrStore(d, true); !known {
		o.console.Notice(d.String())
	}
}

func (o *observer) Track(measure func() account.Progress) (stop func()) {
	if o.quiet {
		return func() {}
	}
	return o.console.Track(measure)
}

// oneLine adds the dashes, and undoes the line breaks of errors.Join.
func oneLine(err error) string { return strings.ReplaceAll(account.WithFlags(err), "\n", "; ") }

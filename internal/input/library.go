package input

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/store/polite"
)

// This file lets the packages above commoncrawl turn its types into an Env and a Request.

// Budget paces the requests of all the Envs that have it. The first of them sets it up.
// A commoncrawl.Client embeds one.
type Budget struct {
	once   sync.Once
	client *polite.Client
	store  store.Store
}

func (b *Budget) unwrap() *Budget { return b }

func (b *Budget) setUp(o *Options) {
	b.once.Do(func() {
		warn := o.Warn
		if o.OnRetry != nil {
			warn = o.OnRetry
		}
		b.client = polite.New(polite.Options{Rate: o.Rate, Connections: o.Connections, Warn: func(text string) { warn(errors.New(text)) }})
		b.store = store.NewWith(b.client)
	})
}

// Client is a *commoncrawl.Client.
type Client interface{ unwrap() *Budget }

// BudgetOf returns the one that a client embeds.
func BudgetOf(c Client) *Budget { return c.unwrap() }

// Choice is a commoncrawl.Files, Query, Filter or Capture.
type Choice interface{ Validate() error }

// Package commoncrawl sets these, since this one cannot import it.
var (
	// UseClient gives options the client's servers and budget.
	UseClient func(*Options, Client)
	// Choose adds to a request what a choice says.
	Choose func(*Request, Choice)
)

type optionsKey struct{}

// WithOptions lets the command line give its console and its streams to a call of
// a public package.
func WithOptions(ctx context.Context, o Options) context.Context {
	return context.WithValue(ctx, optionsKey{}, o)
}

// OptionsFrom returns those of the command line, or else those of a program that has these callbacks.
func OptionsFrom(ctx context.Context, callbacks *account.Callbacks) Options {
	if o, ok := ctx.Value(optionsKey{}).(Options); ok {
		return o
	}
	return Options{Policy: account.Policy{Observer: callbacks}, Stdin: os.Stdin}
}

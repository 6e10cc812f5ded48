// Package sharing hands a command's request budget to public packages, whose
// signatures cannot name it.
package sharing

import (
	"context"

	"github.com/warcmill/warcmill/internal/store/polite"
)

type clientKey struct{}

// WithClient returns a context whose requests go through client.
func WithClient(ctx context.Context, client *polite.Client) context.Context {
	return context.WithValue(ctx, clientKey{}, client)
}

// Client returns what WithClient was given, or nil.
func Client(ctx context.Context) *polite.Client {
	client, _ := ctx.Value(clientKey{}).(*polite.Client)
	return client
}

package polite

import (
	"context"
	"net/http"
)

// GetSerially gives read the reply to a GET, whatever its status, and retries as
// Host.Retry does. Calls for one host wait for each other, retries included, so
// a server that works hard on each request has only one at a time.
func (c *Client) GetSerially(ctx context.Context, rawURL string, read func(*http.Response) error) error {
	h, err := c.Host(rawURL)
	if err != nil {
		return err
	}
	select {
	case h.serial <- struct{}{}:
		defer func() { <-h.serial }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return h.Retry(ctx, rawURL, func() error {
		resp, err := h.request(ctx, http.MethodGet, rawURL, nil)
		if err != nil {
			return err
		}
		// The reply gives up its slot before Retry may need one to probe the host.
		defer resp.Body.Close()
		return read(resp)
	})
}

// Package urlwords judges a URL by its words.
package urlwords

// List is the content of a file of words.
type List struct {
	Name string
	Data []byte
}

// Filter is safe for concurrent use.
type Filter struct{}

// New reads the lists.
func New(banned, soft, subwords List) (*Filter, error) { return &Filter{}, nil }

// Reject returns why url is dropped, or "".
func (f *Filter) Reject(url string) (reason string) { return "" }

package serve

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A call is one request. Templates see its exported fields and methods.
type call struct {
	request *http.Request
	params  url.Values
	isAPI   bool
	dirs    []*directory
	// dir is nil unless the address names one.
	dir *directory

	// Title is that of the browser's tab.
	Title string
	// IsLive makes the page refresh itself.
	IsLive bool
}

func newCall(r *http.Request, dirs []*directory) *call {
	return &call{request: r, params: r.URL.Query(), isAPI: strings.HasPrefix(r.URL.Path, apiPrefix+"/"), dirs: dirs}
}

// Param returns a parameter without the spaces around it.
func (c *call) Param(name string) string { return strings.TrimSpace(c.params.Get(name)) }

// number returns a parameter that must be from least to most, or else unset.
func (c *call) number(name string, unset, least, most int64) (int64, error) {
	text := c.Param(name)
	if text == "" {
		return unset, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least || n > most {
		return 0, badParameter(name, "That is no valid number", fmt.Errorf("%s must be a whole number from %d to %d, and not %.40q", name, least, most, text))
	}
	return n, nil
}

// Link returns the address of a view of the call's directory. pairs are the names and values of parameters.
func (c *call) Link(view string, pairs ...string) string { return c.linkTo(c.dir, view, pairs...) }

func (c *call) linkTo(d *directory, view string, pairs ...string) string {
	path := "/dirs/" + d.name + "/" + view
	if c.isAPI {
		path = apiPrefix + path
	}
	return withParams(path, url.Values{}, pairs)
}

// With returns the call's own address, with some parameters changed.
func (c *call) With(pairs ...string) string {
	return withParams(c.request.URL.EscapedPath(), c.request.URL.Query(), pairs)
}

// withParams leaves out those of pairs that are empty.
func withParams(path string, params url.Values, pairs []string) string {
	for pair := range slices.Chunk(pairs, 2) {
		params.Del(pair[0])
		if pair[1] != "" {
			params.Set(pair[0], pair[1])
		}
	}
	return (&url.URL{Opaque: path, RawQuery: params.Encode()}).String()
}

// DirName is empty on a page that is about no directory.
func (c *call) DirName() string {
	if c.dir == nil {
		return ""
	}
	return c.dir.name
}

// Tabs lead to the views of the call's directory.
func (c *call) Tabs() (tabs []link) {
	for _, view := range c.dir.views() {
		target := c.Link(view)
		tabs = append(tabs, link{strings.ToUpper(view[:1]) + view[1:], target, target == c.request.URL.EscapedPath()})
	}
	return tabs
}

// requireKind refuses a view that the directory does not have.
func (c *call) requireKind(ctx context.Context, kinds []kind) error {
	if len(kinds) == 0 {
		return nil
	}
	k, err := c.dir.currentKind(ctx)
	if err != nil || slices.Contains(kinds, k) {
		return err
	}
	p := notFound("There is no such page", "This %s has only: %s.", k, strings.Join(c.dir.views(), ", "))
	return p.withWayOut("Go to "+c.dir.name, c.Link(""))
}

package rank

import (
	"context"
	"fmt"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store/disk"
)

// settleURLs decides whether URLs are pages or stand for their hosts, as they do in
// other lists. It needs the whole graph, or the order of the rows would matter.
func (g *Graph) settleURLs(ctx context.Context, warn func(error)) error {
	urls := 0
	var other []byte
	for node := range g.Nodes() {
		if name := g.names.at(uint32(node)); isURL(name) {
			urls++
		} else {
			other = name
		}
	}
	switch {
	case urls == 0 || g.options.By == "url":
		return nil
	case g.options.By == "host":
	case !g.hasText:
		return nil
	case other != nil:
		warn(account.Errorf("each URL stands for its host, since %q is no URL; to rank pages, set {by} to url", other))
	case g.lacksCounts:
		warn(account.Errorf("each URL stands for its host, since the rows lack hostgraph's count; to rank pages, set {by} to url"))
	default:
		warn(account.Errorf("each URL is a page, as after hostgraph; to rank their hosts, set {by} to host"))
		return nil
	}
	return g.foldToHosts(ctx)
}

// foldToHosts adds every edge anew, with hosts in place of URLs.
func (g *Graph) foldToHosts(ctx context.Context) error {
	if err := g.flush(ctx); err != nil {
		return err
	}
	file, err := disk.NewTempFile(g.options.TmpDir)
	if err != nil {
		return err
	}
	old := &Graph{options: g.options, names: g.names, file: g.file, size: g.size}
	defer old.Close()
	g.names, g.file, g.size, g.outWeight, g.lastFrom = newNames(), file, 0, nil, nil
	return old.eachEdge(ctx, func(from, to uint32, weight uint64) error {
		fromHost, err := hostOf(old.names.at(from))
		if err != nil {
			return err
		}
		toHost, err := hostOf(old.names.at(to))
		if err != nil {
			return err
		}
		return g.add(ctx, fromHost, toHost, int64(weight))
	})
}

func hostOf(name []byte) ([]byte, error) {
	if !isURL(name) {
		return name, nil
	}
	host, err := cleanHost(string(name))
	if err != nil {
		return nil, fmt.Errorf("a node has no host: %w", err)
	}
	return []byte(host), nil
}

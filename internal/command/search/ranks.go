package search

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/warcmill/warcmill/internal/content/fulltext"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/userlist"
)

// Ranks are the PageRanks of hosts, domains or URLs.
type Ranks struct {
	// byName goes by the hash of a domain, or of a URL's key.
	byName  map[uint64]float64
	hasURLs bool
	// least and greatest are those of the ranks above zero.
	least, greatest float64
}

// ReadRanks reads the rows of the command rank, or any list of names and weights.
func ReadRanks(ctx context.Context, env *input.Env, name string) (*Ranks, error) {
	file := input.File{Name: name}
	list, err := env.OpenList(ctx, file)
	if err != nil {
		return nil, input.ListError(err)
	}
	defer list.Close()
	node := userlist.Column{Name: "host", Aliases: []string{"url", "domain"}, Clean: cleanNode}
	weight := userlist.Column{Name: "pagerank", Aliases: []string{"weight", "priority", "score"}, Clean: cleanRank}
	r := &Ranks{byName: map[uint64]float64{}, least: math.Inf(1)}
	for row, err := range env.Lists.Rows(file.Describe(), list, node, weight) {
		if err != nil {
			return nil, input.ListError(err)
		}
		rank, _ := strconv.ParseFloat(row.Cells[1], 64) // cleanRank has parsed it.
		r.add(row.Cells[0], rank)
	}
	if len(r.byName) == 0 {
		return nil, input.ListError(fmt.Errorf("%s has no ranks above zero", file.Describe()))
	}
	return r, nil
}

// cleanDomain refuses a bare word, and so tells a heading from a row.
var cleanDomain = userlist.DomainColumn().Clean

// cleanNode returns a URL's key, which has a slash, or else a domain.
func cleanNode(cell string) (string, error) {
	if !strings.Contains(cell, "/") {
		return cleanDomain(cell)
	}
	url, err := userlist.URL(cell)
	return keyOf(url), err
}

// keyOf leaves out backslashes, which TSV doubles.
func keyOf(url string) string { return strings.ReplaceAll(fulltext.Key(url), `\`, "") }

func cleanRank(cell string) (string, error) {
	number, err := userlist.Number(cell)
	if err == nil {
		_, err = strconv.ParseFloat(number, 64)
	}
	return number, err
}

func (r *Ranks) add(name string, rank float64) {
	if rank <= 0 {
		return
	}
	hash := xxhash.Sum64String(name)
	r.byName[hash] = max(r.byName[hash], rank)
	r.hasURLs = r.hasURLs || strings.Contains(name, "/")
	r.least = min(r.least, rank)
	r.greatest = max(r.greatest, rank)
}

// of returns the rank of a URL, or else that of the longest listed suffix of its host.
func (r *Ranks) of(url string) float64 {
	if r.hasURLs {
		if rank, ok := r.byName[xxhash.Sum64String(keyOf(url))]; ok {
			return rank
		}
	}
	for host := weburl.Host(url); host != ""; _, host, _ = strings.Cut(host, ".") {
		if rank, ok := r.byName[xxhash.Sum64String(host)]; ok {
			return rank
		}
	}
	return 0
}

// factor is 1 for a page without a rank, and 2 for the greatest. Ranks differ by orders of
// magnitude, so it goes by their logarithms.
func (r *Ranks) factor(url string) float64 {
	rank := r.of(url)
	if rank == 0 {
		return 1
	}
	floor := math.Log(r.least) - 1
	return 1 + (math.Log(rank)-floor)/(math.Log(r.greatest)-floor)
}

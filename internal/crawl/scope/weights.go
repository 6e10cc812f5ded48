package scope

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/warcmill/warcmill/internal/input/userlist"
)

// Weights rank hosts, domains and top-level domains.
type Weights map[string]float64

// urlMark starts a cleaned cell that was a URL.
const urlMark = "//"

// ReadWeights reads a table of names and weights. Messages call it name.
// The weights of URLs add up, so that a host weighs as much as the ranks of its pages.
func ReadWeights(name string, r io.Reader, options userlist.Options) (Weights, error) {
	weights := Weights{}
	domain := userlist.DomainColumn()
	domain.Aliases = append(domain.Aliases, "tld", "suffix")
	hostOf := domain.Clean
	domain.Clean = func(cell string) (string, error) {
		host, err := hostOf(cell)
		if strings.Contains(cell, "://") {
			return urlMark + host, err
		}
		return host, err
	}
	weight := userlist.Column{Name: "weight", Aliases: []string{"priority", "score", "pagerank"}, Clean: userlist.Number}
	for row, err := range options.Rows(name, r, domain, weight) {
		if err != nil {
			return nil, err
		}
		value, err := strconv.ParseFloat(row.Cells[1], 64)
		if err != nil {
			return nil, &userlist.Error{Name: name, Line: row.Line, Err: err}
		}
		host, isURL := strings.CutPrefix(row.Cells[0], urlMark)
		if isURL {
			value += weights[host]
		}
		weights[host] = value
	}
	if len(weights) == 0 {
		return nil, errors.New(name + " has no weights")
	}
	return weights, nil
}

// Of returns the weight of the longest listed suffix of host, or else 0.
func (w Weights) Of(host string) float64 {
	for more := true; more; _, host, more = strings.Cut(host, ".") {
		if weight, ok := w[host]; ok {
			return weight
		}
	}
	return 0
}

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

// ReadWeights reads a table of names and weights. Messages call it name.
func ReadWeights(name string, r io.Reader, options userlist.Options) (Weights, error) {
	weights := Weights{}
	domain := userlist.DomainColumn()
	domain.Aliases = append(domain.Aliases, "tld", "suffix")
	weight := userlist.Column{Name: "weight", Aliases: []string{"priority", "score", "pagerank"}, Clean: userlist.Number}
	degree := userlist.Column{Name: "in_degree", Optional: true, ByName: true}
	for row, err := range options.Rows(name, r, domain, weight, degree) {
		if err != nil {
			return nil, err
		}
		value, err := strconv.ParseFloat(row.Cells[1], 64)
		if err != nil {
			return nil, &userlist.Error{Name: name, Line: row.Line, Err: err}
		}
		// Only a result of rank has degrees. Where it ranks pages, a host weighs as much as all of its own.
		if row.Cells[2] != "" {
			value += weights[row.Cells[0]]
		}
		weights[row.Cells[0]] = value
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

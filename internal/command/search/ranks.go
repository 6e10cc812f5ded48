package search

// Ranks are the PageRanks of hosts, domains or URLs.
type Ranks struct{}

func (r *Ranks) blend(score float64, _ bool, _ string) float64 { return score }

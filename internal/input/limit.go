package input

// TakeRowLimit removes the Query's Limit and returns it, unless there is a query for
// it to limit. It is for the command line, where one flag limits captures or rows.
func (r *Request) TakeRowLimit() (limit int64) {
	without := *r
	without.Query.Limit = 0
	// Where no files are chosen, domains stand for patterns.
	looksUpDomains := len(r.Filter.Domains) > 0 && r.checkNoFiles() == nil
	if without.asksIndex() || r.hasList() || looksUpDomains {
		return 0
	}
	limit = r.Query.Limit
	*r = without
	return limit
}

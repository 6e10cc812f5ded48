package main

// Finding contacts. The count is of rows, one for each site and value.
func init() {
	suites["contacts"] = func(s *suite) error {
		return s.speed(corpus, inflateAlone, []benchCase{
			{name: "warcmill run contacts", program: warcmill, args: "run contacts FILES --workers 1 --quiet", count: lines},
		})
	}
}

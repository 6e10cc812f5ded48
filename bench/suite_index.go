package main

// Building a sorted index. The count is of lines.
func init() {
	suites["index"] = func(s *suite) error {
		return s.speed(corpus, inflateAlone, []benchCase{
			{name: "warcmill index", program: warcmill, args: "index FILES --workers 1 --quiet", count: lines},
			{name: "warcmill index --zipnum", program: warcmill, args: "index FILES --workers 1 --quiet --zipnum DIR"},
		})
	}
}

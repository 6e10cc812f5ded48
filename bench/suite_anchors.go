package main

// Counting anchor text. The count is of anchors that have any.
func init() {
	suites["anchors"] = func(s *suite) error {
		return s.speed(corpus, inflateAlone, []benchCase{
			{name: "warcmill run anchors", program: warcmill, args: "run anchors FILES --workers 1 --quiet", count: countColumn},
			{name: "klauspost + x/net tokenizer", program: peers, args: "anchors-tokenizer FILES", count: printed},
			{name: "klauspost + goquery", program: peers, args: "anchors-goquery FILES", count: printed},
		})
	}
}

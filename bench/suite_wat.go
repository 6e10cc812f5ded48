package main

// Anchor text from a real WAT file, which is small and so repeated more often.
func init() {
	suites["wat"] = func(s *suite) error {
		sample := func(s *session) (*dataset, error) {
			return s.repeated([]string{"../../shared/samples/commoncrawl/pair-2026-12/sample.wat.gz"}, 30*s.repeat)
		}
		return s.speed(sample, inflateAlone, []benchCase{
			{name: "warcmill run anchors", program: warcmill, args: "run anchors FILES --workers 1 --quiet", count: countColumn},
		})
	}
}

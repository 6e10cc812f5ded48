package main

// Anchor text from a real WAT file, which is small and so repeated more often.
func init() {
	suites["wat"] = func(s *suite) error {
		return s.speed(realWAT, inflateAlone, []benchCase{
			{name: "warcmill run anchors", program: warcmill, args: "run anchors FILES --workers 1 --quiet", count: countColumn},
		})
	}
}

package main

// What every command pays before it does anything.
func init() {
	suites["start"] = func(s *suite) error {
		nothing := func(*session) (*dataset, error) { return new(dataset), nil }
		return s.wallTimes(nothing, "no input", []benchCase{{name: "warcmill version", program: warcmill, args: "version"}})
	}
}

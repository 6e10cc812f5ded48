package main

// Peak memory with one worker.
func init() {
	suites["memory"] = func(s *suite) error {
		return s.memory(corpus, []benchCase{
			{name: "warcmill's inflater", program: peers, args: "inflate-warcmill FILES"},
			{name: "warcmill ls", program: warcmill, args: "ls FILES --format jsonl"},
			{name: "warcmill run anchors", program: warcmill, args: "run anchors FILES --workers 1 --quiet"},
		})
	}
}

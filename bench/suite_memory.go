package main

// Peak memory with one worker.
func init() {
	suites["memory"] = func(s *suite) error {
		return s.memory(corpus, []benchCase{
			{name: "warcmill's inflater", program: peers, args: "inflate-warcmill FILES"},
			{name: "warcmill ls", program: warcmill, args: "ls FILES --format jsonl"},
			{name: "warcmill run anchors", program: warcmill, args: "run anchors FILES --workers 1 --quiet"},
			{name: "warcmill run grep", program: warcmill, args: "run grep -e newsletter FILES --workers 1 --quiet"},
			{name: "warcmill run links", program: warcmill, args: "run links FILES --workers 1 --quiet"},
			{name: "warcmill run text", program: warcmill, args: "run text FILES --workers 1 --quiet"},
			{name: "warcmill run contacts", program: warcmill, args: "run contacts FILES --workers 1 --quiet"},
			{name: "warcmill run text to Parquet", program: warcmill, args: "run text FILES -o DIR/text.parquet --workers 1 --quiet"},
		})
	}
}

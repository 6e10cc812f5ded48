package main

// Reading every record, from gzip and from plain files. The count is of records.
func init() {
	var (
		ls     = benchCase{name: "warcmill ls", program: warcmill, args: "ls FILES --format jsonl", count: lines}
		reader = benchCase{name: "warcmill's warc.Reader", program: peers, args: "count-warcmill FILES", count: printed}
		slyrz  = benchCase{name: "slyrz/warc", program: peers, args: "read-slyrz FILES", count: printed}
		gowarc = benchCase{name: "nlnwa/gowarc", program: peers, args: "read-gowarc FILES", count: printed}
	)
	suites["read"] = func(s *suite) error { return s.speed(corpus, inflateAlone, []benchCase{ls, reader, slyrz, gowarc}) }
	suites["plain"] = func(s *suite) error { return s.speed(plainCorpus, slyrz, []benchCase{ls, reader, gowarc}) }
}

package main

// Inflating and checking every gzip member. The count is of bytes.
func init() {
	suites["inflate"] = func(s *suite) error {
		baseline := inflateAlone
		baseline.count = printed
		return s.speed(corpus, baseline, []benchCase{
			{name: "warcmill's inflater", program: peers, args: "inflate-warcmill FILES", count: printed},
			{name: "warcmill's inflater, purego", program: peersPureGo, args: "inflate-warcmill FILES", count: printed},
			{name: "the newest libdeflate", program: fromCondaForge("libdeflate", "deflate", "peers/libdeflate/inflate.c"), args: "FILES", count: printed},
			{name: "ISA-L's igzip", program: fromCondaForge("isa-l", "isal", "peers/igzip/inflate.c"), args: "FILES", count: printed},
			{name: "klauspost/compress", program: peers, args: "inflate-klauspost FILES", count: printed},
			{name: "compress/gzip", program: peers, args: "inflate-std FILES", count: printed},
		})
	}
}

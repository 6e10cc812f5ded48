module github.com/warcmill/warcmill/interop

go 1.26.8

require (
	github.com/nlnwa/gowarc/v3 v3.1.0
	github.com/slyrz/warc v0.0.0-20150806225202-a50edd19b690
	github.com/warcmill/warcmill v0.0.0
)

require (
	github.com/andybalholm/brotli v1.3.0 // indirect
	github.com/bits-and-blooms/bitset v1.24.0 // indirect
	github.com/cespare/xxhash/v2 v2.3.0 // indirect
	github.com/dustin/go-humanize v1.1.0 // indirect
	github.com/google/uuid v1.6.0 // indirect
	github.com/klauspost/compress v1.20.5 // indirect
	github.com/nlnwa/whatwg-url v0.6.2 // indirect
	golang.org/x/net v0.64.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)

replace github.com/warcmill/warcmill => ../

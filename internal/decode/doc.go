// Package decode turns stored bytes into the bytes of records: gzip (inflate),
// every packing of a file (unpack), chunked and compressed HTTP bodies (httpbody),
// and the header values that all readers agree on (fieldvalue). lend lets the
// readers above warc borrow its memory. Code belongs here if package warc needs it.
//
// It may import account and store/disk, and no public package.
package decode

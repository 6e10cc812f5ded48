package warc

import "github.com/warcmill/warcmill/internal/decode/lend"

func init() {
	lend.Dictionaries = func(r lend.Reader) int { return r.(*Reader).stream.Dictionaries() }
	lend.Block = func(r lend.Record) ([]byte, error) { return r.(*Record).lendBlock() }
	lend.Decoded = func(r lend.Response) ([]byte, error) { return r.(*Response).lendDecoded() }
	lend.Copy = func(r lend.Record) (lend.Record, error) { return r.(*Record).lendCopy() }
	lend.NewRecord = func(fields string, block []byte) lend.Record {
		return &Record{
			firstLine: version10 + crlf, header: Header{text: fields}, blankLine: crlf,
			size: int64(len(block)), data: block, maxBodySize: defaultMaxBodySize,
		}
	}
}

// Package warc reads and writes web archives.
//
// A [Reader] takes WARC 0.17 to 1.1, ARC and WACZ, plain or compressed with
// gzip, zstd or bzip2, and finds out which from the first bytes:
//
//	for rec, err := range warc.NewReader(f, nil).All() {
//		if err != nil {
//			return err // or log a *DamageError and continue
//		}
//		if resp, err := rec.Response(); err == nil {
//			fmt.Println(rec.URL(), resp.Status(), resp.MediaType())
//		}
//	}
//
// Input is never dropped silently. Whatever is not a whole record is a
// [DamageError] with its offset, and reading resumes at the next record.
// Harmless departures from the standard are read, and listed by
// [Record.Deviations].
//
// Nothing that the package returns changes later. Headers and strings stay
// valid. A block can be read until the next call of [Reader.Next], and gives
// [ErrStale] after that; [Record.Keep] makes a copy that lasts. [ReadAt] fetches
// one record by its offset.
//
// A [Writer] takes a [Draft], fills in its id, date, length and digests, and
// returns where it went. [Writer.Copy] writes a record that was read, byte for
// byte. A [FileWriter] fills a series of files from many goroutines.
package warc

package frontier

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
)

type changeList [][2][]byte

func (l *changeList) add(key, change []byte) error {
	*l = append(*l, [2][]byte{bytes.Clone(key), bytes.Clone(change)})
	return nil
}

func (l changeList) replay(apply func(key, change []byte) error) error {
	for _, pair := range l {
		if err := apply(pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func TestJournalAndDumpRestoreTheStore(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := Open(t.TempDir())
	must(err)
	defer s.Close()
	var journal, dump changeList
	s.Journal = journal.add
	for i := range 300 {
		s.Add(Entry{URL: fmt.Sprintf("http://h%d.test/%d", i%7, i), Via: "x", Depth: i % 3, Details: Details{Data: "mine", Priority: i % 4}})
		if e, ok := s.Next(s.Host("h1.test"), true); ok && i%5 == 0 {
			e.State, e.Status = Fetched, 200
			s.Put(e)
			must(s.Commit())
		}
	}
	s.Set(Awaited, "empty", nil)
	must(s.Commit())
	must(s.Dump(dump.add))
	for _, changes := range []changeList{journal, dump} {
		dir := t.TempDir()
		must(Restore(dir, changes.replay))
		restored, err := Open(dir)
		must(err)
		var again changeList
		must(restored.Dump(again.add))
		isSame := func(a, b [2][]byte) bool { return bytes.Equal(a[0], b[0]) && bytes.Equal(a[1], b[1]) }
		if !slices.EqualFunc(again, dump, isSame) || restored.Totals() != s.Totals() || s.Totals()[Fetched] == 0 {
			t.Errorf("%d keys of %d, and %v for %v", len(again), len(dump), restored.Totals(), s.Totals())
		}
		must(restored.Close())
	}
}

func FuzzParseMessage(f *testing.F) {
	link := Message{Kind: LinkMessage, MayLieAnywhere: true, Entry: Entry{URL: "http://a.test/", Depth: 2, Details: Details{Data: "x", Priority: 7}}}
	answer := Message{Kind: RobotsAnswer, Origin: "http://a.test", Body: "Disallow: /"}
	f.Add(link.Append(nil))
	f.Add(answer.Append(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := ParseMessage(data)
		if err != nil {
			return
		}
		stored := m.Append(nil)
		if again, err := ParseMessage(stored); err != nil || !bytes.Equal(again.Append(nil), stored) {
			t.Errorf("%+v comes back as %+v: %v", m, again, err)
		}
	})
}

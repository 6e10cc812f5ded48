package quality

import "testing"

func mustBook(t testing.TB, thresholds ...string) *Book {
	t.Helper()
	book, err := NewBook(thresholds, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	return book
}

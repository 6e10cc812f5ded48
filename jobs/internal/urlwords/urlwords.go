// Package urlwords applies FineWeb's rules on the words of a URL.
package urlwords

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/input/userlist"
)

// builtIn stands for a missing list of banned words. It leaves out words such
// as "sex" and "xxx", which also mark health, identity or ordinary topics.
const builtIn = `porn porno pornos pornô porns pornhub pornofilm pornofilme pornovideo pornvideos pornosu xvideos xnxx xhamster
	youporn redtube brazzers chaturbate sexcam sexcams sexfilme sexvideos bokep порно порнуха порновидео エロ動画 成人影片 야동`

// separators part the cells of a table.
const separators = ",;|\t，、"

// headings are what a spreadsheet's first row may say.
var headings = []string{"word", "words", "subword", "subwords", "keyword", "keywords"}

// List is the content of a file with a word on each line.
type List struct {
	Name string // for messages
	Data []byte
}

func (l List) isZero() bool { return l.Name == "" && l.Data == nil }

// Filter is safe for concurrent use.
type Filter struct{ banned, soft, subwords entrySet }

// New reads the lists. A zero List of banned words stands for a built-in one,
// and any other zero List turns its rule off. As in datatrove, an entry loses
// all but its letters and digits, so "a b" is the word "ab".
func New(banned, soft, subwords List) (*Filter, error) {
	f := new(Filter)
	if banned.isZero() {
		for word := range strings.FieldsSeq(builtIn) {
			f.banned.addWord(word)
		}
	}
	err := read(banned, f.banned.addWord)
	if err != nil {
		return nil, err
	}
	err = read(soft, f.soft.addWord)
	if err != nil {
		return nil, err
	}
	if f.soft.size() == 1 {
		return nil, fmt.Errorf("%s: the list has one word, but it takes two soft words to drop a URL", soft.Name)
	}
	err = read(subwords, f.subwords.addSubword)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func read(list List, add func(entry string)) error {
	if list.isZero() {
		return nil
	}
	isEmpty := true
	for line, err := range userlist.Lines(list.Name, bytes.NewReader(list.Data)) {
		if err != nil {
			return err
		}
		entry, err := entryOf(line.Text)
		if err != nil {
			return &userlist.Error{Name: list.Name, Line: line.Number, Err: err}
		}
		if isEmpty && slices.Contains(headings, entry) {
			continue
		}
		add(entry)
		isEmpty = false
	}
	if isEmpty {
		return fmt.Errorf("%s: the list has no words", list.Name)
	}
	return nil
}

// entryOf reads a line, which may have a spreadsheet's quotes and empty cells, and a comment.
func entryOf(line string) (string, error) {
	text, _, _ := strings.Cut(strings.ReplaceAll(line, "\t#", " #"), " #")
	if strings.ContainsAny(strings.Trim(text, separators+` "`), separators) {
		return "", fmt.Errorf("%.80q seems to be several entries or columns: put one word on each line", line)
	}
	if strings.Contains(text, "://") {
		return "", fmt.Errorf("%.80q is a URL, not a word", line)
	}
	entry := strings.Join(wordsOf(unescape(text)), "")
	if entry == "" {
		return "", fmt.Errorf("%.80q has no letter or digit, so no URL can match it", line)
	}
	return entry, nil
}

// Reject returns "banned-word" for a URL with one of those, "soft-banned-words"
// for two different soft words, "banned-subword" for a subword anywhere in its
// letters and digits, and else "".
func (f *Filter) Reject(url string) (reason string) {
	words := wordsOf(readable(url))
	joined := strings.Join(words, "")
	switch {
	case f.banned.count(words, joined) > 0:
		return "banned-word"
	case f.soft.count(words, joined) > 1:
		return "soft-banned-words"
	case f.subwords.count(nil, joined) > 0:
		return "banned-subword"
	}
	return ""
}

package urlwords

import (
	"strings"
	"testing"
)

func list(text string) List { return List{Name: "words.txt", Data: []byte(text)} }

func TestReject(t *testing.T) {
	f, err := New(list("\ufeff# pests\r\nWeevil\r\nmeal moth\r\nмышь\r\n老鼠\r\n"), list("Word,\n\"damp\",\n#dry\nmould # green\ndamp\n"), list("2 rats 1 sack\nbad flour\nrot"))
	if err != nil {
		t.Fatal(err)
	}
	for url, want := range map[string]string{
		"https://mill.test/a-WEEVIL.html":                    "banned-word",
		"https://mill.test/100%/a%20weevil":                  "banned-word",
		"https://mill.test/mealmoth":                         "banned-word",
		"https://mill.test/%D0%9C%D1%8B%D1%88%D1%8C":         "banned-word",
		"https://xn--l1ayif.test/":                           "banned-word",
		"https://mill.test/大老鼠来了":                            "banned-word",
		"https://mill.test/大weevil":                          "banned-word",
		"https://damp.test/?q=mould":                         "soft-banned-words",
		"https://mill.test/verybad/flours":                   "banned-subword",
		"https://mill.test/carrot":                           "banned-subword",
		"https://damp.test/damp/dry/word/weevils/pests/bad/": "",
		"": "",
	} {
		got := f.Reject(url)
		if got != want {
			t.Errorf("%s gives %q, want %q", url, got, want)
		}
	}
}

func TestBuiltInList(t *testing.T) {
	f, err := New(List{}, List{}, List{})
	if err != nil {
		t.Fatal(err)
	}
	for word := range strings.FieldsSeq(builtIn) {
		if f.Reject("https://mill.test/"+word) != "banned-word" {
			t.Errorf("%s is let through", word)
		}
	}
	if f.Reject("https://essex.test/sex-education/gay/breast-cancer/super-bowl-xxx/спорно/분야동향") != "" {
		t.Error("ordinary words are banned")
	}
}

func TestUselessListsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                 "no words",
		"# nothing\n":      "no words",
		"damp\n***\nmould": "line 2",
		"damp, mould\nrot": "one word on each line",
		"damp\nDamp\n":     "two soft words",
	} {
		_, err := New(List{}, list(text), List{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzSubwords(f *testing.F) {
	f.Add("bad flour", "https://xn--l1ayif.test/bad%2Dflour%")
	f.Fuzz(func(t *testing.T, cell, url string) {
		entry, err := entryOf(cell)
		if err != nil {
			return
		}
		var filter Filter
		filter.subwords.addSubword(entry)
		want := strings.Contains(strings.Join(wordsOf(readable(url)), ""), entry)
		if (filter.Reject(url) != "") != want {
			t.Errorf("%q in %q: want %v", entry, url, want)
		}
	})
}

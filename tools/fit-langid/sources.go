package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// counts says how often each word occurs.
type counts map[string]float64

func (c counts) addText(text string) {
	for word := range strings.FieldsSeq(text) {
		c[strings.TrimFunc(word, unicode.IsPunct)]++
	}
}

// A source is one body of text in many languages.
type source struct {
	// share is the source's part in a class that has plenty of it.
	share float64
	// read adds the words of the language that the source knows by name.
	read func(words counts, name string) error
}

// openSources returns the sources in the order of the columns of classes.tsv.
func openSources(dir, ntrexFile string) ([]source, error) {
	news, err := openNTREX(ntrexFile)
	if err != nil {
		return nil, err
	}
	wiki, err := openMediaWiki(filepath.Join(dir, "debian/usr/share/mediawiki"))
	if err != nil {
		return nil, err
	}
	browser, err := openFirefox(filepath.Join(dir, "debian/usr/lib/firefox-esr/browser/extensions"))
	if err != nil {
		return nil, err
	}
	return []source{
		{1, news.read},
		{0.5, wiki.read},
		{0.25, browser.read},
		{1.5, wordfreq(filepath.Join(dir, "wordfreq")).read},
		{0.5, wordLists(filepath.Join(dir, "words")).read},
	}, nil
}

// ntrex holds the sentences of each language.
type ntrex map[string][]string

func openNTREX(file string) (ntrex, error) {
	table, err := readGzip(file)
	if err != nil {
		return nil, err
	}
	sentences := ntrex{}
	for line := range strings.Lines(string(table)) {
		cells := strings.SplitN(line, "\t", 3)
		if len(cells) != 3 {
			return nil, fmt.Errorf("%s: a line lacks the columns language, story and text: %.40q", file, line)
		}
		sentences[cells[0]] = append(sentences[cells[0]], cells[2])
	}
	return sentences, nil
}

func (n ntrex) read(words counts, name string) error {
	if len(n[name]) == 0 {
		return fmt.Errorf("NTREX lacks %s", name)
	}
	for _, sentence := range n[name] {
		words.addText(sentence)
	}
	return nil
}

// translations are the messages of a program's interface.
type translations struct {
	messages    func(name string) (map[string]bool, error)
	englishName string
	english     map[string]bool
}

func newTranslations(englishName string, messages func(string) (map[string]bool, error)) (*translations, error) {
	english, err := messages(englishName)
	return &translations{messages, englishName, english}, err
}

// markup matches placeholders, tags, link targets and addresses.
var markup = regexp.MustCompile(`\{[^{}|]*[|}]|<[^<>]*>|\[\[[^\]|]*:[^\]|]*|\S*[/_$%=@]\S*|&\w+;|\*?\[\w+\] `)

func (t *translations) read(words counts, name string) error {
	messages, err := t.messages(name)
	if err != nil {
		return err
	}
	for message := range messages {
		if name == t.englishName || !t.english[message] {
			words.addText(strings.ReplaceAll(markup.ReplaceAllString(message, " "), "|", " "))
		}
	}
	return nil
}

func openMediaWiki(dir string) (*translations, error) {
	files := map[string][]string{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		name, isJSON := strings.CutSuffix(filepath.Base(path), ".json")
		// The messages of the API are half English in every language.
		if isJSON && strings.Contains(path, "/i18n/") && !strings.Contains(path, "/api/") {
			files[name] = append(files[name], path)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return newTranslations("en", func(name string) (map[string]bool, error) {
		if len(files[name]) == 0 {
			return nil, fmt.Errorf("MediaWiki lacks %s", name)
		}
		messages := map[string]bool{}
		for _, file := range files[name] {
			err := addJSONMessages(messages, file)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
		}
		return messages, nil
	})
}

func addJSONMessages(messages map[string]bool, file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var values map[string]json.RawMessage
	err = json.Unmarshal(data, &values)
	for _, value := range values {
		var message string
		if json.Unmarshal(value, &message) == nil { // The list of authors is no string.
			messages[message] = true
		}
	}
	return err
}

// fluentValue matches the text of a message in a Fluent file.
var fluentValue = regexp.MustCompile(`(?m)^ *[.\w-]+ = (.{4,})$`)

func openFirefox(dir string) (*translations, error) {
	return newTranslations("en-GB", func(name string) (map[string]bool, error) {
		pack, err := zip.OpenReader(filepath.Join(dir, "langpack-"+name+"@firefox-esr.mozilla.org.xpi"))
		if err != nil {
			return nil, err
		}
		defer pack.Close()
		messages := map[string]bool{}
		for _, file := range pack.File {
			if !strings.HasSuffix(file.Name, ".ftl") || strings.Contains(file.Name, "devtools") {
				continue
			}
			data, err := fs.ReadFile(pack, file.Name)
			if err != nil {
				return nil, err
			}
			for _, match := range fluentValue.FindAllSubmatch(data, -1) {
				messages[string(match[1])] = true
			}
		}
		return messages, nil
	})
}

// wordfreq is a directory of files with a word and its count in a million on each line.
type wordfreq string

func (dir wordfreq) read(words counts, name string) error {
	list, err := os.ReadFile(filepath.Join(string(dir), name+".tsv"))
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(list)) {
		word, number, _ := strings.Cut(strings.TrimSpace(line), "\t")
		perMillion, err := strconv.ParseFloat(number, 64)
		if err != nil {
			return fmt.Errorf("wordfreq's %s: %w", name, err)
		}
		words[word] += perMillion
	}
	return nil
}

// wordLists is a directory of files with a word on each line.
type wordLists string

func (dir wordLists) read(words counts, name string) error {
	list, err := os.ReadFile(filepath.Join(string(dir), name+".txt"))
	for word := range strings.FieldsSeq(string(list)) {
		if word == strings.ToLower(word) { // The rest are names and repeats.
			words[word]++
		}
	}
	return err
}

func readGzip(file string) ([]byte, error) {
	packed, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return io.ReadAll(r)
}

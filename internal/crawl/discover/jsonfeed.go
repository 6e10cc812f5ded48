package discover

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// jsonItem is an item of JSON Feed.
type jsonItem struct {
	ID          string `json:"id"`
	URL         string `json:"url"`
	ExternalURL string `json:"external_url"`
	Title       string `json:"title"`
	Published   string `json:"date_published"`
	Modified    string `json:"date_modified"`
}

// readJSONFeed takes the items one by one, so that those before a fault count.
func (f *Finder) readJSONFeed(url string, text []byte) {
	// A control character is an error in a string, and a space does no harm anywhere.
	text = bytes.Map(func(r rune) rune { return max(r, ' ') }, text)
	decoder := json.NewDecoder(bytes.NewReader(text))
	err := f.readJSONMembers(decoder, documentBase(url))
	if err != nil {
		f.found.Dropped[unreadRest] = 1
	}
}

func (f *Finder) readJSONMembers(decoder *json.Decoder, from base) error {
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var key json.Token
		key, err = decoder.Token()
		switch {
		case err != nil:
		case key == "items":
			return f.readJSONItems(decoder, from)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	if err != nil {
		return err
	}
	_, err = decoder.Token()
	return err
}

func (f *Finder) readJSONItems(decoder *json.Decoder, from base) error {
	opener, err := decoder.Token()
	if err != nil || opener != json.Delim('[') {
		return err
	}
	var title linkText
	for decoder.More() {
		var item jsonItem
		err := decoder.Decode(&item)
		_, hasWrongType := errors.AsType[*json.UnmarshalTypeError](err)
		if err != nil && !hasWrongType {
			return err
		}
		if hasWrongType && item.link() == "" {
			f.found.Dropped[malformed]++
		}
		index := f.found.add(from, item.link(), Page)
		if index == noLink {
			continue
		}
		link := &f.found.Links[index]
		link.Modified = later(link.Modified, later(parseDate(item.Published), parseDate(item.Modified)))
		if f.wantsTextOf(link) {
			title.reset()
			title.add([]byte(item.Title))
			f.takeText(link, title.bytes)
		}
	}
	_, err = decoder.Token()
	return err
}

func (i *jsonItem) link() string {
	switch {
	case i.URL != "":
		return i.URL
	case strings.HasPrefix(i.ID, "http"):
		return i.ID
	}
	return i.ExternalURL
}

package indexer

import (
	"github.com/warcmill/warcmill/internal/content/fulltext"
	"github.com/warcmill/warcmill/jobs/internal/target"
	"github.com/warcmill/warcmill/page"
)

const (
	// maxAnchor is where one text is cut, and maxAnchors bounds those of one page, in bytes.
	maxAnchor  = 256
	maxAnchors = 8 << 10
	// maxRepeats keeps a menu on every page of a site from crowding out other texts.
	maxRepeats = 3
)

// EmitAnchors emits each text once for each other page that p links to with it.
func EmitAnchors(p *page.Page, emit func(string, Entry)) error {
	links, err := p.Anchors()
	if err != nil {
		return err
	}
	own := fulltext.Key(p.URL())
	targets := target.Of(links)
	type link struct{ key, text string }
	seen := map[link]bool{}
	for i := range links {
		if links[i].Text == "" {
			continue
		}
		url, err := targets.URL(&links[i])
		if err != nil {
			return err
		}
		l := link{fulltext.KeyOfLink(url), cut(links[i].Text, maxAnchor)}
		if l.key != "" && l.key != own && !seen[l] {
			seen[l] = true
			emit(l.key, Entry{Anchor: l.text})
		}
	}
	return nil
}

// anchorTexts keeps the first texts of the links to one page.
type anchorTexts struct {
	texts   []string
	size    int
	repeats map[string]int
}

func (a *anchorTexts) add(text string) {
	if a.size+len(text) > maxAnchors || a.repeats[text] == maxRepeats {
		return
	}
	if a.repeats == nil {
		a.repeats = map[string]int{}
	}
	a.repeats[text]++
	a.size += len(text)
	a.texts = append(a.texts, text)
}

package jobs

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/warcmill/warcmill/jobs/internal/match"
	"github.com/warcmill/warcmill/jobs/internal/pagekey"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// prevalence is the numbers of a row of grep --count.
type prevalence struct{ Matched, Pages int64 }

func (a prevalence) plus(b prevalence) prevalence {
	return prevalence{a.Matched + b.Matched, a.Pages + b.Pages}
}

// buildGrepCount counts the pages that have a match, beside all that were searched.
func buildGrepCount(spec mapreduce.Spec, g *grepper, by []string) (*mapreduce.Job, error) {
	keys, patternColumn, err := parseGrepKeys(spec, by)
	if err != nil {
		return nil, fmt.Errorf("--by: %w", err)
	}
	spec.Columns = slices.Concat(keys.columns(), patternColumn, []mapreduce.Column{
		{Name: "matched", Doc: "pages with a match"},
		{Name: "pages", Doc: "pages in all"},
	})
	if err := checkNames(spec.Columns); err != nil {
		return nil, fmt.Errorf("--by: %w, as in NAME=KEY", err)
	}
	spec.RankBy = "matched"
	spec.AnyStatus = keys.usesStatus()
	c := &matchCounter{grepper: g, keys: keys, byTag: keys.hasTag(), readers: perWorker(pagekey.Reader{})}
	if patternColumn != nil {
		return c.byPattern(spec), nil
	}
	pages := c.pages(&spec)
	return mapreduce.Aggregate(spec, pages, func(t *mapreduce.Task, p *page.Page, emit func(mapreduce.Cells, prevalence)) error {
		return c.read(t, p, func(values []string, found []int) { emit(values, prevalence{int64(min(len(found), 1)), 1}) })
	}, prevalence.plus), nil
}

// parseGrepKeys takes the key pattern beside those of pages.
func parseGrepKeys(spec mapreduce.Spec, by []string) (keys pageKeys, patternColumn []mapreduce.Column, err error) {
	var ofPages []string
	for _, item := range splitKeys(by) {
		switch name, text := cutName(item); {
		case text != "pattern":
			ofPages = append(ofPages, item)
		case patternColumn != nil:
			return nil, nil, fmt.Errorf("%s is given twice", text)
		default:
			patternColumn = []mapreduce.Column{{Name: cmp.Or(name, text), Doc: "the pattern that matched"}}
		}
	}
	keys, err = parseKeys(spec, ofPages...)
	return keys, patternColumn, err
}

type matchCounter struct {
	*grepper
	keys    pageKeys
	byTag   bool
	readers func(*mapreduce.Task) *pagekey.Reader
}

func (c *matchCounter) pages(spec *mapreduce.Spec) mapreduce.Source[*page.Page] {
	need := c.need
	for _, key := range c.keys {
		need |= key.Need
	}
	return c.source.pages(spec, need, c.keys.pages(c.need, c.columns...))
}

// read gives yield the values of a page's keys, and the numbers of the patterns that it has.
func (c *matchCounter) read(t *mapreduce.Task, p *page.Page, yield func(values []string, found []int)) error {
	if c.byTag && skipUnlessHTML(t, p) {
		return nil
	}
	if skipped, err := c.skips(t, p); skipped {
		return err
	}
	var found []int
	err := c.search(t, p, func(_ string, _ []byte, m match.Match) { found = append(found, m.Pattern) })
	if err != nil {
		return err
	}
	return c.readers(t).Read(c.keys, p, t.File(), func(values []string, _ int64) { yield(values, found) })
}

// allPages takes the place of a pattern's number in the count of all pages.
const allPages = -1

type keyAndPattern struct {
	Key     mapreduce.Cells
	Pattern int
}

type patternCount = mapreduce.Pair[int, int64]

type patternRow struct {
	Key     mapreduce.Cells
	Pattern string
	Counts  prevalence
}

// byPattern shuffles twice, so that a page costs nothing for the patterns that it lacks.
func (c *matchCounter) byPattern(spec mapreduce.Spec) *mapreduce.Job {
	pages := c.pages(&spec)
	counted := mapreduce.Combined(pages, func(t *mapreduce.Task, p *page.Page, emit func(keyAndPattern, int64)) error {
		return c.read(t, p, func(values []string, found []int) {
			emit(keyAndPattern{values, allPages}, 1)
			for _, pattern := range found {
				emit(keyAndPattern{values, pattern}, 1)
			}
		})
	}, mapreduce.Sum)
	byKey := func(_ *mapreduce.Task, pair mapreduce.Pair[keyAndPattern, int64], emit func(mapreduce.Cells, patternCount)) error {
		emit(pair.Key.Key, patternCount{Key: pair.Key.Pattern, Value: pair.Value})
		return nil
	}
	return mapreduce.Group(spec, counted, byKey, func(_ *mapreduce.Task, key mapreduce.Cells, counts iter.Seq[patternCount], emit func(patternRow)) error {
		pages := map[int]int64{}
		for count := range counts {
			pages[count.Key] = count.Value
		}
		for _, pattern := range slices.Sorted(maps.Keys(pages)) {
			if pattern != allPages {
				emit(patternRow{key, c.patterns[pattern], prevalence{pages[pattern], pages[allPages]}})
			}
		}
		return nil
	})
}

package commoncrawl

import (
	"cmp"
	"math/big"
	"math/bits"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store"
)

// Narrow applies Kind, Segments, MaxFiles and Sample to names from elsewhere, such
// as a listing. It keeps their order. total is their number before sampling.
func (s FileSpec) Narrow(names []string) (picked []string, total int, err error) {
	p, err := s.parse()
	if err == nil && s.Kind != "" {
		names, err = ofKind(names, p.kind)
	}
	if err != nil {
		return nil, 0, err
	}
	return p.narrow(names)
}

func (p parsedSpec) narrow(names []string) (picked []string, total int, err error) {
	if p.segments != nil {
		if names, err = inSegments(names, p.segments); err != nil {
			return nil, 0, err
		}
	}
	if p.maxFiles > 0 {
		names = names[:min(len(names), p.maxFiles)]
	}
	if p.share == nil || len(names) == 0 {
		return names, len(names), nil
	}
	return sample(names, roundUp(p.share, len(names)), p.seed), len(names), nil
}

var kindEnding = regexp.MustCompile(`(?i)\.(warc|wat|wet)(\.(gz|zst|bz2))?$`)

// ofKind goes by Common Crawl's layout, or else by how a name ends.
func ofKind(names []string, wanted Kind) (kept []string, err error) {
	for _, name := range names {
		kind := KindOf(filepath.ToSlash(name))
		if kind == "" {
			withoutQuery, _, _ := strings.Cut(name, "?")
			ending := kindEnding.FindStringSubmatch(withoutQuery)
			if ending == nil {
				return nil, account.Usagef("{kind}: the name %q does not show its kind", store.Redact(name))
			}
			kind = Kind(strings.ToLower(ending[1]))
		}
		if kind == wanted {
			kept = append(kept, name)
		}
	}
	if len(kept) == 0 {
		return nil, account.Usagef("{kind} %s: no input is of that kind", wanted)
	}
	return kept, nil
}

func roundUp(share *big.Rat, of int) int {
	whole, rest := new(big.Int).Mul(share.Num(), big.NewInt(int64(of))), new(big.Int)
	whole.QuoRem(whole, share.Denom(), rest)
	return int(whole.Int64()) + rest.Sign()
}

// segmentID tells apart segments of the same name in different crawls.
type segmentID struct{ crawl, name string }

func segmentOf(name string) segmentID {
	name = filepath.ToSlash(name)
	segment, _ := layout(name)
	before, _, _ := strings.Cut(name, "/segments/")
	return segmentID{before[strings.LastIndexByte(before, '/')+1:], segment}
}

func inSegments(names []string, terms []segmentTerm) ([]string, error) {
	var crawls []string
	segments, wanted := map[string][]string{}, map[segmentID]bool{}
	for _, name := range names {
		id := segmentOf(name)
		if id.name == "" {
			return nil, account.Usagef("{segments}: %q is in no segment of a crawl", store.Redact(name))
		}
		if _, seen := wanted[id]; !seen {
			if segments[id.crawl] == nil {
				crawls = append(crawls, id.crawl)
			}
			wanted[id] = false
			segments[id.crawl] = append(segments[id.crawl], id.name)
		}
	}
	for _, term := range terms {
		found := false
		for _, crawl := range crawls {
			for position, name := range segments[crawl] {
				if term.name == name || term.name == "" && term.first <= position && position <= term.last {
					wanted[segmentID{crawl, name}] = true
					found = true
				}
			}
			if count := len(segments[crawl]); term.last >= count {
				return nil, account.Usagef("{segments}: there is no position %d; %s has 0-%d", term.last, crawl, count-1)
			}
		}
		if !found && term.name != "" {
			return nil, account.Usagef("{segments}: there is no segment %s in %s", term.name, strings.Join(crawls, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !wanted[segmentOf(name)] }), nil
}

// sample takes n names, each with the same chance, so that totals scale by
// len(names)/n. Evenly spaced marks give every directory its share, and a hash
// picks within it. That is the same on every machine, for every data URL, and
// for a crawl's WARC, WAT and WET files.
func sample(names []string, n int, seed uint64) []string {
	type candidate struct {
		index int
		rank  uint64
	}
	salt := strconv.FormatUint(seed, 10) + "/"
	var groups [][]candidate
	groupOf := map[string]int{}
	for i, name := range names {
		name, _, _ = strings.Cut(filepath.ToSlash(name), "?")
		dir, file := path.Split(name)
		g, seen := groupOf[dir]
		if !seen {
			g = len(groups)
			groupOf[dir] = g
			groups = append(groups, nil)
		}
		stem, _, _ := strings.Cut(file, ".warc")
		groups[g] = append(groups[g], candidate{i, xxhash.Sum64String(salt + strconv.Itoa(g) + "/" + stem)})
	}
	total := uint64(len(names))
	shift, _ := bits.Mul64(xxhash.Sum64String(salt), total)
	var indexes []int
	passed := uint64(0)
	for _, group := range groups {
		passed += uint64(len(group))
		quota := int((passed*uint64(n)+shift)/total) - len(indexes)
		slices.SortStableFunc(group, func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) })
		for _, c := range group[:quota] {
			indexes = append(indexes, c.index)
		}
	}
	slices.Sort(indexes)
	picked := make([]string, n)
	for i, index := range indexes {
		picked[i] = names[index]
	}
	return picked
}

package faults

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
)

// input is a kind of file that commands read.
type input struct {
	// files makes the files that faults strike.
	files func(w *world) []file
	// arguments names those files to a command, through a list if need be.
	arguments func(w *world, names []string) []string
	// cutCode is the exit code for a cut file. Only with 3 is the rest used.
	cutCode int
	// hasLines says that damage is not named by its offset.
	hasLines bool
	// isSearched says that the command takes --latest.
	isSearched bool

	// isNamedInFull keeps a missing file from being looked for under the data URL.
	isNamedInFull bool

	single, localOnly, remoteOnly bool
}

var (
	archives       = &input{files: archiveFiles, arguments: plainly, cutCode: 3}
	downloads      = &input{files: archiveFiles, arguments: plainly, cutCode: 1, remoteOnly: true}
	indexedRecords = &input{files: archiveFiles, arguments: throughIndex, cutCode: 3, isSearched: true}
	listedRecords  = &input{files: archiveFiles, arguments: throughLocations, cutCode: 3, isNamedInFull: true}
	indexes        = &input{files: indexFiles, arguments: eachAfter("--index"), cutCode: 3, hasLines: true, isSearched: true}
	rowFiles       = &input{files: pageRowFiles, arguments: plainly, cutCode: 3}
	laterRows      = &input{files: laterRowFiles, arguments: plainly, cutCode: 3, single: true}
	laterIndex     = &input{files: laterIndexFiles, arguments: plainly, cutCode: 3, hasLines: true, single: true}
	graph          = &input{files: graphFiles, arguments: plainly, cutCode: 1, single: true}
	listing        = &input{files: listingFiles, arguments: asDataURL, cutCode: 1, single: true}
	runDirectory   = &input{files: planFiles, arguments: asRunDirectory, cutCode: 1, single: true, localOnly: true}
	fulltextIndex  = &input{files: fulltextFiles, arguments: asIndexDirectory, cutCode: 1, single: true}
	locationLists  = &input{files: locationFiles, arguments: eachAfter("--locations"), cutCode: 2}
	patternLists   = &input{files: patternFiles, arguments: asPatterns, cutCode: 2}
	seedLists      = &input{files: seedFiles, arguments: plainly, cutCode: 2, localOnly: true}
)

const (
	crawlID    = "CC-MAIN-2025-33"
	listingKey = "crawl-data/" + crawlID + "/warc.paths.gz"
	indexName  = "all.cdxj"

	earlierRows  = "earlier.jsonl"
	earlierIndex = "earlier.cdxj"
)

// file is a sequence of records or lines.
type file struct {
	name  string
	items [][]byte
}

func (f file) data() []byte { return bytes.Join(f.items, nil) }

// offset returns where an item starts.
func (f file) offset(item int) int { return len(bytes.Join(f.items[:item], nil)) }

func (f file) lastOffset() int { return f.offset(len(f.items) - 1) }

// cut returns the file up to the middle of its last item.
func (f file) cut() []byte {
	data := f.data()
	return data[:(f.lastOffset()+len(data))/2]
}

func archiveFiles(w *world) []file {
	files := make([]file, w.size.files)
	for number := range files {
		files[number].name = fmt.Sprintf("in/%03d.warc.gz", number)
		for _, p := range site(number, w.size.pages) {
			files[number].items = append(files[number].items, fixture.Archive(p))
		}
	}
	return files
}

// indexFiles writes the archives and their index, and splits that by archive.
func indexFiles(w *world) []file {
	names := w.writeAll(archiveFiles(w))
	w.writeIndex(names)
	index := []byte(w.Read(indexName))
	files := make([]file, len(names))
	for number, name := range names {
		files[number].name = fmt.Sprintf("in/%03d.cdxj", number)
		for line := range bytes.Lines(index) {
			if bytes.Contains(line, []byte(name)) {
				files[number].items = append(files[number].items, line)
			}
		}
	}
	return files
}

func pageRowFiles(w *world) []file {
	files := make([]file, w.size.files)
	for number := range files {
		files[number].name = listName(number)
		for _, p := range site(number, w.size.pages) {
			language := "eng"
			if slices.Contains(germanPages(w.size.files), path.Base(p.URL)) {
				language = "deu"
			}
			files[number].items = append(files[number].items, fmt.Appendf(nil, `{"url":%q,"language":%q,"text":%q}`+"\n", p.URL, language, p.Body))
		}
	}
	return files
}

func laterRowFiles(w *world) []file {
	w.Write(earlierRows, nil)
	return pageRowFiles(w)
}

func laterIndexFiles(w *world) []file {
	w.Write(earlierIndex, []byte(`test,gone)/ 20200101000000 {"url": "http://gone.test/", "status": "200"}`+"\n"))
	return indexFiles(w)
}

func graphFiles(w *world) []file {
	f := file{name: "in/graph.jsonl"}
	for i := range w.size.pages {
		f.items = append(f.items, fmt.Appendf(nil, `{"from":"site%d.test","to":"site%d.test","count":1}`+"\n", i, i+1))
	}
	return []file{f}
}

func listingFiles(w *world) []file {
	var keys []string
	for number := range w.size.pages {
		keys = append(keys, mirror.Key(crawlID, mirror.WARC, 0, number))
	}
	return []file{{name: "in/" + listingKey, items: [][]byte{mirror.Listing(keys)}}}
}

func planFiles(w *world) []file {
	names := w.writeAll(archiveFiles(w))
	w.Run(0, "plan", "anchors", names[0], "-o", "in/run")
	const name = "in/run/_run/plan.json"
	return []file{{name: name, items: [][]byte{[]byte(w.Read(name))}}}
}

func fulltextFiles(w *world) []file {
	w.Run(0, append([]string{"run", "fulltext", "-o", "in/index"}, w.writeAll(archiveFiles(w))...)...)
	const name = "in/index/part-00000.sqlite"
	return []file{{name: name, items: [][]byte{[]byte(w.Read(name))}}}
}

func locationFiles(w *world) []file {
	var files []file
	for number, archive := range archiveFiles(w) {
		w.Write(archive.name, archive.data())
		files = append(files, file{name: listName(number), items: locations(archive, w.server.URL+"/"+archive.name)})
	}
	return files
}

// locations returns a row for each record of an archive that is called name.
func locations(archive file, name string) [][]byte {
	var rows [][]byte
	for i, record := range archive.items {
		rows = append(rows, fmt.Appendf(nil, `{"file":%q,"offset":%d,"length":%d}`+"\n", name, archive.offset(i), len(record)))
	}
	return rows
}

func patternFiles(w *world) []file {
	w.writeIndex(w.writeAll(archiveFiles(w)))
	files := make([]file, w.size.files)
	for number := range files {
		files[number].name = listName(number)
		for _, p := range site(number, w.size.pages) {
			files[number].items = append(files[number].items, urlRow(p.URL))
		}
	}
	return files
}

// seedFiles lists pages of the mirror, which the index lacks.
func seedFiles(w *world) []file {
	w.writeIndex(w.writeAll(archiveFiles(w)))
	files := make([]file, w.size.files)
	for number := range files {
		files[number].name = listName(number)
		for _, p := range site(number, w.size.pages) {
			url := w.server.Put(path.Base(p.URL), []byte(p.Body))
			files[number].items = append(files[number].items, urlRow(url))
		}
	}
	return files
}

func listName(number int) string { return fmt.Sprintf("in/%03d.jsonl", number) }

// urlRow is JSON, because a plain URL that is cut is still a URL.
func urlRow(url string) []byte { return fmt.Appendf(nil, `{"url":%q}`+"\n", url) }

func plainly(_ *world, names []string) []string { return names }

func eachAfter(flag string) func(*world, []string) []string {
	return func(_ *world, names []string) []string {
		var args []string
		for _, name := range names {
			args = append(args, flag, name)
		}
		return args
	}
}

func asPatterns(w *world, names []string) []string {
	return append(eachAfter("--urls")(w, names), "--index", indexName)
}

func asDataURL(_ *world, names []string) []string {
	return []string{"--data-url", strings.TrimSuffix(names[0], "/"+listingKey)}
}

func asRunDirectory(_ *world, names []string) []string {
	return []string{strings.TrimSuffix(names[0], "/_run/plan.json")}
}

func asIndexDirectory(_ *world, names []string) []string {
	return []string{strings.TrimSuffix(names[0], "/part-00000.sqlite")}
}

func throughIndex(w *world, names []string) []string {
	w.writeIndex(names)
	return []string{"--index", indexName}
}

func throughLocations(w *world, names []string) []string {
	list := file{name: "locations.jsonl"}
	for number, name := range names {
		list.items = append(list.items, locations(w.files[number], name)...)
	}
	w.Write(list.name, list.data())
	return []string{"--locations", list.name}
}

// Package faults holds every command that reads input to the same behaviour
// under the same faults. This file is the table, and each fault has a file.
package faults

import (
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// fault is a column of the table.
type fault int

const (
	missingFile fault = iota
	manyMissingFiles
	deadServer
	cutFile
	strict
	standardInput
	fullDisk
	lang
	langWithoutLabels
	interruption
	skipUnreadable
)

// reasons say why faults do not apply.
type reasons map[fault]string

// command is a row of the table. Every fault applies to it, but for those that
// are exempt here or in exemptByInput.
type command struct {
	name string
	// line is what a user types, with && between steps. INPUT stands for the
	// arguments that name the input, and SERVER for the mirror's URL. Whatever is
	// not printed goes below out/.
	line   string
	reads  *input
	exempt reasons

	// The other fields are reasons for an intended difference, or else empty.
	stopsAtFirstFailure string
	exitsZeroOnDamage   string
	reportsDamageInRows string
	missingIsWrongUsage string
	waitsAfterSIGTERM   string
	resultVaries        string
}

const (
	oneArchive    = "one archive cannot be whole without one of its inputs"
	oneTable      = "one table cannot be whole without one of its inputs"
	oneAggregate  = "an aggregate that lacks a file can never be printed, and no work is kept"
	oneTask       = "a task has up to 1,000 records from any files, and fails as one"
	listsFirst    = "the whole selection is made before any record is read"
	faultsAreRows = "faults are its result"
	listIsUsage   = "a list stands for arguments, so a fault in it is wrong usage"
	captureTimes  = "it holds the time of each capture"
	pipeHasNoName = "it refuses a pipe, which has no name to give its output"
	lsHasNoLang   = "ls refuses --lang, since a single record has no language"
	checkIsSilent = "a sound capture gives no row, whether it is chosen or not"
	listHasNoLang = "fetch judges rows alone, and these have no language"

	// noGrace keeps a command from waiting for a stalled task after SIGTERM.
	noGrace = " --grace 0s"
	crawler = " -o out/crawl --contact me@example.com --allow-private --delay 0s"
	phases  = " && work out/run --phase map --connections 2" + noGrace +
		" && work out/run --phase reduce && work out/run --phase finish"
)

var commands = []command{
	{name: "ls", line: "ls INPUT", reads: archives, exempt: reasons{lang: lsHasNoLang}},
	{
		name: "ls to file", line: "ls INPUT -o out/rows.jsonl", reads: archives, exempt: reasons{lang: lsHasNoLang},
		waitsAfterSIGTERM: "it gives the stalled task 25 s, and has no --grace to shorten that",
	},

	{name: "row job", line: "run text INPUT", reads: archives},
	{name: "row job to file", line: "run text INPUT -o out/rows.jsonl" + noGrace, reads: archives},
	{name: "row job to directory", line: "run text INPUT -o out/run" + noGrace, reads: archives},
	{name: "shuffle job", line: "run anchors INPUT", reads: archives, stopsAtFirstFailure: oneAggregate},
	{name: "shuffle job to file", line: "run anchors INPUT -o out/rows.jsonl" + noGrace, reads: archives},
	{name: "shuffle job to directory", line: "run anchors INPUT -o out/run" + noGrace, reads: archives},
	{
		name: "plan and work", line: "plan anchors INPUT -o out/run" + phases, reads: archives,
		exempt:            reasons{standardInput: "plan refuses it, since workers cannot read it"},
		exitsZeroOnDamage: "schedulers retry a shard on any other code",
	},

	{name: "cat", line: "cat INPUT", reads: archives},
	{name: "cat to file", line: "cat INPUT -o out/all.warc", reads: archives},
	{name: "check", line: "check INPUT --format csv", reads: archives, exempt: reasons{lang: checkIsSilent}, reportsDamageInRows: faultsAreRows},
	{name: "check to file", line: "check INPUT -o out/faults.csv", reads: archives, exempt: reasons{lang: checkIsSilent}, reportsDamageInRows: faultsAreRows},
	{name: "filter", line: "filter INPUT --status 200", reads: archives, stopsAtFirstFailure: oneArchive},
	{name: "filter to file", line: "filter INPUT --status 200 -o out/all.warc.gz", reads: archives, stopsAtFirstFailure: oneArchive},
	{name: "filter to directory", line: "filter INPUT --status 200 -o out/each", reads: archives, exempt: reasons{standardInput: pipeHasNoName}},
	{name: "convert", line: "convert INPUT", reads: archives, stopsAtFirstFailure: oneArchive},
	{name: "convert to file", line: "convert INPUT -o out/all.warc.gz", reads: archives, stopsAtFirstFailure: oneArchive},
	{name: "convert to directory", line: "convert INPUT -o out/each", reads: archives, exempt: reasons{standardInput: pipeHasNoName}},
	{name: "index", line: "index INPUT", reads: archives},
	{name: "index to file", line: "index INPUT -o out/all.cdxj", reads: archives},
	{name: "index to zipnum", line: "index INPUT --zipnum out/index", reads: archives, exempt: reasons{standardInput: "the name in the rows changes the compressed sizes, so results cannot be compared"}},
	{name: "download", line: "download INPUT --data-url SERVER -o out/mirror", reads: downloads},

	{name: "fetch by index", line: "fetch * INPUT", reads: indexedRecords},
	{name: "fetch by index to file", line: "fetch * INPUT -o out/all.warc.gz", reads: indexedRecords},
	{name: "fetch by index to payloads", line: "fetch * INPUT --files out/payloads", reads: indexedRecords},
	{name: "fetch by locations", line: "fetch INPUT -o out/all.warc.gz", reads: listedRecords, exempt: reasons{lang: listHasNoLang}},
	{name: "ls by index", line: "ls --url * INPUT", reads: indexedRecords, stopsAtFirstFailure: oneTask},
	{name: "job by index", line: "run text --url * INPUT", reads: indexedRecords, stopsAtFirstFailure: oneTask},
	{name: "job by locations", line: "run anchors INPUT -o out/run" + noGrace, reads: listedRecords, stopsAtFirstFailure: oneTask},

	{name: "query", line: "query * INPUT", reads: indexes},
	{name: "query to file", line: "query * INPUT -o out/rows.jsonl", reads: indexes},
	{name: "rank", line: "rank INPUT", reads: graph},
	{name: "rank to file", line: "rank INPUT -o out/ranks.csv", reads: graph},
	{name: "search", line: "search INPUT site:test", reads: fulltextIndex},
	{name: "search to file", line: "search INPUT site:test -o out/hits.csv", reads: fulltextIndex},
	{name: "export", line: "export INPUT", reads: rowFiles, stopsAtFirstFailure: oneTable},
	{name: "export to file", line: "export INPUT -o out/rows.csv", reads: rowFiles, stopsAtFirstFailure: oneTable},
	{name: "export to parts", line: "export INPUT -o out/parts --part-size 1MB", reads: rowFiles, stopsAtFirstFailure: oneTable},
	{name: "export to partitions", line: "export INPUT -o out/parts --partition-by host", reads: rowFiles, stopsAtFirstFailure: oneTable},
	{name: "diff", line: "diff " + earlierRows + " INPUT", reads: laterRows},
	{name: "diff to file", line: "diff " + earlierRows + " INPUT -o out/rows.csv", reads: laterRows},
	{name: "diff of indexes", line: "diff " + earlierIndex + " INPUT -o out/rows.csv", reads: laterIndex},
	{name: "catalog", line: "catalog " + crawlID + " INPUT", reads: listing},
	{name: "status", line: "status INPUT --format jsonl", reads: runDirectory},
	{name: "report", line: "report INPUT -o out/report.html", reads: runDirectory, resultVaries: "it holds the time at which it was written"},

	{name: "locations of fetch", line: "fetch INPUT -o out/all.warc.gz", reads: locationLists, stopsAtFirstFailure: listsFirst, missingIsWrongUsage: listIsUsage},
	{name: "locations of a job", line: "run text INPUT", reads: locationLists, stopsAtFirstFailure: listsFirst, missingIsWrongUsage: listIsUsage},
	{name: "patterns of query", line: "query INPUT", reads: patternLists, stopsAtFirstFailure: listsFirst, missingIsWrongUsage: listIsUsage},
	{name: "seeds of crawl", line: "crawl INPUT" + crawler, reads: seedLists, missingIsWrongUsage: listIsUsage, resultVaries: captureTimes},
	{name: "seeds of fill", line: "fill INPUT --index " + indexName + crawler, reads: seedLists, missingIsWrongUsage: listIsUsage, resultVaries: captureTimes},
}

const (
	oneFile      = "it reads one file"
	noStrict     = "it has no --strict"
	noLang       = "it has no --lang"
	noRows       = "it reads no index rows"
	readsNoPages = "it reads no records, and these pages only declare their language"
	noOffsets    = "a pipe cannot be read at an offset; the lists have rows of their own"
	stopsAnyway  = "any fault stops it, so there is no count of failures"
	listIsStrict = "a bad line in a list is always an error"
	notOfLists   = "--lang is tested on the records that a list leads to"
	urlIsSeed    = "a URL is a seed, and not the name of a list"
	notOverHTTP  = "a run directory is not read over HTTP, so the mirror cannot fail or stall it"
)

var exemptByInput = map[*input]reasons{
	archives:       {langWithoutLabels: noRows},
	indexedRecords: {standardInput: noOffsets},
	listedRecords:  {standardInput: noOffsets},
	indexes:        {standardInput: noOffsets, lang: readsNoPages},
	downloads: {
		standardInput: "it copies only from a server",
		strict:        noStrict, lang: noLang, langWithoutLabels: noLang,
	},
	rowFiles:   {langWithoutLabels: noRows},
	laterRows:  {manyMissingFiles: oneFile, deadServer: oneFile, lang: noLang, langWithoutLabels: noLang},
	laterIndex: {manyMissingFiles: oneFile, deadServer: oneFile, standardInput: noOffsets, lang: noLang, langWithoutLabels: noLang},
	graph:      {manyMissingFiles: oneFile, deadServer: oneFile, strict: noStrict, lang: noLang, langWithoutLabels: noLang},
	listing: {
		manyMissingFiles: oneFile, deadServer: oneFile, standardInput: "it takes a crawl, and no file",
		strict: noStrict, lang: noLang, langWithoutLabels: noLang,
	},
	runDirectory: {
		manyMissingFiles: notOverHTTP, deadServer: notOverHTTP, interruption: notOverHTTP,
		standardInput: "it takes a directory", strict: noStrict, lang: noLang, langWithoutLabels: noLang,
	},
	fulltextIndex: {
		manyMissingFiles: stopsAnyway, deadServer: stopsAnyway, standardInput: "it takes a directory",
		strict: noStrict, langWithoutLabels: noRows,
	},
	locationLists: {manyMissingFiles: stopsAnyway, strict: listIsStrict, lang: notOfLists, langWithoutLabels: notOfLists},
	patternLists:  {manyMissingFiles: stopsAnyway, strict: listIsStrict, lang: notOfLists, langWithoutLabels: notOfLists},
	seedLists:     {manyMissingFiles: urlIsSeed, deadServer: urlIsSeed, strict: noStrict, lang: noLang, langWithoutLabels: noLang},
}

var readNoInput = []string{"completion", "help", "jobs", "version"}

// neverEnd have no exit code for a fault. Their own packages test what they answer.
var neverEnd = []string{"serve"}

// has reports whether a fault applies to the command.
func (c command) has(f fault) bool {
	if f == skipUnreadable {
		// Everything else is one file, a list that stands for arguments, or an index,
		// and download keeps the files that it could get.
		return c.reads == archives || c.reads == indexedRecords || c.reads == listedRecords
	}
	return c.exempt[f] == "" && exemptByInput[c.reads][f] == ""
}

// forEachCommand runs test on the cells of one column.
func forEachCommand(t *testing.T, f fault, test func(t *testing.T, c command)) {
	t.Parallel()
	for _, c := range commands {
		if !c.has(f) {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

package jobs

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/warcmill/warcmill/jobs/internal/child"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// ExecOptions are the options of [Exec].
type ExecOptions struct {
	Script      mapreduce.File `doc:"the program to run"`
	Interpreter string         `doc:"the command that runs the script (default: its #! line, else python3)"`
	Args        []string       `flag:"arg" doc:"an argument for the script; repeat for more"`
	Send        []string       `doc:"what to send of each page: text (the default), main, markdown (of the main text), title, html, body, links, headers, languages, row (the columns of rows, which is their default too), or only url"`
	Columns     []string       `doc:"the columns of rows, or the keys of --sum, as NAME or NAME:TYPE between commas; types are text, int, float, bool and json"`
	Sum         bool           `doc:"add up the counts that the script returns for each key"`
	Timeout     time.Duration  `option:"tuning" doc:"how long the script may take for each answer, or 0 for no limit"`
	ShowStderr  bool           `option:"tuning" doc:"pass on what the script writes to standard error"`

	WithID       bool          `flag:"with-id" doc:"add a last column, id, by which rows join those of other jobs"`
	RankBy       string        `doc:"the int or float column that --top goes by (default: the first one, or the count of --sum)"`
	Batch        int           `option:"tuning" doc:"send a script up to this many pages before it must answer (default 1)"`
	Scripts      int           `option:"tuning" doc:"how many copies of the script run, whatever the input (default: one for each file or piece being read, up to --workers)"`
	StartTimeout time.Duration `option:"tuning" doc:"how long the script may take until it first reads its input (default: 10m, and at least --timeout)"`

	Documents bool `doc:"also read PDF, Office and EPUB files; needs WARC"`
}

// Exec gives each page to a program in any language.
func Exec(defaults ExecOptions) *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "exec",
		Doc: `Give pages to your own script, and collect its rows or counts.

Each copy of the script keeps running, and is sent pages as lines of JSON. It
answers each with one line, which repeats the page's seq:

  for line in sys.stdin:
      page = json.loads(line)
      rows = [{"words": len(page["text"].split())}]
      print(json.dumps({"seq": page["seq"], "rows": rows}), flush=True)

Without --columns, each row is kept whole as JSON. An answer may also have
"counts": {NAME: NUMBER} for the run's counters, which with --sum are the result
itself; "skip": REASON in place of rows; or "error": MESSAGE for a damaged page.

With --batch, a page has "more": true if another follows at once. After a page
without it, the script must answer all that it has. Each script finds its number
from 0 in WARCMILL_WORKER, and how many there are in WARCMILL_WORKERS.

A script that crashes, hangs or answers wrongly fails the task of that page.
Input is WARC, or WAT or WET if it has what --send names. It may also be rows,
whose other columns come as the object "row".`,
		Example: `warcmill run exec crawl/ --script length.py --columns words:int -o lengths.parquet
warcmill run exec crawl/ --script servers.py --send headers --sum --top 20
warcmill run exec crawl/ --script model.py --send main --batch 64 --scripts 2 --with-id -o scores/`,
		Version:      2,
		KeepFinished: true,
		Columns:      []mapreduce.Column{{Name: "url", Doc: "the page"}, {Name: "row", Doc: "what the script returned, unless --columns or --sum is given", Type: mapreduce.JSON}},
	}
	return withRequiredOptions(spec, defaults, buildExec)
}

func buildExec(spec mapreduce.Spec, o ExecOptions) (*mapreduce.Job, error) {
	if len(o.Script.Data) == 0 {
		return nil, errors.New("give a program that is not empty with --script FILE")
	}
	if o.Sum && o.WithID {
		return nil, errors.New("--with-id is for rows of pages, and --sum makes none")
	}
	columns, err := child.ParseColumns(listed(o.Columns))
	if err != nil {
		return nil, fmt.Errorf("--columns: %w", err)
	}
	if o.Sum && len(columns) == 0 {
		columns = []mapreduce.Column{{Name: "key"}}
	}
	spec.RankBy, err = rankColumn(o, columns)
	if err != nil {
		return nil, err
	}
	program := &child.Program{
		Script: o.Script, Interpreter: o.Interpreter, Args: o.Args, Columns: columns, Sum: o.Sum,
		Send: listed(o.Send, child.DefaultSend(spec.InputColumns)...), Input: spec.InputColumns,
		Batch: o.Batch, Scripts: o.Scripts, Timeout: o.Timeout, StartTimeout: o.StartTimeout, ShowStderr: o.ShowStderr,
	}
	need, err := program.Prepare()
	if err != nil {
		return nil, err
	}
	if o.Documents && !sendsText(program) {
		return nil, errors.New("--documents is for --send text, main, markdown or title")
	}
	source := newTextSource(o.Documents)
	pages, ask := source.pages(&spec, need, program.Pages(need)), asking(program, need, source)
	if o.Sum {
		spec.Columns = slices.Concat(columns, []mapreduce.Column{{Name: "count"}})
		return mapreduce.Aggregate(spec, pages, ask, mapreduce.Sum), checkNames(spec.Columns)
	}
	if len(columns) > 0 {
		spec.Columns = slices.Concat(spec.Columns[:1], columns)
	}
	if o.WithID {
		spec.Columns = slices.Concat(spec.Columns, locationColumns(), []mapreduce.Column{{Name: "id", Doc: "the id of the captured record"}})
		return mapreduce.Extract(spec, pages, func(t *mapreduce.Task, p *page.Page, emit func(cellsWithID)) error {
			url, id := p.URL(), p.ID()
			return ask(t, p, func(cells mapreduce.Cells, _ int64) { emit(cellsWithID{url, cells, t.Location(), id}) })
		}), checkNames(spec.Columns)
	}
	return mapreduce.Extract(spec, pages, func(t *mapreduce.Task, p *page.Page, emit func(pageCells)) error {
		url := p.URL()
		return ask(t, p, func(cells mapreduce.Cells, _ int64) { emit(pageCells{url, cells}) })
	}), checkNames(spec.Columns, locationColumns()...)
}

// cellsWithID spells out the location, so that the further column comes last.
type cellsWithID struct {
	URL    string
	Fields mapreduce.Cells
	mapreduce.Location
	ID string
}

// asking returns the function that gives a page to the scripts. It calls emit when the
// page can no longer be read.
func asking(program *child.Program, need page.Need, source textSource) func(*mapreduce.Task, *page.Page, func(mapreduce.Cells, int64)) error {
	// Pages that are neither HTML nor plain text have only headers and a body.
	textOnly := need != 0 && need&(page.Headers|page.Body) == 0
	anyText := sendsText(program)
	poolOf := mapreduce.Shared(program.NewPool, (*child.Pool).Close)
	return func(t *mapreduce.Task, p *page.Page, emit func(mapreduce.Cells, int64)) error {
		pool, err := poolOf(t)
		skipped := false
		switch {
		case err != nil:
		case textOnly:
			skipped, err = source.skips(t, p)
		case anyText:
			err = source.offer(t, p)
		}
		if skipped || err != nil {
			return err
		}
		return pool.Ask(t, p, emit)
	}
}

func sendsText(program *child.Program) bool {
	return slices.ContainsFunc(program.Send, func(part string) bool { return isProse(part) || part == "markdown" || part == "title" })
}

// rankColumn returns the column that --top goes by, if there is one.
func rankColumn(o ExecOptions, columns []mapreduce.Column) (string, error) {
	if o.Sum && (o.RankBy == "" || o.RankBy == "count") {
		return "count", nil
	}
	for _, c := range columns {
		isNumber := c.Type == mapreduce.Int || c.Type == mapreduce.Float
		if isNumber && (o.RankBy == "" || o.RankBy == c.Name) {
			return c.Name, nil
		}
	}
	if o.RankBy != "" {
		return "", fmt.Errorf("--rank-by: --columns has no %s:int or %[1]s:float", o.RankBy)
	}
	return "", nil
}

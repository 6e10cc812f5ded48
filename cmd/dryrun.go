package cmd

import (
	"context"
	"fmt"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/records"
)

// dryRun prints the files or the records, and says how much there is to read.
func (a *app) dryRun(ctx context.Context, env *input.Env, set input.Set) error {
	if set.Selection != nil {
		return a.dryRunRecords(set.Selection)
	}
	var list []byte
	for _, f := range set.Files {
		if f.Share.Index == 0 {
			list = appendLine(list, f.Label())
		}
	}
	if _, err := a.stdout.Write(list); err != nil {
		return err
	}
	size := sizeOf(ctx, env, set.Files)
	a.console.Line(account.Count(size.files, "file") + ", " + size.text)
	return ctx.Err()
}

// inputSize is in part an estimate, as its text says.
type inputSize struct {
	files, bytes int64
	text         string
}

func sizeOf(ctx context.Context, env *input.Env, files []input.File) (size inputSize) {
	var unknown []string
	for _, f := range files {
		if f.Share.Index > 0 {
			continue
		}
		size.files++
		if f.Size >= 0 {
			size.bytes += f.Size
		} else if !f.Stream {
			unknown = append(unknown, f.Name)
		}
	}
	estimate := env.Crawls.Estimate(ctx, unknown)
	size.bytes += estimate.Bytes
	size.text = account.Bytes(size.bytes)
	switch {
	case int64(estimate.Unknown) == size.files:
		size.text = "of unknown size"
	case estimate.Unknown > 0:
		size.text = fmt.Sprintf("about %s, without %s of unknown size", size.text, account.Count(int64(estimate.Unknown), "file"))
	case estimate.Measured < len(unknown):
		size.text = "about " + size.text
	}
	return size
}

// dryRunRecords prints rows that --locations reads.
func (a *app) dryRunRecords(selection *records.Selection) error {
	if err := selection.WriteList(a.stdout); err != nil {
		return err
	}
	var files, unknown int64
	for locations := range selection.ByFile() {
		files++
		for _, l := range locations {
			if l.Length == 0 {
				unknown++
			}
		}
	}
	size := account.Bytes(records.Bytes(selection.Locations))
	if unknown > 0 {
		size += " without " + account.Count(unknown, "record") + " of unknown size"
	}
	a.console.Line(fmt.Sprintf("%s in %s, %s, %s", account.Count(int64(len(selection.Locations)), "record"),
		account.Count(files, "file"), size, account.Count(selection.Requests(), "request")))
	return nil
}

package engine

import (
	"cmp"
	"errors"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/capture"
	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/internal/table/codec"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// These methods take one item through one job's filter and function.

func (t *Task) record(rec *warc.Record) error {
	t.commit.Counters.Records++
	marks := &t.reader.marks
	marks.Note(rec)
	if marks.Lacking && capture.IsWET(rec) && t.run.Inputs.Filter.Mentions("truncated") {
		return &page.UnservedError{Kind: page.WET, Need: page.Truncation}
	}
	if passes, err := t.passesFilter(filter.OfRecord(rec)); !passes {
		return err
	}
	return t.handler.Record(rec)
}

func (t *Task) page(p *page.Page) error {
	if len(t.all) > 1 {
		lend.HandOn(p, lend.Turn{WantsLabel: t.run.need()&page.Language != 0, IsLast: t == t.tasks[len(t.tasks)-1]})
	}
	if reason := t.defaultSkip(p); reason != "" {
		t.Skip(reason)
		return nil
	}
	passes, err := t.passesFilter(t.captureOf(p))
	if passes {
		err = t.handler.Page(p)
	}
	if err := cmp.Or(t.checkExtractors(p), err); err != nil || !passes {
		return err
	}
	// The body is decoded by now, so asking costs little.
	t.truncated = t.run.pipeline.Need&contentParts != 0 && t.skipped == "" && p.Truncated()
	return nil
}

// contentParts are the parts of a page that are incomplete if it is truncated.
const contentParts = page.Links | page.Text | page.HTML | page.Body

// captureOf returns p as the filter sees it.
func (t *Task) captureOf(p *page.Page) filter.Capture {
	if t.run.pipeline.Languages == nil {
		return filter.OfPage(p)
	}
	return relabelledPage{p, t}
}

// relabelledPage has the languages that the job finds in it.
type relabelledPage struct {
	*page.Page
	task *Task
}

func (p relabelledPage) Languages() ([]string, error) {
	return p.task.run.pipeline.Languages(p.task, p.Page)
}

func (t *Task) defaultSkip(p *page.Page) (reason string) {
	switch {
	case p.IsCrawlerRecord():
		return "crawler-record"
	case p.Type() == warc.TypeRevisit:
		return SkippedRevisit
	case p.Kind() == page.WET, p.Type() == warc.TypeResource, t.run.Inputs.Filter.SetsStatus():
		return ""
	case p.Status() == 0:
		return "not-http"
	case p.Status()/100 != 2 && !t.run.pipeline.AnyStatus:
		return filter.ReasonStatus
	}
	return ""
}

func (t *Task) passesFilter(c filter.Capture) (bool, error) {
	if _, isJoined := t.reader.item.(joinedPage); isJoined {
		c = filter.AsRevisit(c)
	}
	reason, err := t.run.Inputs.Filter.In(t.File()).Reject(c)
	t.Skip(reason)
	return reason == "" && err == nil, err
}

// finishItem decides what becomes of the item, given what the job made of it and how
// reading it to its end went.
func (t *Task) finishItem(length int64, err error) error {
	r, jobErr := t.reader, t.itemErr
	_, fatal := errors.AsType[*FatalError](jobErr)
	_, unserved := errors.AsType[*page.UnservedError](jobErr)
	damage, damaged := errors.AsType[*warc.DamageError](err)
	switch {
	case fatal, unserved:
		return jobErr
	case damaged:
		return t.damage(damage.Offset, damage.Err)
	case err != nil:
		return err
	case jobErr != nil && t.ctx.Err() != nil:
		return t.ctx.Err()
	case jobErr != nil:
		if damage, ok := errors.AsType[*warc.DamageError](jobErr); ok {
			jobErr = damage.Err
		}
		return t.damage(r.offset, jobErr)
	}
	if t.handler.Page != nil && t.skipped == "" {
		t.commit.Counters.Pages++
	}
	if !t.run.pipeline.Locate {
		return t.accept(nil)
	}
	file, offset, length := t.locate(length)
	r.location = codec.AppendString(r.location[:0], file)
	r.location = codec.AppendInt(r.location, offset)
	r.location = codec.AppendInt(r.location, length)
	return t.accept(r.location)
}

func (t *Task) damage(offset int64, cause error) error {
	t.reject()
	d := account.NewDamage(t.reader.input.Name, offset, cause)
	if t.reader.guessing {
		t.commit.Damage = append(t.commit.Damage, d)
		return nil
	}
	return t.run.env.PassOver(&t.commit.Log, d)
}

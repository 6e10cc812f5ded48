package engine

import (
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/page"
)

// extractorVersion rises when main text, Markdown, dates, authors or the text of documents are
// found differently.
// The author of a job cannot know that, so the job's own version does not cover it.
const extractorVersion = 1

// checkExtractors stops a job that has asked a page for an estimate, if its run was
// planned with other extractors. A job that asks for none can go on.
func (t *Task) checkExtractors(p *page.Page) error {
	planned := t.run.dir.Plan.ExtractorVersion
	if planned == extractorVersion || !lend.WasEstimated(p) {
		return nil
	}
	err := account.Usagef("%s was begun with version %d of the extractors of main text and metadata, and this warcmill has version %d; "+
		"finish it with the warcmill that began it, or start again with {overwrite}", t.run.dir.Output(), planned, extractorVersion)
	return &FatalError{account.Halt(err)}
}

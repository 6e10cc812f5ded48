package cmd

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/store"
)

// documentEnding matches names that look like a file's, and that -o has always taken for a directory's.
var documentEnding = regexp.MustCompile(`(?i)\.(md|markdown|log|pdf|docx?|rtf|dat)$`)

// adviseOnFlags names those that will not do what they seem to.
func adviseOnFlags(env *input.Env, runs engine.Group, members []engine.Member) {
	for i, run := range runs {
		config := members[i].Config
		if config.Limit > 0 && run.Shuffles() && len(run.Inputs.Files) > 1 {
			env.Advise(fmt.Errorf("%s reads all its input before the first row, whatever the --limit; --max-files reads less", run.JobName()))
		}
		if documentEnding.MatchString(config.Output.Name) {
			env.Advise(fmt.Errorf("%s is a directory of parts; for one file, end the name in .jsonl, .csv, .tsv, .parquet, .arrow or .txt", store.Redact(config.Output.Name)))
		}
	}
	hasPartitions := slices.ContainsFunc(members, func(m engine.Member) bool { return m.Config.Partitions > 0 })
	if hasPartitions && !slices.ContainsFunc(runs, (*engine.Run).Shuffles) {
		env.Advise(errors.New("--partitions has no effect, since the job does not group its rows; \"export --part-size\" divides a result"))
	}
}

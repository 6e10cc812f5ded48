package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/search"
	"github.com/warcmill/warcmill/internal/input"
)

func (a *app) searchCommand() *cobra.Command {
	var f commonFlags
	var options search.Options
	c := &cobra.Command{
		Use:   "search DIR QUERY...",
		Short: "Find pages in the index that fulltext has made",
		Long: `Find pages in the index that fulltext has made.

DIR is on disk, in S3 or on a web server. A page must have every word of QUERY,
which may also have "a phrase", this OR that, -word and site:example.com. Case,
accents and width make no difference. An empty QUERY matches every page.

The rows have the columns url, title, date, score, snippet, file, offset and
length, and come from the best hit down. They are a list for --locations.`,
		Example: examples(`warcmill run fulltext crawl/ -o index/
warcmill search index/ '"rye flour" OR spelt -recipe site:example.com'
warcmill search index/ sourdough --lang de --since 2024 --ranks ranks.csv
warcmill search index/ sourdough --limit 0 | warcmill fetch --locations - -o hits.warc.gz`),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("name an index, and then a query")
			}
			return nil
		},
		RunE: a.action(&f, func(ctx context.Context, env *input.Env, args []string) error {
			started := time.Now()
			options.Query = strings.Join(args[1:], " ")
			options.Bold = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
			total, err := search.Run(ctx, env, args[0], f.request, options, f.target)
			if err == nil {
				env.Inform(describeHits(total, int64(options.Limit), started))
			}
			if hint := hintOnQuery(args[1:]); err == nil && total == 0 && hint != "" {
				env.Inform(hint)
			}
			return err
		}),
	}
	addFlags(c,
		group("Hits", func(flags *pflag.FlagSet) {
			flags.IntVar(&options.Limit, "limit", 10, "only the best `N` hits, or 0 for all")
			flags.StringVar(&options.Ranks, "ranks", "", "prefer the hosts or URLs that rank high in this `FILE`, a result of rank")
		}),
		further("Filters", f.filters),
		group("Output", f.output("write the rows to this `FILE` (default: standard output)"),
			f.formatAmong("jsonl (default, but a list on a terminal), table, csv, tsv, parquet or arrow"), f.overwrite(overwriteHelp), f.quietly(quietHelp)))
	// An index has neither. They are refused with that reason, and not as unknown.
	c.Flags().Lookup("status").Hidden = true
	c.Flags().Lookup("mime").Hidden = true
	c.Flags().Lookup("where").Usage = "only captures for which `EXPR` holds, such as 'title contains \"bread\"'"
	return c
}

func describeHits(total, limit int64, started time.Time) string {
	if limit > 0 && total > limit {
		return fmt.Sprintf("the best %d of %s%s; --limit 0 gives all", limit, account.Count(total, "hit"), since(started))
	}
	return account.Count(total, "hit") + since(started)
}

// hintOnQuery names what was perhaps meant otherwise in a query without hits.
func hintOnQuery(args []string) string {
	for word := range strings.FieldsSeq(strings.Join(args, " ")) {
		switch {
		case word == "AND", word == "NOT":
			return word + " was taken for a word: a page must have all words anyway, and -word leaves one out"
		case strings.HasSuffix(word, "*"):
			return "* is no wildcard: only whole words match"
		case slices.Contains([]string{"-limit", "-lang", "-domain", "-since", "-until", "-ranks", "-format", "-fields", "-where"}, word):
			return word + " was taken for a word to leave out; the flag is -" + word
		}
	}
	return ""
}

// withQueryLast puts the arguments of search after "--", so that -orange is a word to
// leave out, and not an -o that names a file.
func withQueryLast(root *cobra.Command, args []string) []string {
	if len(args) == 0 || args[0] != "search" {
		return args
	}
	c, _, _ := root.Find(args[:1]) // The command exists.
	var flags, words []string
	for rest := args[1:]; len(rest) > 0; {
		if rest[0] == "--" {
			words = append(words, rest[1:]...)
			break
		}
		count := flagArguments(c.Flags(), rest[0])
		if count > len(rest) {
			return slices.Concat(args[:1], flags, rest) // Cobra says that the value is missing.
		}
		if count == 0 {
			words = append(words, rest[0])
		}
		flags = append(flags, rest[:count]...)
		rest = rest[max(count, 1):]
	}
	return slices.Concat(args[:1], flags, []string{"--"}, words)
}

// flagArguments returns how many arguments a flag takes up, or 0 if arg is none.
func flagArguments(flags *pflag.FlagSet, arg string) int {
	name, _, hasValue := strings.Cut(arg, "=")
	var flag *pflag.Flag
	switch {
	case strings.HasPrefix(name, "--") && !strings.Contains(name, " "):
		if flag = flags.Lookup(name[2:]); flag == nil {
			return 1
		}
	case len(name) == 2 && name[0] == '-':
		flag = flags.ShorthandLookup(name[1:])
	}
	switch {
	case flag == nil:
		return 0
	case hasValue, flag.NoOptDefVal != "":
		return 1
	}
	return 2
}

package cmd

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/userlist"
)

// filterFlags choose captures.
type filterFlags struct{ given filter.Spec }

func (f *filterFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.given.Domains, "domain", nil, "only this `LIST` of domains and their subdomains, or a file of them")
	flags.StringArrayVar(&f.given.Statuses, "status", nil, "only this `LIST` of statuses: 200, 4xx, 300-399 or any")
	flags.StringArrayVar(&f.given.MediaTypes, "mime", nil, "only this `LIST` of media types: text/html, image/* or pdf")
	flags.StringArrayVar(&f.given.Languages, "lang", nil, "only this `LIST` of languages: de or deu")
	flags.StringVar(&f.given.Since, "since", "", "only captures from this `DATE` on: 2024, 2024-03, 20240301 or RFC 3339")
	flags.StringVar(&f.given.Until, "until", "", "only captures up to the end of this `DATE`")
	flags.StringVar(&f.given.Where, "where", "", "only captures for which `EXPR` holds, such as 'tld == \"de\" && status == 200'")
}

// spec returns the filters, with files of domains read.
func (f *filterFlags) spec(ctx context.Context, s store.Store) (filter.Spec, error) {
	spec := f.given
	spec.Domains = nil
	for _, value := range f.given.Domains {
		if !namesFile(ctx, s, value) {
			spec.Domains = append(spec.Domains, value)
			continue
		}
		data, err := store.ReadAll(ctx, s, value)
		var domains []string
		if err == nil {
			domains, err = userlist.Domains(store.Redact(value), bytes.NewReader(data))
		}
		if err != nil {
			return spec, usage(fmt.Errorf("--domain: %w", err))
		}
		spec.Domains = append(spec.Domains, domains...)
	}
	return spec, nil
}

// namesFile goes by the spelling too, so that a mistyped file name is an error
// and not a domain that matches nothing.
func namesFile(ctx context.Context, s store.Store, value string) bool {
	if store.IsS3(value) || slices.Contains([]string{".txt", ".csv", ".tsv", ".gz", ".jsonl", ".xlsx"}, strings.ToLower(path.Ext(value))) {
		return true
	}
	if !store.IsLocal(value) {
		return false
	}
	info, err := s.Stat(ctx, value)
	return err == nil && !info.IsDir
}

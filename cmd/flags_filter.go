package cmd

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/engine"
	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/store"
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
	singleValues(flags, "since", "until", "where")
}

// spec returns the filters, with files of domains read.
func (f *filterFlags) spec(ctx context.Context, s store.Store) (spec filter.Spec, err error) {
	spec = f.given
	if spec.Domains, err = engine.ReadDomains(ctx, s, spec.Domains); err != nil {
		return spec, usage(fmt.Errorf("--domain: %w", err))
	}
	return spec, nil
}

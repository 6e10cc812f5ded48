package input

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/internal/store"
)

// ReadDomains returns the domains that the values of an option stand for, sorted
// and in normal form. A value is domains between commas, or a file of them.
func (e *Env) ReadDomains(ctx context.Context, values []string) (domains []string, err error) {
	for _, value := range values {
		if namesList(ctx, e.Store, value) {
			data, err := store.ReadAll(ctx, e.Store, value)
			if err != nil {
				return nil, err
			}
			listed, err := userlist.Domains(store.Redact(value), bytes.NewReader(data))
			if err != nil {
				return nil, err
			}
			domains = append(domains, listed...)
			continue
		}
		given, err := ParseDomains(value)
		if err != nil {
			return nil, err
		}
		domains = append(domains, given...)
	}
	slices.Sort(domains)
	return slices.Compact(domains), nil
}

// ParseDomains returns the domains between the commas of text, sorted and in normal form.
func ParseDomains(text string) (domains []string, err error) {
	for given := range strings.SplitSeq(strings.Trim(text, ", "), ",") {
		domain, err := userlist.Domain(strings.TrimSpace(given))
		if err != nil {
			return nil, err
		}
		domains = append(domains, domain)
	}
	slices.Sort(domains)
	return slices.Compact(domains), nil
}

// namesList goes by the spelling too, so that a mistyped file name is an error
// and not a domain that matches nothing.
func namesList(ctx context.Context, s store.Store, value string) bool {
	if store.IsS3(value) || slices.Contains([]string{".txt", ".csv", ".tsv", ".gz", ".jsonl", ".xlsx"}, strings.ToLower(path.Ext(value))) {
		return true
	}
	if !store.IsLocal(value) {
		return false
	}
	info, err := s.Stat(ctx, value)
	return err == nil && !info.IsDir
}

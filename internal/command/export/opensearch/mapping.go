package opensearch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/table"
)

// field is the mapping of one field.
type field struct {
	// Type is empty for an object.
	Type        string           `json:"type,omitempty"`
	Enabled     *bool            `json:"enabled,omitempty"`
	IgnoreAbove int              `json:"ignore_above,omitempty"`
	Fields      map[string]field `json:"fields,omitempty"`
}

func fieldFor(t table.Type) field {
	switch t {
	case table.Int:
		return field{Type: "long"}
	case table.Float:
		return field{Type: "double"}
	case table.Bool:
		return field{Type: "boolean"}
	case table.Time:
		return field{Type: "date"}
	case table.Binary:
		return field{Type: "binary"}
	case table.JSON:
		// Crawled JSON would add fields without end, in types that contradict each other.
		return field{Type: "object", Enabled: new(false)}
	}
	return field{Type: "text", Fields: map[string]field{"keyword": {Type: "keyword", IgnoreAbove: 2048}}}
}

var (
	textTypes     = []string{"text", "keyword", "wildcard", "match_only_text", "constant_keyword", "search_as_you_type"}
	wholeTypes    = []string{"long", "integer", "short", "byte", "unsigned_long"}
	fractionTypes = []string{"double", "float", "half_float", "scaled_float", "rank_feature"}
	metadata      = []string{
		"_id", "_index", "_source", "_routing", "_version", "_seq_no", "_primary_term", "_field_names", "_ignored",
		"_nested_path", "_doc_count", "_data_stream_timestamp",
	}
)

// fits reports whether the server should be left to judge each value.
func fits(from table.Type, to field, declared bool) bool {
	if slices.Contains(textTypes, to.Type) || to.Enabled != nil && !*to.Enabled {
		return true
	}
	isNumber := slices.Contains(wholeTypes, to.Type) || slices.Contains(fractionTypes, to.Type)
	switch from {
	case table.Int:
		return isNumber || to.Type == "date"
	case table.Float:
		return slices.Contains(fractionTypes, to.Type)
	case table.Time:
		return to.Type == "date" || to.Type == "date_nanos"
	case table.Bool, table.Binary:
		return to.Type == fieldFor(from).Type
	case table.JSON:
		return true
	}
	// Text is also the guess for a column with only nulls, or with one stray value.
	isOfOtherKind := isNumber || slices.Contains([]string{"boolean", "object", "nested", ""}, to.Type)
	return !declared || !isOfOtherKind
}

func checkFieldName(name string) error {
	var fault string
	switch {
	case strings.Contains(name, "."):
		fault = "would take the dot in %q for a step into an object"
	case strings.TrimSpace(name) == "", !utf8.ValidString(name), slices.Contains(metadata, name):
		fault = "cannot have a field called %q"
	default:
		return nil
	}
	return account.Usagef("OpenSearch %s; rename the column, or leave it out with {fields}", fmt.Sprintf(fault, name))
}

// unmapped returns the fields that the index lacks for the rows, or why it does not fit them.
func (x *Index) unmapped(m mappings) (map[string]field, error) {
	missing := map[string]field{}
	var faults []error
	for _, c := range x.plan.Columns {
		to, isMapped := m.Properties[c.Name]
		switch {
		case !isMapped && strings.HasPrefix(m.dynamic(), "strict") && !m.hasTemplates():
			faults = append(faults, fmt.Errorf("its strict mapping has no field %q", c.Name))
		case !isMapped:
			missing[c.Name] = fieldFor(c.Type)
		case !fits(c.Type, to, x.plan.Declared):
			faults = append(faults, fmt.Errorf("its field %q is %s, and the rows have %s", c.Name, to.shownType(), fieldFor(c.Type).Type))
		}
	}
	return missing, errors.Join(faults...)
}

func (f field) shownType() string {
	if f.Type == "" {
		return "object"
	}
	return f.Type
}

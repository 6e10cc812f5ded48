package postgres

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// maxName is where the server would cut a name, in bytes.
const maxName = 63

const namePart = `("(?:[^"]|"")+"|[^".]+)`

// parseTableName takes NAME or SCHEMA.NAME. A part with a dot or a quote is quoted as in SQL.
func parseTableName(text string) (schema, name string, err error) {
	match := regexp.MustCompile(`^(?:` + namePart + `\.)?` + namePart + `$`).FindStringSubmatch(text)
	if match == nil {
		return "", "", errors.New(`use NAME or SCHEMA.NAME, with "quotes" around a name that has a dot`)
	}
	schema, name = unquote(match[1]), unquote(match[2])
	if name == receiptsName || name == inputsName {
		return "", "", fmt.Errorf("%s is where exports keep their receipts", name)
	}
	if schema != "" {
		err = checkName(schema)
	}
	return schema, name, errors.Join(err, checkName(name))
}

func unquote(part string) string {
	if !strings.HasPrefix(part, `"`) {
		return part
	}
	return strings.ReplaceAll(part[1:len(part)-1], `""`, `"`)
}

func checkName(name string) error {
	switch {
	case name == "", !utf8.ValidString(name), strings.Contains(name, "\x00"):
		return fmt.Errorf("PostgreSQL cannot have the name %q", name)
	case len(name) > maxName:
		return fmt.Errorf("the name %q has %d bytes, and PostgreSQL would cut it to %d", name, len(name), maxName)
	}
	return nil
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// inSchema returns the SQL for a table beside the target.
func (t *Table) inSchema(name string) string { return quote(t.schema) + "." + quote(name) }

// quoted returns the SQL for the target.
func (t *Table) quoted() string { return t.inSchema(t.name) }

// columnList returns the SQL for the columns that are loaded.
func (t *Table) columnList() string {
	var names []string
	for _, c := range t.plan.Columns {
		names = append(names, quote(c.Name))
	}
	return strings.Join(names, ", ")
}

package account

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Option is the name of an option, as an argument of [Errorf].
type Option string

// optionError has the text for a Go caller, and another for the command line.
type optionError struct {
	error
	withFlags string
}

func (e *optionError) Unwrap() error { return e.error }

var optionInFormat = regexp.MustCompile(`\{[a-z][a-z-]*\}`)

// Errorf is fmt.Errorf for a message that names options: as {max-files} in the
// format, or as an argument of type [Option]. The error calls that one MaxFiles,
// and [WithFlags] calls it --max-files.
func Errorf(format string, args ...any) error {
	if false {
		_ = fmt.Errorf(format, args...) // This makes go vet check the callers.
	}
	forGo := slices.Clone(args)
	forFlags := slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Option:
			forGo[i] = fieldName(string(arg))
			forFlags[i] = flagName(string(arg))
		case error:
			forFlags[i] = errors.New(WithFlags(arg))
		}
	}
	return &optionError{
		error:     fmt.Errorf(spellOptions(format, fieldName), forGo...),
		withFlags: fmt.Errorf(spellOptions(format, flagName), forFlags...).Error(),
	}
}

func spellOptions(format string, spell func(string) string) string {
	return optionInFormat.ReplaceAllStringFunc(format, func(name string) string { return spell(strings.Trim(name, "{}")) })
}

// fieldNames are those that do not follow from the flag's.
var fieldNames = map[string]string{
	"dns": "DNS", "domain": "Domains", "exclude-domain": "ExcludeDomains", "exclude-url": "ExcludeURLs", "index": "Indexes",
	"lang": "Languages", "mime": "MediaTypes", "status": "Statuses", "tmp-dir": "TempDir", "urls": "PatternLists",
}

func fieldName(option string) (name string) {
	if name, differs := fieldNames[option]; differs {
		return name
	}
	for word := range strings.FieldsFuncSeq(option, func(r rune) bool { return r == '-' }) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.ReplaceAll(name, "Url", "URL")
}

func flagName(option string) string {
	if option == "output" {
		return "-o"
	}
	return "--" + option
}

// WithFlags returns the text of err with options spelled as flags, however it
// was wrapped. It is for the command line, and for stored text that it prints.
func WithFlags(err error) string {
	var causes []error
	switch err := err.(type) { //nolint:errorlint // This walks the tree itself.
	case *optionError:
		return err.withFlags
	case interface{ Unwrap() error }:
		causes = []error{err.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = err.Unwrap()
	}
	text := err.Error()
	for _, cause := range causes {
		if cause != nil {
			text = strings.Replace(text, cause.Error(), WithFlags(cause), 1)
		}
	}
	return text
}

// ErrUsage is found in an error that [Usage] has marked.
var ErrUsage = errors.New("wrong usage")

// These say what an error means for the rest of a command.
var (
	errHalt     = errors.New("no other input is worth trying")
	errIsolated = errors.New("a fault of one input alone")
	errRead     = errors.New("the bytes of an input could not be had")
)

// classified is an error for which errors.Is also finds one of those.
type classified struct {
	error
	class error
}

func (e *classified) Unwrap() error        { return e.error }
func (e *classified) Is(target error) bool { return target == e.class }

func classify(err, class error) error {
	if err == nil {
		return nil
	}
	return &classified{err, class}
}

// Usage marks err as a fault in what was asked for, and not a failure to do it.
// Like [Halt] and [Isolated], it returns nil for nil.
func Usage(err error) error { return classify(err, ErrUsage) }

// Usagef is [Errorf] for wrong usage.
func Usagef(format string, args ...any) error { return Usage(Errorf(format, args...)) }

// IsUsage reports whether err is, or wraps, wrong usage.
func IsUsage(err error) bool { return errors.Is(err, ErrUsage) }

// Halt marks a failure after which no other input is worth trying.
func Halt(err error) error { return classify(err, errHalt) }

// IsHalt reports whether err is, or wraps, a [Halt].
func IsHalt(err error) bool { return errors.Is(err, errHalt) }

// ReadFailure marks a failure to get the bytes of an input.
func ReadFailure(err error) error { return classify(err, errRead) }

// IsReadFailure reports whether err is, or wraps, a [ReadFailure].
func IsReadFailure(err error) bool { return errors.Is(err, errRead) }

// Isolated marks a failure that says nothing about the other inputs, such as a
// file of the wrong kind.
func Isolated(err error) error { return classify(err, errIsolated) }

// SameCommand is the phrase for the command that resumes work. One that began by
// discarding earlier work would discard this too.
func SameCommand(discarded bool) error {
	if discarded {
		return Errorf("the same command without {overwrite}")
	}
	return errors.New("the same command")
}

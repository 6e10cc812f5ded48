// Package misuse tells a fault in what was asked for from a failure to do it.
// The command line exits with code 2 for the former.
package misuse

import (
	"errors"
	"fmt"
)

type marked struct{ error }

func (e marked) Unwrap() error { return e.error }

// Mark returns err as wrong usage, or nil for nil.
func Mark(err error) error {
	if err == nil {
		return nil
	}
	return marked{err}
}

// New is errors.New for wrong usage.
func New(text string) error { return marked{errors.New(text)} }

// Errorf is fmt.Errorf for wrong usage.
func Errorf(format string, args ...any) error { return marked{fmt.Errorf(format, args...)} }

// Is reports whether err is, or wraps, wrong usage.
func Is(err error) bool {
	_, ok := errors.AsType[marked](err)
	return ok
}

package cmd

import (
	"errors"

	"github.com/spf13/pflag"
)

var errEmptyValue = errors.New("it is empty")

// singleValues guards flags that choose what is read: an unset shell variable
// must not select everything, nor a second value silently replace the first.
func singleValues(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		f := flags.Lookup(name)
		f.Value = singleValue{f.Value}
	}
}

type singleValue struct{ pflag.Value }

func (v singleValue) Set(text string) error {
	switch earlier := v.String(); {
	case text == "":
		return errEmptyValue
	case earlier != "" && earlier != text:
		return errors.New("the flag takes one value, and is given twice")
	}
	return v.Value.Set(text)
}

// commaList is a flag whose repeats add to a list between commas.
type commaList string

func (l *commaList) String() string { return string(*l) }
func (*commaList) Type() string     { return "list" }

func (l *commaList) Set(text string) error {
	if text == "" {
		return errEmptyValue
	}
	if *l != "" {
		*l += ","
	}
	*l += commaList(text)
	return nil
}

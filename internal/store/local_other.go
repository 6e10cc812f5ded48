//go:build !linux

package store

import (
	"errors"
	"os"
)

func createUnnamed(string) (*os.File, error) { return nil, errors.ErrUnsupported }

func linkUnnamed(*os.File, string) error { return errors.ErrUnsupported }

func renameIfAbsent(from, to string) error { return checkThenRename(from, to) }

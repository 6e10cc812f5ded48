package main

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// checksums holds the SHA-256 of each output of a run, by name.
type checksums map[string][sha256.Size]byte

// checksumOutput covers the file stdout and the files below dir. Text that
// varies matches is left out of each line.
func checksumOutput(stdout, dir string, varies *regexp.Regexp) (checksums, error) {
	sums := checksums{}
	err := sums.add("standard output", stdout, varies)
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "_run":
			// It holds a run's private state, under names that are drawn at random.
			return fs.SkipDir
		case entry.IsDir():
			return nil
		case entry.Name() == "_manifest.json":
			return sums.add(name, filepath.Join(dir, name), freshInManifest)
		}
		return sums.add(name, filepath.Join(dir, name), varies)
	})
	return sums, err
}

// freshInManifest matches the run's id and its timing.
var freshInManifest = regexp.MustCompile(`^\s*"(id|started|finished|busy_seconds)": .*`)

func (sums checksums) add(name, path string, varies *regexp.Regexp) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	sum := sha256.New()
	lines := bufio.NewReader(f)
	for {
		line, err := lines.ReadBytes('\n')
		if varies != nil {
			line = varies.ReplaceAll(line, nil)
		}
		sum.Write(line)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	sums[name] = [sha256.Size]byte(sum.Sum(nil))
	return nil
}

// differences names the outputs that only one run has, or whose bytes differ.
func (sums checksums) differences(other checksums) (names []string) {
	for name, sum := range sums {
		if other[name] != sum {
			names = append(names, name)
		}
	}
	for name := range other {
		if _, ok := sums[name]; !ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

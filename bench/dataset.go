package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
)

const defaultFiles = "../../shared/corpus/*.warc.gz"

// dataset is the input of a table's cases.
type dataset struct {
	files    []string
	inflated int64 // bytes, over all the files
}

// source makes a dataset. It is called only if some case is selected.
type source func(*session) (*dataset, error)

// corpus is the files on the command line, each -repeat times over.
func corpus(s *session) (d *dataset, err error) {
	if s.corpus != nil {
		return s.corpus, nil
	}
	files := s.files
	if len(files) == 0 {
		if files, _ = filepath.Glob(defaultFiles); len(files) == 0 {
			return nil, fmt.Errorf("nothing matches %s; name some .warc.gz files", defaultFiles)
		}
	}
	s.corpus, err = s.repeated(files, s.repeat)
	return s.corpus, err
}

// plainCorpus is the corpus, inflated.
func plainCorpus(s *session) (*dataset, error) {
	packed, err := corpus(s)
	if err != nil {
		return nil, err
	}
	d := &dataset{inflated: packed.inflated}
	for _, file := range packed.files {
		err := s.addFile(d, "plain.warc", func(w io.Writer) error {
			_, err := gunzip(w, file)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return d, nil
}

// repeated joins each gzip file to itself. Naming a file several times would
// not do, since a program may notice and read it once.
func (s *session) repeated(files []string, times int) (*dataset, error) {
	d := new(dataset)
	for _, file := range files {
		size, err := gunzip(io.Discard, file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		d.inflated += size * int64(times)
		if err := s.addFile(d, filepath.Base(file), func(w io.Writer) error { return copyFile(w, file, times) }); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// addFile writes a scratch file whose name ends in suffix, and adds it to d.
func (s *session) addFile(d *dataset, suffix string, write func(io.Writer) error) error {
	f, err := os.CreateTemp(s.dir, "*-"+suffix)
	if err != nil {
		return err
	}
	defer f.Close()
	d.files = append(d.files, f.Name())
	if err := write(f); err != nil {
		return err
	}
	return f.Sync() // so that writing it back does not disturb a measurement
}

func copyFile(w io.Writer, file string, times int) error {
	for range times {
		f, err := os.Open(file)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, f)
		f.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

func gunzip(w io.Writer, file string) (int64, error) {
	f, err := os.Open(file)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	r, err := gzip.NewReader(f)
	if err != nil {
		return 0, err
	}
	return io.Copy(w, r)
}

// rate is the inflated MB per CPU second of a case's best round.
func (d *dataset) rate(r result) float64 { return float64(d.inflated) / 1e6 / r.runs[0].cpu.Seconds() }

// stored returns the size of the files.
func (d *dataset) stored() (size int64, err error) {
	for _, file := range d.files {
		info, err := os.Stat(file)
		if err != nil {
			return 0, err
		}
		size += info.Size()
	}
	return size, nil
}

// rewritten returns the files of d as a command of warcmill writes them anew, one by one.
func (s *session) rewritten(d *dataset, command, suffix string) (*dataset, error) {
	written := &dataset{inflated: d.inflated}
	for _, file := range d.files {
		c := benchCase{program: warcmill, args: command + " FILES --quiet"}
		err := s.addFile(written, suffix, func(w io.Writer) error {
			_, err := s.runOnce(&dataset{files: []string{file}}, c, w)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return written, nil
}

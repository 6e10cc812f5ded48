package main

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

// PDF and Office files: the cost beside pdftotext, the first start, and memory as they add up.
func init() {
	const args = "run text --documents FILES --workers 1 --quiet"
	ours := benchCase{name: "warcmill run text --documents", program: warcmill, args: args, count: lines}
	suites["documents"] = func(s *suite) error {
		return errors.Join(
			s.documentStart(ours),
			s.besidePdftotext(ours),
			s.memory(documents(100), []benchCase{{name: "100 documents", program: warcmill, args: args}}),
			s.memory(documents(10_000), []benchCase{{name: "10,000 documents", program: warcmill, args: args}}),
		)
	}
}

// eachPdftotext starts a process for each file. Some need a password, so it ignores failures.
var eachPdftotext = &program{"pdftotext", func(output string) []string {
	const script = "#!/bin/sh\nfor file; do pdftotext -q \"$file\" - || :; done\n"
	return []string{"sh", "-ec", `command -v pdftotext; printf %s "$1" >"$0"; chmod +x "$0"`, output, script}
}}

func (s *suite) documentStart(c benchCase) error {
	if !s.wants("start") {
		return nil
	}
	d, err := s.archiveOf([][]byte{fixture.PDF("", "", "One page")}, 1)
	if err != nil {
		return err
	}
	w := s.table(d, "one run on one page", "CPU s\twall s\tpeak RSS MiB")
	defer w.Flush()
	for _, name := range []string{"first start", "cached start"} {
		u, peak, err := s.runWithPeak(d, c, nil, "env", "WARCMILL_CACHE_DIR="+filepath.Join(s.dir, "cache"))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Fprintf(w, "%s\t%.2f\t%.2f\t%.1f\n", name, u.cpu.Seconds(), u.wall.Seconds(), float64(peak)/(1<<20))
	}
	return nil
}

func (s *suite) besidePdftotext(c benchCase) error {
	if !s.wants(c.name) {
		return nil
	}
	pdfs, err := sharedDocuments("pdf")
	if err != nil {
		return err
	}
	archive, err := s.archiveOf(pdfs, len(pdfs))
	if err != nil {
		return err
	}
	loose := &dataset{inflated: archive.inflated}
	for _, pdf := range pdfs {
		err = s.addFile(loose, "document.pdf", func(w io.Writer) error {
			_, err := w.Write(pdf)
			return err
		})
		if err != nil {
			return err
		}
	}
	// The warm-up run fills the cache.
	ours, err := s.measure(archive, []benchCase{c})
	if err != nil {
		return err
	}
	theirs, err := s.measure(loose, []benchCase{{name: "pdftotext, a process for each file", program: eachPdftotext, args: "FILES"}})
	if err != nil {
		return err
	}
	w := s.table(archive, fmt.Sprintf("%d PDFs, best of %d rounds", len(pdfs), s.rounds), "CPU s\tratio")
	defer w.Flush()
	for _, r := range slices.Concat(theirs, ours) {
		fmt.Fprintf(w, "%s\t%.2f\t%.2f\n", r.name, r.runs[0].cpu.Seconds(), r.runs[0].cpu.Seconds()/theirs[0].runs[0].cpu.Seconds())
	}
	return nil
}

// documents is an archive that goes round the PDF and Office files until it has count.
func documents(count int) source {
	return func(s *session) (*dataset, error) {
		pdfs, err := sharedDocuments("pdf")
		if err != nil {
			return nil, err
		}
		office, err := sharedDocuments("office")
		if err != nil {
			return nil, err
		}
		return s.archiveOf(slices.Concat(pdfs, office), count)
	}
}

func (s *session) archiveOf(files [][]byte, count int) (*dataset, error) {
	d := &dataset{}
	err := s.addFile(d, "documents.warc", func(w io.Writer) error {
		for i := range count {
			page := fixture.Page{URL: fmt.Sprintf("https://files.example/%d", i), Type: "application/octet-stream", Body: string(files[i%len(files)])}
			n, err := w.Write(page.Record())
			if err != nil {
				return err
			}
			d.inflated += int64(n)
		}
		return nil
	})
	return d, err
}

func sharedDocuments(kind string) ([][]byte, error) {
	file, err := os.Open(filepath.Join(filepath.Dir(filepath.Dir(defaultFiles)), "documents", kind+".tar.gz"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	inflated, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	extensions := []string{".pdf", ".docx", ".pptx", ".xlsx", ".odt", ".ods", ".odp", ".epub"}
	var files [][]byte
	for archive := tar.NewReader(inflated); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		if !slices.Contains(extensions, filepath.Ext(header.Name)) {
			continue
		}
		data, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		files = append(files, data)
	}
}

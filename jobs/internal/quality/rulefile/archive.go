package rulefile

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/decode/unpack"
)

// These bound what a small archive can unpack to.
const (
	maxFileSize  = 1 << 20
	maxRulesSize = 32 << 20
)

// Read returns the rules in content: one file, or a tar or zip archive, whose members count
// if they are named like deu_Latn.yml. They are in the order of their languages.
func Read(name string, content []byte) ([]*File, error) {
	c := collection{files: map[string]*File{}}
	if err := c.read(name, content); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(c.files) == 0 {
		return nil, fmt.Errorf("%s has no rule file with a name like deu_Latn.yml", name)
	}
	var files []*File
	for _, key := range slices.Sorted(maps.Keys(c.files)) {
		files = append(files, c.files[key])
	}
	return files, nil
}

type collection struct {
	files map[string]*File
	size  int
}

func (c *collection) read(name string, content []byte) error {
	if bytes.HasPrefix(content, []byte("PK")) {
		return c.readZip(content)
	}
	plain, err := unpack.Text(bytes.NewReader(content))
	if err != nil {
		return err
	}
	const blockSize, magicOffset = 512, 257
	head, _ := plain.Peek(blockSize) // A failure shows again when the rest is read.
	if len(head) == blockSize && (bytes.HasPrefix(head[magicOffset:], []byte("ustar")) || len(bytes.Trim(head, "\x00")) == 0) {
		return c.readTar(plain)
	}
	return c.add(strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst"), plain)
}

func (c *collection) readTar(r io.Reader) error {
	archive := tar.NewReader(r)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, r) // The checksum comes last.
			return err
		}
		if err != nil {
			return err
		}
		language, _ := writingOf(header.Name)
		if language == "" || header.Typeflag != tar.TypeReg {
			continue
		}
		if err := c.add(header.Name, archive); err != nil {
			return fmt.Errorf("%s: %w", header.Name, err)
		}
	}
}

func (c *collection) readZip(content []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return err
	}
	for _, member := range archive.File {
		language, _ := writingOf(member.Name)
		if language == "" || !member.Mode().IsRegular() {
			continue
		}
		if err := c.addZipped(member); err != nil {
			return fmt.Errorf("%s: %w", member.Name, err)
		}
	}
	return nil
}

func (c *collection) addZipped(member *zip.File) error {
	r, err := member.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	return c.add(member.Name, r)
}

func (c *collection) add(name string, r io.Reader) error {
	content, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return err
	}
	c.size += len(content)
	if len(content) > maxFileSize || c.size > maxRulesSize {
		return errors.New("it is too large to be rules")
	}
	file, err := parse(name, content)
	if err != nil {
		return err
	}
	key := file.Language + "_" + file.Script
	if c.files[key] != nil && !reflect.DeepEqual(c.files[key], file) {
		return fmt.Errorf("another file has different rules for %s", key)
	}
	c.files[key] = file
	return nil
}

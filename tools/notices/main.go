// Command notices prints the licences of all that is built into a program:
//
//	go run ./tools/notices ./cmd/warcmill >THIRD-PARTY-NOTICES.txt
package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// embedded covers the data, and the C libraries that come as WebAssembly.
//
//go:embed embedded.txt
var embedded string

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: notices PACKAGE")
	}
	if err := write(os.Stdout, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(w io.Writer, program string) error {
	// Many modules have the same text, which is printed once.
	owners := map[string][]string{}
	for _, system := range []string{"linux", "darwin", "windows"} {
		packages, err := dependencies(program, system)
		if err != nil {
			return err
		}
		for _, p := range packages {
			if err := p.addLicences(owners); err != nil {
				return err
			}
		}
	}
	var text strings.Builder
	text.WriteString(embedded)
	rule := strings.Repeat("=", 78)
	for _, licence := range slices.Sorted(maps.Keys(owners)) {
		names := slices.Compact(slices.Sorted(slices.Values(owners[licence])))
		fmt.Fprintf(&text, "\n\n%s\n%s\n%s\n\n%s\n", rule, strings.Join(names, "\n"), rule, licence)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// goPackage is what "go list" says of a package.
type goPackage struct {
	ImportPath, Dir, Root string
	Standard              bool
	Module                struct {
		Path, Version, Dir string
		Main               bool
	}
}

func dependencies(program, system string) (packages []goPackage, err error) {
	list := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,Root,Standard,Module", program)
	list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system), os.Stderr
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([.-](txt|md|mit|apache\S*))?$`)

// addLicences takes those of the package's directory, and of each above it in its module.
func (p goPackage) addLicences(owners map[string][]string) error {
	owner, root := p.Module.Path+" "+p.Module.Version, p.Module.Dir
	if p.Module.Main {
		return nil
	}
	if p.Standard {
		owner, root = "Go's standard library", p.Root
	}
	isCovered := false
	for dir := p.Dir; len(dir) >= len(root) && root != ""; dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return err
			}
			licence := strings.Trim(string(text), "\r\n")
			owners[licence], isCovered = append(owners[licence], owner), true
		}
	}
	if !isCovered {
		return errors.New(p.ImportPath + " has no licence file")
	}
	return nil
}

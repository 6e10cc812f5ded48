package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
)

// program is something to measure. It is built when a case first needs it.
type program struct {
	name  string
	build func(output string) []string
}

var (
	warcmill    = warcmillIn("..")
	pureGo      = goProgram("warcmill-purego", "..", "-trimpath", "-tags=purego", "./cmd/warcmill")
	peers       = goProgram("peers", ".", "./peers")
	peersPureGo = goProgram("peers-purego", ".", "-tags=purego", "./peers")
	libdeflate  = &program{"libdeflate", func(output string) []string {
		return []string{"cc", "-O2", "-o", output, "peers/libdeflate/inflate.c", "-ldeflate"}
	}}
)

// fromCondaForge is a C program, linked with the newest release of a library.
func fromCondaForge(pkg, library, source string) *program {
	const script = `micromamba create --quiet --yes --prefix "$0.env" --override-channels --channel conda-forge "$1" &&
cc -O2 -o "$0" "$3" -I"$0.env/include" -L"$0.env/lib" -Wl,-rpath,"$0.env/lib" -l"$2"`
	return &program{pkg, func(output string) []string { return []string{"sh", "-c", script, output, pkg, library, source} }}
}

// warcmillIn is the command whose source is in dir. With -trimpath, as in a
// release, neither the binary nor Go's cache depends on where that is.
func warcmillIn(dir string) *program {
	return goProgram("warcmill", dir, "-trimpath", "./cmd/warcmill")
}

// goProgram is what `go build args` makes in dir, without cgo, as in a release.
func goProgram(name, dir string, args ...string) *program {
	return &program{name, func(output string) []string {
		return append([]string{"env", "CGO_ENABLED=0", "go", "build", "-C", dir, "-o", output}, args...)
	}}
}

// path returns p's executable, building it if need be.
func (s *session) path(p *program) (string, error) {
	if path, ok := s.programs[p]; ok {
		return path, nil
	}
	path := filepath.Join(s.dir, p.name+"-"+strconv.Itoa(len(s.programs)))
	argv := p.build(path)
	if out, err := exec.CommandContext(s.ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", p.name, err, out)
	}
	s.programs[p] = path
	return path, nil
}

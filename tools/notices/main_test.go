package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestEveryLinkedModuleIsNamed(t *testing.T) {
	const program = "github.com/warcmill/warcmill/cmd/warcmill"
	t.Setenv("CGO_ENABLED", "0")
	modules, err := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", program).Output()
	if err != nil {
		t.Fatal(err)
	}
	var notices strings.Builder
	if err := write(&notices, program); err != nil {
		t.Fatal(err)
	}
	for _, name := range append(strings.Fields(string(modules)), "PDFium", "Go's standard library") {
		if !strings.Contains(notices.String(), "\n"+name) {
			t.Errorf("the notices lack %s", name)
		}
	}
}

func TestAPackageWithoutALicenceIsRefused(t *testing.T) {
	p := goPackage{ImportPath: "example.com/bare", Dir: t.TempDir()}
	p.Module.Dir = p.Dir
	if err := p.addLicences(map[string][]string{}); err == nil {
		t.Error("it passes")
	}
}

package pdfium

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/klippa-app/go-pdfium/errors" // This keeps the module in go.mod, with its checksum.
)

func TestTheCopyIsThatOfGoPDFium(t *testing.T) {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/klippa-app/go-pdfium").Output()
	if err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "internal/pdfium_wasm/pdfium.wasm"))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Binary(); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the copy differs (%v); run go generate ./internal/content/pdf/pdfium", err)
	}
}

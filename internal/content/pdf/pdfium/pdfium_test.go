package pdfium

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The compiler does not check a linkname, so an upgrade could leave the module empty.
func TestTheModuleIsThatOfGoPDFium(t *testing.T) {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/klippa-app/go-pdfium").Output()
	if err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "internal/pdfium_wasm/pdfium.wasm"))
	if err != nil {
		t.Fatal(err)
	}
	if got := Binary(); !bytes.Equal(got, want) {
		t.Errorf("the module has %d bytes, not go-pdfium's %d", len(got), len(want))
	}
}

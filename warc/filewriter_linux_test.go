package warc_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/warcmill/warcmill/warc"
)

// A limit on file size makes the kernel cut a write short, as a full disk does.
func TestFileWriterOnFullDisk(t *testing.T) {
	dir := t.TempDir()
	w := must(warc.NewFileWriter(dir, nil))
	var usual syscall.Rlimit
	must(0, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
	defer func() { must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }()

	must(w.Write(resource("fits", noise(600<<10))))
	for _, d := range []*warc.Draft{resource("overflows", noise(600<<10)), resource("later", "")} {
		_, err := w.Write(d)
		wantError(t, err, syscall.EFBIG, "")
	}
	wantError(t, w.Close(), syscall.EFBIG, "")
	got := readAll(t, readFile(t, must(filepath.Glob(filepath.Join(dir, "*.gz")))[0]))
	if got.names() != " fits" || got.damage != nil {
		t.Errorf("%q, damage %v", got.names(), got.damage)
	}
}

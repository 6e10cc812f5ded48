//go:build unix

package pdf

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// A compiler stands in for the runtime, whose compilation takes seconds.
type compiler struct {
	compilations int
	isDiskFull   bool
}

func (c *compiler) start(dir string, isCompiled bool) (engine, error) {
	if isCompiled {
		return nil, nil
	}
	c.compilations++
	if dir == "" {
		return nil, nil
	}
	if c.isDiskFull {
		return nil, errors.New("no space left")
	}
	return nil, os.WriteFile(filepath.Join(dir, "code"), []byte("machine code"), 0o600)
}

func TestCacheIsUsedOnlyWhenSound(t *testing.T) {
	for name, c := range map[string]struct {
		change       func(code string) error
		compilations int
	}{
		"untouched": {func(string) error { return nil }, 1},
		"damaged":   {func(code string) error { return os.WriteFile(code, []byte("machine cod3"), 0o600) }, 2},
		"emptied":   {os.Remove, 2},
		"writable":  {func(code string) error { return os.Chmod(code, 0o666) }, 2},
	} {
		dir := t.TempDir()
		var runtime compiler
		for i := range 3 {
			_, err := cachedEngine(dir, runtime.start)
			must(t, err)
			files, _ := filepath.Glob(filepath.Join(dir, "*", "code"))
			if len(files) != 1 {
				t.Fatalf("%s: the cache holds %q", name, files)
			}
			if i == 0 {
				must(t, c.change(files[0]))
			}
		}
		if runtime.compilations != c.compilations {
			t.Errorf("%s: %d compilations", name, runtime.compilations)
		}
	}
}

func TestCacheThatCannotBeWrittenIsNoError(t *testing.T) {
	runtime := compiler{isDiskFull: true}
	for _, dir := range []string{"", t.TempDir(), filepath.Join(t.TempDir(), "missing")} {
		_, err := cachedEngine(dir, runtime.start)
		must(t, err)
	}
}

func TestCacheThatOthersCanWriteIsRefused(t *testing.T) {
	parent := t.TempDir()
	must(t, os.Chmod(parent, 0o700))
	dir := filepath.Join(parent, "cache")
	t.Setenv("WARCMILL_CACHE_DIR", dir)
	if cacheDir() == "" {
		t.Fatal("a private directory is refused")
	}
	for _, open := range []string{dir, parent} {
		must(t, os.Chmod(open, 0o777))
		if cacheDir() != "" {
			t.Errorf("the cache is trusted though anyone can write %s", open)
		}
		must(t, os.Chmod(open, 0o700))
	}
}

func TestRuntimeThatCannotStartSaysSo(t *testing.T) {
	_, err := startWazy(t.TempDir(), true)
	if !errors.Is(err, ErrRuntime) {
		t.Errorf("got %v", err)
	}
}

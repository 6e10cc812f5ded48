// Package testenv finds what tests need from outside the repository: public
// sample data and other people's programs.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the repository's top directory.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Shared returns the path of name in the reference data that sits beside the
// repository. Without that data the test is skipped, except in CI, where a skip
// would pass for a success.
func Shared(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(Root(), "..", "shared")
	_, err := os.Stat(dir)
	if err == nil {
		return filepath.Join(dir, filepath.FromSlash(name))
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("the reference data in ../shared, which has %s, is absent: %v", name, err)
	}
	t.Skipf("needs %s from the reference data in ../shared", name)
	return ""
}

// Program returns the path of an installed program. Without it the test is
// skipped, except in CI, which installs every program and so must not skip.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err == nil {
		return path
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed: %v", name, err)
	}
	t.Skipf("needs %s on the PATH; .ci/run installs it", name)
	return ""
}

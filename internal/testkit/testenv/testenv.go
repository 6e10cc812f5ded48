// Package testenv finds what tests need from outside the repository: public
// sample data and other people's programs. Under -short, a test that asks for either is skipped.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// startDir is where go test started the tests, before any of them changed the directory.
var startDir, _ = os.Getwd()

// Root returns the repository's top directory. It does not use the names of
// source files, since -trimpath removes their directories.
func Root() string {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".ci", "run")); err == nil {
			return dir
		}
	}
	panic("the tests were started outside the repository, in " + startDir)
}

// Slow keeps a test out of the quick loop, "go test -short".
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("takes too long for -short")
	}
}

// Shared returns the path of name in the reference data that sits beside the
// repository. Without that data the test is skipped, except in CI, where a skip
// would pass for a success.
func Shared(t testing.TB, name string) string {
	t.Helper()
	Slow(t)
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
	Slow(t)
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

// Installed is Program for the first file or directory that matches a pattern.
func Installed(t testing.TB, pattern string) string {
	t.Helper()
	Slow(t)
	if paths, _ := filepath.Glob(pattern); len(paths) > 0 {
		return paths[0]
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", pattern)
	}
	t.Skipf("needs %s; .ci/run installs it", pattern)
	return ""
}

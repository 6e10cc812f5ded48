package input

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// clean is filepath.Clean, but names the same file as the system would: after a
// symbolic link, ".." leads to the parent of the link's target. That link is
// resolved here, since whatever joins names later cleans them too.
func clean(name string) string {
	elements := strings.Split(filepath.ToSlash(name), "/")
	for i, element := range slices.Backward(elements) {
		if element != ".." {
			continue
		}
		head := filepath.FromSlash(strings.Join(elements[:i+1], "/"))
		if sameFile(head, filepath.Clean(head)) {
			break
		}
		target, err := filepath.EvalSymlinks(head)
		if err != nil {
			return name // Opening it will say what is wrong.
		}
		return filepath.Join(target, filepath.Join(elements[i+1:]...))
	}
	return filepath.Clean(name)
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

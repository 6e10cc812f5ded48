package cmd

import "os"

// ballast is never touched, so it takes no real memory.
var ballast []byte //nolint:unused // being reachable is its use

// tuneGarbageCollector keeps a job that holds a few megabytes from being
// collected hundreds of times a second. The runtime has no least heap size.
func tuneGarbageCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 16<<20)
	}
}

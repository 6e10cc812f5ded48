// Package ballast keeps a job that holds a few megabytes from being collected hundreds of
// times a second. The runtime has no least heap size.
//
// It imports next to nothing, so it is initialised early. That spares the collections
// which would run while other packages build their tables.
package ballast

import (
	"os"
	"strings"
)

// ballast is never touched, so it takes no real memory. Unlike make, a Builder never zeroes it.
var ballast strings.Builder

func init() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast.Grow(16 << 20)
	}
}

// Package compat holds later releases to what earlier ones promised.
package compat

import (
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

//go:build !linux

package storetest

import "os/exec"

func endWithParent(*exec.Cmd) {}

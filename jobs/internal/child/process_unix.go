//go:build unix

package child

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the child a process group, so that kill reaches its own
// children, and so that Ctrl-C interrupts the run and does not crash the child.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func kill(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }

//go:build unix

// Package dbtest gives tests a real PostgreSQL and a real OpenSearch on loopback, and a
// gate that holds up their clients. Without the programs a test is skipped, except in CI.
package dbtest

import (
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// server is a process that ends with its test.
type server struct {
	// Address is the HOST:PORT, which stays the same after a restart.
	Address string

	dir string
	// owner is nil unless the test runs as root, which both servers refuse to be.
	owner *syscall.Credential
	// command and isReady are for each start, and crash is the signal that ends it.
	command func() *exec.Cmd
	isReady func() bool
	crash   syscall.Signal

	process *os.Process
	exited  chan struct{}
}

func newServer(t testing.TB, crash syscall.Signal) *server {
	s := &server{dir: t.TempDir(), crash: crash}
	t.Cleanup(s.stop)
	if os.Getuid() != 0 {
		return s
	}
	nobody, err := user.Lookup("nobody")
	must(t, err)
	uid, err := strconv.Atoi(nobody.Uid)
	must(t, err)
	gid, err := strconv.Atoi(nobody.Gid)
	must(t, err)
	s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	must(t, os.Chmod(filepath.Dir(s.dir), 0o711)) // It is the test's own.
	must(t, os.Chown(s.dir, uid, gid))
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address) // It came from a listener.
	return port
}

// asOwner returns a command that runs in the server's directory, and as its user.
func (s *server) asOwner(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = s.dir
	cmd.Env = []string{"HOME=" + s.dir, "PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = new(syscall.SysProcAttr)
	testenv.EndWithParent(cmd)
	cmd.SysProcAttr.Credential = s.owner
	return cmd
}

func run(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

func (s *server) start(t testing.TB) {
	t.Helper()
	for range 3 { // Another process can take the port before the server does.
		s.Address = freeAddress(t)
		if s.launch(t) {
			return
		}
	}
	s.fail(t)
}

// Restart ends the server as a crash would, and waits until it serves again.
func (s *server) Restart(t testing.TB) {
	t.Helper()
	s.stop()
	if !s.launch(t) {
		s.fail(t)
	}
}

func (s *server) logName() string { return filepath.Join(s.dir, "output") }

func (s *server) fail(t testing.TB) {
	t.Helper()
	output, err := os.ReadFile(s.logName())
	must(t, err)
	t.Fatalf("the server did not start:\n%s", output[max(len(output)-4000, 0):])
}

// launch is false if the server exits before it is ready.
func (s *server) launch(t testing.TB) bool {
	log, err := os.Create(s.logName())
	must(t, err)
	defer log.Close()
	cmd := s.command()
	cmd.Stdout, cmd.Stderr = log, log
	must(t, cmd.Start())
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait() // Its output says why it has ended.
		close(exited)
	}()
	deadline := time.After(4 * time.Minute)
	for !s.isReady() {
		select {
		case <-time.After(100 * time.Millisecond):
		case <-exited:
			return false
		case <-deadline:
			s.fail(t)
		}
	}
	return true
}

func (s *server) stop() {
	if s.process != nil {
		_ = s.process.Signal(s.crash) // It may have ended by itself.
		<-s.exited
	}
}

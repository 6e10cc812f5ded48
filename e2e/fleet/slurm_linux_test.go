package fleet

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func onlyFromScript(t *testing.T) {
	if os.Getenv("WARCMILL_TEST_SCHEDULERS") == "" {
		t.Skip("slow, and needs root; schedulers.sh runs it")
	}
}

func freePort(t *testing.T) int {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

// daemon runs until the test ends, and is quoted if that fails.
func (w *world) daemon(name string, args ...string) {
	c := w.program(testenv.Program(w.t, name), args...)
	c.Cancel = func() error { return c.Process.Signal(syscall.SIGTERM) }
	p := start(w.t, c)
	w.t.Cleanup(func() {
		if said := p.said(); w.t.Failed() {
			w.t.Logf("%s: %s", name, said[max(0, len(said)-2000):])
		}
	})
}

func (w *world) ask(name string, args ...string) string {
	out, _ := w.program(name, args...).Output()
	return string(out)
}

const slurmConfig = `ClusterName=test
SlurmctldHost=%[1]s(127.0.0.1)
SlurmctldPort=%[3]d
SlurmUser=root
AuthInfo=socket=%[2]s/munge,cred_expire=5
StateSaveLocation=%[2]s/state
SlurmdSpoolDir=%[2]s/spool-%%n
SlurmctldPidFile=%[2]s/controller.pid
SlurmdPidFile=%[2]s/%%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=a NodeHostname=%[1]s NodeAddr=127.0.0.1 Port=%[4]d CPUs=1 RealMemory=4096
NodeName=b NodeHostname=%[1]s NodeAddr=127.0.0.1 Port=%[5]d CPUs=1 RealMemory=4096
PartitionName=all Nodes=a,b State=UP
`

func (w *world) startSlurm() {
	dir := w.t.TempDir()
	host, err := os.Hostname()
	must(w.t, err)
	host, _, _ = strings.Cut(host, ".")
	w.Write("slurm.conf", fmt.Appendf(nil, slurmConfig, host, dir, freePort(w.t), freePort(w.t), freePort(w.t)))
	w.Env = append(w.Env, "SLURM_CONF="+w.Path("slurm.conf"))
	must(w.t, os.WriteFile(dir+"/key", []byte(rand.Text()+rand.Text()), 0o600))
	w.daemon("munged", "--foreground", "--force", "--socket="+dir+"/munge", "--key-file="+dir+"/key", "--pid-file="+dir+"/munge.pid", "--seed-file="+dir+"/seed")
	eventually(w.t, "munged", func() bool { return w.ask("munge", "--no-input", "--socket="+dir+"/munge") != "" })
	w.daemon("slurmctld", "-D")
	w.daemon("slurmd", "-D", "-N", "a")
	w.daemon("slurmd", "-D", "-N", "b")
	eventually(w.t, "two idle nodes", func() bool { return w.ask("sinfo", "--noheader", "--format=%D %t") == "2 idle\n" })
}

func (w *world) slurmIsIdle() bool {
	out, err := w.program("squeue", "--noheader").Output()
	return err == nil && len(out) == 0
}

func TestSlurmDoesNotRequeueACancelledJob(t *testing.T) {
	onlyFromScript(t)
	w := onS3(t, 1)
	w.startSlurm()
	arrived, _ := w.hold("in/00")
	p := start(t, w.program("sh", "-c", w.emit("plan links @in --emit slurm --queue all --workers 1 --grace 100ms")))
	p.exits(0)
	<-arrived
	start(t, w.program("scancel", strings.Fields(p.said())[1])).exits(0)
	eventually(t, "an empty queue", w.slurmIsIdle)
	jobs := w.ask("scontrol", "--oneliner", "show", "jobs")
	if !strings.Contains(jobs, "JobState=CANCELLED") || !strings.Contains(jobs, "ExitCode=2:0") || strings.Contains(jobs, "Restarts=1") {
		t.Errorf("map was not left cancelled, or finish did not refuse:\n%s", jobs)
	}
}

func TestSlurmRunsTheEmittedScriptOnTwoNodes(t *testing.T) {
	onlyFromScript(t)
	w := onS3(t, 6)
	w.startSlurm()
	const job = "anchors @in --partitions 2 --top 4"
	w.run(0, "run "+job+" -o @local")
	script := w.emit("plan " + job + " --emit slurm --queue all --workers 1 --shards 3 --connections 1 --grace 1h")
	arrived, release := w.hold("in/01")
	submit := w.program("sh")
	submit.Stdin = strings.NewReader(script)
	p := start(t, submit)
	p.exits(0)

	// A warning to the batch shell must end in a requeue, which reduce waits for.
	<-arrived
	mapJob := strings.Fields(p.said())[1]
	start(t, w.program("scancel", "--batch", "--signal=TERM", mapJob+"_1")).exits(0)
	logs, _ := filepath.Glob(w.Path("*-map-1.out"))
	log := filepath.Base(logs[0])
	eventually(t, "the drain", func() bool { return strings.Contains(w.Read(log), "starting nothing new") })
	release()
	eventually(t, "an empty queue", w.slurmIsIdle)
	jobs := w.ask("scontrol", "--oneliner", "show", "jobs")
	t.Log(w.Read(log), regexp.MustCompile(`(JobName|JobState|Restarts| NodeList)=\S+`).FindAllString(jobs, -1))
	w.sameAnswer(awkward, "local")
	for _, want := range []string{" NodeList=a", " NodeList=b", "Restarts=1"} {
		if !strings.Contains(jobs, want) {
			t.Errorf("no job has %s", want)
		}
	}
	if n := strings.Count(jobs, "JobState=COMPLETED"); n != 3+2+1+1 || !strings.Contains(w.Read(log), "2 tasks committed, 1 of them earlier") {
		t.Errorf("%d jobs completed", n)
	}
}

package fleet

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/commoncrawl"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestFindShard(t *testing.T) {
	for _, c := range []struct {
		spelled   string
		count     int
		env, want string
	}{
		{"", 0, "", "0/1"},
		{"3/4", 0, "SLURM_ARRAY_TASK_ID=1", "3/4"},
		{"", 9, "JOB_COMPLETION_INDEX=8", "8/9"},
		{"", 0, "AWS_BATCH_JOB_ARRAY_INDEX=0 AWS_BATCH_JOB_ARRAY_SIZE=5", "0/5"},
		{"", 20, "SLURM_ARRAY_TASK_ID=17 SLURM_ARRAY_TASK_COUNT=2", "17/20"},
		{"", 0, "SLURM_ARRAY_TASK_ID=1 SLURM_ARRAY_TASK_COUNT=2", "--shards N"},
		{"", 4, "SLURM_ARRAY_TASK_ID=4", "from 0 to N-1"},
		{"", 4, "SLURM_ARRAY_TASK_ID=1 JOB_COMPLETION_INDEX=2", "different shards"},
		{"", 4, "", "needs an index"},
		{"0/1", 1, "", "not both"},
		{"1", 0, "", "I/N"},
		{"-1/2", 0, "", "I/N"},
		{"1/9223372036854775807", 0, "", "at most"},
	} {
		shard, err := FindShard(c.spelled, c.count, func(name string) string {
			_, rest, _ := strings.Cut(c.env, name+"=")
			value, _, _ := strings.Cut(rest, " ")
			return value
		})
		if err == nil && shard.String() != c.want || err != nil && (c.want[1] == '/' && c.want != "I/N" || !strings.Contains(account.WithFlags(err), c.want)) {
			t.Errorf("%+v: got %v, %v", c, shard, err)
		}
	}
}

func TestShardsShareTheRateAndSpreadTheirStarts(t *testing.T) {
	for _, c := range []struct {
		input       string
		total, want float64
		shards      int
	}{
		{"https://example.com/a", 50, 0.25, 200},
		{"https://example.com/a", 0, 0, 200},
		{"https://data.commoncrawl.org/a", 0, 0.05, 200},
		{"s3://commoncrawl/a", 0, 5, 200},
		{"s3://commoncrawl/a", 0, 100, 2},
	} {
		plan := &rundir.Plan{Recipe: rundir.Recipe{Inputs: []rundir.Input{{Name: "local"}, {Name: c.input}}}}
		if got := Rate(plan, c.total, c.shards); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	if got := startDelay(rundir.Shard{Index: 750, Count: 1000}, nil); got != 7500*time.Millisecond {
		t.Errorf("delay %v", got)
	}
}

func TestArraysStayWithinLimits(t *testing.T) {
	plan := &rundir.Plan{ID: "0123456789abcdef", Recipe: rundir.Recipe{Job: "My_Job with a véry long name indeed, longer than any label may be"}, Tasks: []int{4091, 100_000, 1}}
	f := &Fleet{Plans: []*rundir.Plan{plan}, Cores: 2}
	for scheduler, want := range map[string][]int{Batch: {2046, 10_000, 1, 1}, Kubernetes: {2046, 50_000, 1, 1}, Slurm: {1001, 1001, 1, 1}} {
		var sizes []int
		for _, step := range f.Steps() {
			size, _ := f.array(step, arrayLimits[scheduler])
			if sizes = append(sizes, size); !dnsLabel.MatchString(f.Name() + "-" + step.Name + "-99999") {
				t.Errorf("%s is no name for a pod", f.Name())
			}
		}
		if !slices.Equal(sizes, want) {
			t.Errorf("%s: %v", scheduler, sizes)
		}
	}
}

func TestQuotedWordsSurviveAShell(t *testing.T) {
	shell := testenv.Program(t, "sh")
	var words []string
	for seed := range 300 {
		words = append(words, rapid.StringOf(rapid.RuneFrom([]rune("ab '\"`$(){}\\*?~#=;&|<>!\n\té"))).Example(seed))
	}
	out, err := exec.Command(shell, "-c", `printf '%s\0' `+Quote(words...)).Output()
	if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(out) != want {
		t.Errorf("got %q, %v\nwant %q", out, err, want)
	}
}

func TestWhatCannotBeQuotedIsRefused(t *testing.T) {
	for _, f := range []Fleet{{Dirs: []string{"a\nEND"}}, {Env: []string{"A=\xff"}}, {Env: []string{"A B=c"}}, {Shards: -1}} {
		if f.Prepare() == nil {
			t.Errorf("%+v passed", f)
		}
	}
	for _, target := range []Target{{Scheduler: Batch, Image: "i", Queue: "q"}, {Scheduler: Kubernetes, Image: "i", Queue: "A b"}, {Scheduler: Slurm, Program: "a\nb"}} {
		if target.Check(&Fleet{Dirs: []string{"s3://b/Ref::x"}}) == nil {
			t.Errorf("%+v passed", target)
		}
	}
}

func TestPodsAreLimitedToWhatTheyRequest(t *testing.T) {
	f := &Fleet{Plans: []*rundir.Plan{{Tasks: []int{1}}}, Cores: 2}
	for disk, want := range map[int64]string{0: "8192Mi", 100 << 30: "102400Mi"} {
		target := Target{Scheduler: Kubernetes, Memory: 1 << 30, Disk: disk}
		got := target.kubeJob(f, f.Steps()[0]).Spec.Template.Spec.Containers[0].Resources
		for _, amounts := range []map[string]string{got.Requests, got.Limits} {
			if amounts["ephemeral-storage"] != want || amounts["memory"] != "1024Mi" {
				t.Errorf("a disk of %d gives %v", disk, got)
			}
		}
	}
}

func TestWorkersGetTheS3SettingsButNoKeys(t *testing.T) {
	t.Setenv("WARCMILL_S3_BUCKETS", "results")
	t.Setenv("WARCMILL_S3_ENDPOINT_URL", "http://outside.test")
	t.Setenv("WARCMILL_S3_SECRET_ACCESS_KEY", "secret")
	t.Setenv("WARCMILL_REQUESTER_PAYS", "paid")
	t.Setenv("HF_TOKEN", "secret")
	f := Fleet{Env: []string{"WARCMILL_S3_ENDPOINT_URL=http://inside.test"}}
	want := []string{f.Env[0], "WARCMILL_S3_BUCKETS=results", "WARCMILL_REQUESTER_PAYS=paid"}
	if err := f.Prepare(); err != nil || !slices.Equal(f.Env, want) {
		t.Errorf("%q, %v", f.Env, err)
	}
}

func TestAFleetIsWarnedOfHTTPS(t *testing.T) {
	for input, want := range map[string]int{commoncrawl.DefaultDataURL + "/a.warc.gz": 1, "s3://commoncrawl/a.warc.gz": 0, "https://mirror.test/a.warc.gz": 0} {
		var warnings account.Warnings
		if WarnOfHTTPS(&warnings, []string{"local.warc.gz", input}); len(warnings.All) != want {
			t.Errorf("%s gives %v", input, warnings.All)
		}
	}
}

package run

import (
	"fmt"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/storetest"
)

// onS3 is input in a bucket, and the answer of a local run over the same.
type onS3 struct {
	*clitest.Shell
	t      *testing.T
	minio  *storetest.MinIO
	proxy  *storetest.Proxy
	store  store.Store
	bucket string
	want   string
}

func newOnS3(t *testing.T, files int) *onS3 {
	s := &onS3{Shell: withSites(t, files, 5), t: t, minio: storetest.StartMinIO(t), store: store.New(store.Options{})}
	s.Run(0, words("run anchors in --partitions 2 -o calm")...)
	s.want, s.proxy, s.bucket = localAnswer(t, s.Shell, "calm"), s.minio.Proxy(t), s.minio.Bucket(t)
	s.Env = append(s.Env, s.proxy.Env()...)
	s.minio.Setenv(t)
	for i, data := range sites(files, 5) {
		if err := store.Put(t.Context(), s.store, fmt.Sprintf("%s/in/%02d.warc.gz", s.bucket, i), data); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func (s *onS3) command(output string, workers int) []string {
	return words(fmt.Sprintf("run anchors %s/in --partitions 2 -o %[1]s/%s --workers %d", s.bucket, output, workers))
}

func (s *onS3) read(key string) string {
	data, err := store.ReadAll(s.t.Context(), s.store, s.bucket+"/"+key)
	if err != nil {
		s.t.Fatal(err)
	}
	return string(data)
}

func (s *onS3) check(output string) {
	s.t.Helper()
	got := answerOf(s.t, s.read(output+"/_manifest.json")) + s.read(output+"/_SUCCESS")
	mustMatch(s.t, got+s.read(output+"/part-00000.jsonl")+s.read(output+"/part-00001.jsonl"), s.want)
	for info, err := range s.store.List(s.t.Context(), s.bucket+"/"+output) {
		if err != nil || strings.Contains(info.Name, "/data/") || store.IsTemporary(info.Name) {
			s.t.Errorf("left behind: %s %v", info.Name, err)
		}
	}
	if uploads := s.minio.Uploads(s.t, s.bucket); len(uploads) > 0 {
		s.t.Errorf("unfinished uploads: %v", uploads)
	}
}

func TestS3RunKilledAfterEveryWrite(t *testing.T) {
	s := newOnS3(t, 3)
	for write := 0; ; write++ {
		output := fmt.Sprint("out", write)
		c := s.Command(s.command(output, 1)...)
		started := make(chan struct{})
		s.proxy.Inject(storetest.Fault{Op: "PutObject", Skip: write, Times: 1, LoseReply: true, After: func() {
			<-started
			_ = c.Process.Kill()
		}})
		err := c.Start()
		if close(started); err != nil {
			t.Fatal(err)
		}
		survived := c.Wait() == nil
		s.proxy.Reset()
		s.Run(0, s.command(output, 3)...)
		if s.check(output); survived {
			if write < 10 {
				t.Errorf("only %d writes were tried", write)
			}
			return
		}
	}
}

func TestS3RunWhoseRepliesAreLost(t *testing.T) {
	s := newOnS3(t, 3)
	for _, key := range []string{"plan.json", "data/0-00001", "commit/0-00002", "sealed/0", "commit/1-00000", "part-00001", "_manifest", "_SUCCESS"} {
		for _, op := range []string{"PutObject", "CopyObject"} {
			s.proxy.Inject(storetest.Fault{Op: op, Key: key, Times: 1, LoseReply: true})
		}
	}
	s.Run(0, s.command("out", 2)...)
	s.check("out")
	if status := s.Run(0, "status", s.bucket+"/out").Stdout; !strings.Contains(status, ": complete") {
		t.Errorf("status: %s", status)
	}
	s.Run(0, "run", "anchors", s.bucket+"/in/*.gz", "-o", s.bucket+"/one.csv")
	mustMatch(t, s.read("one.csv"), s.Run(0, words("run anchors in --format csv")...).Stdout)
	s.Run(2, "run", "anchors", "in", "-o", s.bucket+"/in", "--overwrite").Says("not a run directory")
}

func TestUnreadableStateIsNotTakenForNone(t *testing.T) {
	s := newOnS3(t, 2)
	s.Run(0, s.command("out", 1)...)
	s.Env = append(s.Env, "WARCMILL_PATIENCE=200ms")
	s.proxy.Reset()
	s.proxy.Inject(storetest.Fault{Op: "GetObject", Key: "plan.json", Status: 503, Code: "SlowDown"})
	if s.Run(1, s.command("out", 1)...).Says("plan.json"); len(s.proxy.Requests("PutObject")) > 0 {
		t.Error("the run started afresh")
	}
}

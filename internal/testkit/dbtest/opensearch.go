//go:build unix

package dbtest

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// OpenSearch is a running server, without passwords or TLS.
type OpenSearch struct{ *server }

// The JVM is tuned to start soon.
const jvmOptions = `-Xms512m
-Xmx512m
-XX:+UseSerialGC
-XX:TieredStopAtLevel=1
-XX:-UsePerfData
-Djava.io.tmpdir=${OPENSEARCH_TMPDIR}
-javaagent:agent/opensearch-agent.jar
`

// StartOpenSearch starts conda-forge's server, which ends with the test. That takes
// many seconds, so subtests should share one. Each setting is NAME=VALUE.
func StartOpenSearch(t testing.TB, settings ...string) *OpenSearch {
	t.Helper()
	program, err := filepath.EvalSymlinks(testenv.Program(t, "opensearch"))
	must(t, err)
	installed, _, isConda := strings.Cut(program, "/libexec/opensearch/")
	if !isConda {
		t.Fatalf("%s is not conda-forge's OpenSearch", program)
	}
	o := &OpenSearch{newServer(t, syscall.SIGKILL)}
	// The server's user may not be allowed into the directory of the installation.
	prefix := filepath.Join(o.dir, "prefix")
	if exec.Command("cp", "-al", installed, prefix).Run() != nil {
		must(t, os.RemoveAll(prefix))
		run(t, exec.Command("cp", "-a", installed, prefix))
	}
	home := filepath.Join(prefix, "libexec", "opensearch")
	must(t, os.MkdirAll(filepath.Join(home, "plugins"), 0o755))
	run(t, o.asOwner("cp", "-r", filepath.Join(home, "config"), "config"))
	run(t, o.asOwner("mkdir", "tmp"))
	must(t, os.WriteFile(filepath.Join(o.dir, "config", "jvm.options"), []byte(jvmOptions), 0o644))
	o.command = func() *exec.Cmd {
		cmd := o.asOwner(filepath.Join(home, "bin", "opensearch"))
		for _, setting := range append([]string{
			"discovery.type=single-node", "network.host=127.0.0.1", "http.port=" + portOf(o.Address), "transport.port=0",
			"path.data=" + o.dir + "/data", "path.logs=" + o.dir + "/logs", "cluster.routing.allocation.disk.threshold_enabled=false",
			// The heap is small, and this collector leaves garbage in it for long.
			"indices.breaker.total.use_real_memory=false",
		}, settings...) {
			cmd.Args = append(cmd.Args, "-E"+setting)
		}
		cmd.Env = append(cmd.Env, "OPENSEARCH_JAVA_HOME="+prefix+"/lib/jvm", "OPENSEARCH_PATH_CONF="+o.dir+"/config", "OPENSEARCH_TMPDIR="+o.dir+"/tmp")
		return cmd
	}
	o.isReady = func() bool {
		status, _, _ := o.request(http.MethodGet, "/_cluster/health?wait_for_status=yellow&timeout=1s", "")
		return status == http.StatusOK
	}
	o.start(t)
	return o
}

func (o *OpenSearch) request(method, path, body string) (status int, reply string, err error) {
	req, err := http.NewRequest(method, "http://"+o.Address+path, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Close = true
	resp, err := (&http.Client{Timeout: time.Minute}).Do(req)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data), err
}

// Do returns the reply to a request that must succeed.
func (o *OpenSearch) Do(t testing.TB, method, path, body string) string {
	t.Helper()
	status, reply, err := o.request(method, path, body)
	if err != nil || status/100 != 2 {
		t.Fatalf("%s %s: %d %v %s", method, path, status, err, reply)
	}
	return reply
}

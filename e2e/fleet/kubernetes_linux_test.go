package fleet

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

const kubeConfig = `{"apiVersion": "v1", "kind": "Config", "current-context": "test",
"clusters": [{"name": "test", "cluster": {"server": "https://127.0.0.1:%d", "insecure-skip-tls-verify": true}}],
"users": [{"name": "test", "user": {"token": "test-token"}}],
"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}`

// startKubernetes starts an API server and the Job controller, but no node.
func (w *world) startKubernetes() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(w.t, err)
	der, err := x509.MarshalECPrivateKey(key)
	must(w.t, err)
	w.Write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
	w.Write("tokens.csv", []byte("test-token,test,1,system:masters\n"))
	port, etcd, peer := freePort(w.t), fmt.Sprint("http://127.0.0.1:", freePort(w.t)), fmt.Sprint("http://127.0.0.1:", freePort(w.t))
	w.Write("kubeconfig", fmt.Appendf(nil, kubeConfig, port))
	w.Env = append(w.Env, "KUBECONFIG="+w.Path("kubeconfig"), "KUBECACHEDIR="+w.Path("kubecache"))
	w.daemon("etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd, "--listen-peer-urls="+peer)
	w.daemon("kube-apiserver", words(fmt.Sprintf(`--etcd-servers=%s --secure-port=%d --bind-address=127.0.0.1 --advertise-address=127.0.0.1
		--endpoint-reconciler-type=none --cert-dir=certs --token-auth-file=tokens.csv --service-cluster-ip-range=192.0.2.0/24
		--service-account-key-file=key.pem --service-account-signing-key-file=key.pem --service-account-issuer=test`, etcd, port))...)
	eventually(w.t, "the API server", func() bool { return w.ask("kubectl", "get", "--raw=/readyz") == "ok" })
	w.kubectl("", "create", "namespace", "mill")
	w.kubectl("", "create", "serviceaccount", "worker")
	w.daemon("kube-controller-manager", "--kubeconfig=kubeconfig", "--controllers=job-controller", "--leader-elect=false", "--secure-port=0")
}

func (w *world) kubectl(stdin string, args ...string) {
	w.t.Helper()
	c := w.program("kubectl", append(args, "--namespace=mill")...)
	c.Stdin = strings.NewReader(stdin)
	start(w.t, c).exits(0)
}

type pod struct {
	Metadata struct {
		Name        string
		Annotations map[string]string
	}
	Spec struct{ Containers []struct{ Args []string } }
}

// kubeletExpansion is what a node replaces in arguments. These tests define no
// variable that a $(NAME) could stand for, so any such is a fault.
var kubeletExpansion = regexp.MustCompile(`\$\$|\$\(`)

// actAsNode runs a pod's container as a process, and returns its exit code.
func (w *world) actAsNode(p pod) int {
	var args []string
	for _, arg := range p.Spec.Containers[0].Args {
		args = append(args, kubeletExpansion.ReplaceAllStringFunc(arg, func(match string) string { return map[string]string{"$$": "$"}[match] }))
	}
	c := w.Command(args...)
	c.Env = append(c.Env, "JOB_COMPLETION_INDEX="+p.Metadata.Annotations["batch.kubernetes.io/job-completion-index"])
	_ = c.Run()
	return c.ProcessState.ExitCode()
}

func (w *world) reportExit(p pod, code int) {
	phase := "Failed"
	if code == 0 {
		phase = "Succeeded"
	}
	// A Job that fails deletes its other pods, so this one may be gone.
	w.ask("kubectl", "patch", "pod", "--namespace=mill", p.Metadata.Name, "--subresource=status", "--type=merge", "--patch", fmt.Sprintf(
		`{"status": {"phase": %q, "containerStatuses": [{"name": "warcmill", "state": {"terminated": {"exitCode": %d, "finishedAt": "2026-01-05T00:00:00Z"}}}]}}`, phase, code))
}

// serve runs the script, and ends each pod with what exit returns.
func (w *world) serve(script string, exit func(pod) int) *process {
	w.Write("submit.sh", []byte(script))
	p := start(w.t, w.program("sh", "submit.sh"))
	eventually(w.t, "the script's end", func() bool {
		var pending struct{ Items []pod }
		must(w.t, json.Unmarshal([]byte(w.ask("kubectl", "get", "pods", "--namespace=mill", "--field-selector=status.phase=Pending", "-o", "json")), &pending))
		for _, pod := range pending.Items {
			w.reportExit(pod, exit(pod))
		}
		select {
		case <-p.ended:
			return true
		default:
			return false
		}
	})
	return p
}

func TestKubernetesAcceptsAndSequencesTheJobs(t *testing.T) {
	onlyFromScript(t)
	w := onS3(t, 4)
	w.startKubernetes()
	const job = "anchors @in --partitions 1"
	w.run(0, "run "+job+" -o @local")
	const plan = "plan " + job + " --emit kubernetes --image example.com/warcmill:1 --queue mill --role worker --workers 2"
	w.kubectl(w.emit(plan+" --bare"), "create", "--dry-run=server", "--validate=strict", "-f", "-")

	refused := w.serve(w.emit(plan), func(pod) int { return 2 })
	if refused.exits(1); !strings.Contains(refused.said(), "-map failed") || strings.Contains(refused.said(), "reduce") {
		t.Errorf("after a refusal: %s", refused.said())
	}

	drains := 4 // more than the limit on failures
	again := w.serve(w.emit(plan), func(p pod) int {
		if strings.Contains(p.Metadata.Name, "-map-1-") && drains > 0 {
			drains--
			return 75
		}
		return w.actAsNode(p)
	})
	if again.exits(0); drains > 0 {
		t.Errorf("a drained pod was not replaced: %s", again.said())
	}
	w.sameAnswer(awkward, "local")
	t.Log(again.said(), w.ask("kubectl", "get", "jobs,pods", "--namespace=mill"))
}

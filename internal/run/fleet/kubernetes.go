package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
)

// These types follow batch/v1 and core/v1.
type (
	kubeList struct {
		APIVersion string    `json:"apiVersion"`
		Kind       string    `json:"kind"`
		Items      []kubeJob `json:"items"`
	}
	kubeJob struct {
		APIVersion string       `json:"apiVersion"`
		Kind       string       `json:"kind"`
		Metadata   kubeMetadata `json:"metadata"`
		Spec       kubeJobSpec  `json:"spec"`
	}
	kubeMetadata struct {
		Name      string            `json:"name"`
		Namespace string            `json:"namespace,omitempty"`
		Labels    map[string]string `json:"labels"`
	}
	kubeJobSpec struct {
		Suspend        bool   `json:"suspend,omitempty"`
		CompletionMode string `json:"completionMode"`
		Completions    int    `json:"completions"`
		Parallelism    int    `json:"parallelism"`
		Retries        int    `json:"backoffLimitPerIndex"`
		FailurePolicy  struct {
			Rules []kubeRule `json:"rules"`
		} `json:"podFailurePolicy"`
		Template struct {
			Metadata struct {
				Labels map[string]string `json:"labels"`
			} `json:"metadata"`
			Spec kubePod `json:"spec"`
		} `json:"template"`
	}
	kubeRule struct {
		Action     string          `json:"action"`
		ExitCodes  kubeExitCodes   `json:"onExitCodes,omitzero"`
		Conditions []kubeCondition `json:"onPodConditions,omitempty"`
	}
	kubeExitCodes struct {
		Operator string `json:"operator"`
		Values   []int  `json:"values"`
	}
	kubeCondition struct {
		Type   string `json:"type"`
		Status string `json:"status"`
	}
	kubePod struct {
		RestartPolicy  string          `json:"restartPolicy"`
		ServiceAccount string          `json:"serviceAccountName,omitempty"`
		GraceSeconds   int             `json:"terminationGracePeriodSeconds"`
		Deadline       int64           `json:"activeDeadlineSeconds"`
		Containers     []kubeContainer `json:"containers"`
	}
	kubeContainer struct {
		Name      string     `json:"name"`
		Image     string     `json:"image"`
		Args      []string   `json:"args"`
		Env       []variable `json:"env,omitempty"`
		Resources struct {
			Requests map[string]string `json:"requests"`
			Limits   map[string]string `json:"limits"`
		} `json:"resources"`
	}
)

// kubeRules do not count a lost node or a drained worker as a try.
var kubeRules = []kubeRule{
	{Action: "Ignore", Conditions: []kubeCondition{{"DisruptionTarget", "True"}}},
	{Action: "Ignore", ExitCodes: kubeExitCodes{"In", []int{ExitInterrupted}}},
	{Action: "FailJob", ExitCodes: kubeExitCodes{"In", []int{ExitRefused}}},
}

// unexpanded keeps Kubernetes from reading $(NAME) as a variable.
func unexpanded(text string) string { return strings.ReplaceAll(text, "$", "$$") }

func (t *Target) kubeJob(f *Fleet, step Step) kubeJob {
	const retries, secondsToExit = 3, 5
	size, args := f.array(step, arrayLimits[Kubernetes])
	worker := kubeContainer{Name: "warcmill", Image: t.Image}
	for _, arg := range args {
		worker.Args = append(worker.Args, unexpanded(arg))
	}
	for _, v := range f.variables() {
		worker.Env = append(worker.Env, variable{v.Name, unexpanded(v.Value)})
	}
	// A pod that exhausts its node is evicted as a DisruptionTarget, and so would be
	// tried without end. One that exceeds its own limit is counted.
	const diskPerCore = 4 << 30
	disk := cmp.Or(t.Disk, int64(f.Cores)*diskPerCore)
	worker.Resources.Limits = map[string]string{"memory": fmt.Sprint(mebibytes(t.Memory), "Mi"), "ephemeral-storage": fmt.Sprint(mebibytes(disk), "Mi")}
	worker.Resources.Requests = maps.Clone(worker.Resources.Limits)
	worker.Resources.Requests["cpu"] = strconv.Itoa(f.Cores)
	spec := kubeJobSpec{CompletionMode: "Indexed", Completions: size, Parallelism: size, Retries: retries}
	spec.FailurePolicy.Rules = kubeRules
	spec.Template.Spec = kubePod{"Never", t.Role, int(math.Ceil(t.Grace.Seconds())) + secondsToExit, t.seconds(f, step, size), []kubeContainer{worker}}
	spec.Template.Metadata.Labels = f.tags()
	return kubeJob{"batch/v1", "Job", kubeMetadata{f.Name() + "-" + step.Name, t.Queue, f.tags()}, spec}
}

// kubePhase waits by polling, because "kubectl wait" takes only one condition.
const kubePhase = `
# phase NAME creates the Job on standard input, in place of one that has failed,
# and waits for its end.
phase() {
	case $(conditions "$1") in
	*Complete*) return ;;
	*Failed*) kube delete job "$1" </dev/null ;;
	esac
	kube apply -f -
	while :; do
		case $(conditions "$1" || echo Unknown) in
		*Complete*) return ;;
		*Failed*) echo "$1 failed; \"warcmill status\" names the causes" >&2; exit 1 ;;
		"") echo "$1 was deleted" >&2; exit 1 ;;
		esac
		sleep 5
	done
}

conditions() {
	kube get job "$1" --ignore-not-found -o 'jsonpath={.kind} {.status.conditions[?(@.status=="True")].type}' </dev/null
}
`

func (t *Target) kubernetes(f *Fleet) (string, error) {
	list := kubeList{APIVersion: "v1", Kind: "List"}
	for i, step := range f.Steps() {
		job := t.kubeJob(f, step)
		job.Spec.Suspend = t.Bare && i > 0 // a Job cannot depend on another
		list.Items = append(list.Items, job)
	}
	if t.Bare {
		return indented(list)
	}
	kubectl := []string{"kubectl"}
	if t.Queue != "" {
		kubectl = append(kubectl, "--namespace", t.Queue)
	}
	script := scriptHead(f, "runs the phases as Kubernetes Jobs, one after another.")
	script += "\nkube() { " + Quote(kubectl...) + " \"$@\"; }\n" + kubePhase
	for _, job := range list.Items {
		text, err := indented(job)
		if err != nil {
			return "", err
		}
		script += "\n" + hereDocument("phase "+job.Metadata.Name, text)
	}
	return script, nil
}

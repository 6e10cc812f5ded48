package fleet

import (
	"fmt"
	"strconv"
)

// These types follow the RegisterJobDefinition and SubmitJob requests.
type (
	batchDefinition struct {
		Name      string         `json:"jobDefinitionName"`
		Type      string         `json:"type"`
		Container batchContainer `json:"containerProperties"`
		Retry     batchRetry     `json:"retryStrategy"`
	}
	batchContainer struct {
		Image       string          `json:"image,omitempty"`
		Command     []string        `json:"command,omitempty"`
		Role        string          `json:"jobRoleArn,omitempty"`
		Environment []variable      `json:"environment,omitempty"`
		Resources   []batchResource `json:"resourceRequirements,omitempty"`
	}
	batchResource struct {
		Type  string `json:"type"`
		Value string `json:"value"`
	}
	batchRetry struct {
		Attempts int         `json:"attempts"`
		Rules    []batchRule `json:"evaluateOnExit"`
	}
	batchRule struct {
		StatusReason string `json:"onStatusReason,omitempty"`
		Reason       string `json:"onReason,omitempty"`
		ExitCode     string `json:"onExitCode,omitempty"`
		Action       string `json:"action"`
	}
	batchJob struct {
		Name       string            `json:"jobName"`
		Queue      string            `json:"jobQueue"`
		Definition string            `json:"jobDefinition"`
		Array      batchArray        `json:"arrayProperties,omitzero"`
		Overrides  batchContainer    `json:"containerOverrides"`
		Timeout    batchTimeout      `json:"timeout"`
		Tags       map[string]string `json:"tags"`
		// PropagateTags puts the tags on the tasks that are billed.
		PropagateTags bool `json:"propagateTags"`
	}
	batchTimeout struct {
		Seconds int64 `json:"attemptDurationSeconds"`
	}
	batchArray struct {
		Size int `json:"size"`
	}
	// batchRun is the bare form. Each job is to depend on the one before.
	batchRun struct {
		Definition batchDefinition `json:"jobDefinition"`
		Jobs       []batchJob      `json:"jobs"`
	}
)

// batchRetries has as many attempts as Batch allows. Without the last rule, any
// other failure would be retried too.
var batchRetries = batchRetry{Attempts: 10, Rules: []batchRule{
	{StatusReason: "Host EC2*", Action: "RETRY"},
	{ExitCode: strconv.Itoa(ExitInterrupted), Action: "RETRY"},
	{Reason: "Cannot*", Action: "RETRY"}, // Batch could not pull, start or inspect the container.
	{Reason: "*", Action: "EXIT"},
}}

func (t *Target) batchRun(f *Fleet) batchRun {
	run := batchRun{Definition: batchDefinition{Name: f.Name(), Type: "container", Retry: batchRetries, Container: batchContainer{
		Image: t.Image, Command: []string{"version"}, Role: t.Role, Environment: f.variables(),
		Resources: []batchResource{{"VCPU", strconv.Itoa(f.Cores)}, {"MEMORY", strconv.FormatInt(mebibytes(t.Memory), 10)}},
	}}}
	for _, step := range f.Steps() {
		size, args := f.array(step, arrayLimits[Batch])
		job := batchJob{Name: f.Name() + "-" + step.Name, Queue: t.Queue, Definition: f.Name(), Overrides: batchContainer{Command: args}}
		job.Timeout.Seconds = t.seconds(f, step, size)
		job.Tags, job.PropagateTags = f.tags(), true
		if size > 1 { // Batch has no arrays of one.
			job.Array.Size = size
		}
		run.Jobs = append(run.Jobs, job)
	}
	return run
}

func (t *Target) batch(f *Fleet) (string, error) {
	run := t.batchRun(f)
	if t.Bare {
		return indented(run)
	}
	text, err := indented(run.Definition)
	if err != nil {
		return "", err
	}
	script := scriptHead(f, "submits the phases to AWS Batch, each to follow the one before.")
	script += "\naws batch register-job-definition --query jobDefinitionArn --output text --cli-input-json " + Quote(text) + "\n"
	after := ""
	for _, job := range run.Jobs {
		if text, err = indented(job); err != nil {
			return "", err
		}
		script += fmt.Sprintf("\njob=$(aws batch submit-job --query jobId --output text%s --cli-input-json %s)\necho \"%s: $job\"\n", after, Quote(text), job.Name)
		after = ` --depends-on "jobId=$job"`
	}
	return script, nil
}

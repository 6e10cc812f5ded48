package fleet

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/batch"
)

// awkward must reach workers as it is, through every layer of quoting.
const awkward = `o'u"t $(HOME) $HOME ` + "`id`" + ` %a;&é`

// fakeAWS saves the arguments of each call, and prints its number as the id.
const fakeAWS = `#!/bin/sh
n=$(ls calls | wc -l)
printf '%s\0' "$@" >"calls/$((n))"
echo "id-$((n))"
`

// install puts a script first on the PATH.
func (w *world) install(name, script string) {
	w.Write("bin/"+name, []byte(script))
	must(w.t, os.Chmod(w.Path("bin/"+name), 0o755))
	w.Env = append(w.Env, "PATH="+w.Path("bin")+":"+os.Getenv("PATH"))
}

func decodeStrictly[T any](t *testing.T, text string) *T {
	t.Helper()
	value, decoder := new(T), json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	must(t, decoder.Decode(value))
	return value
}

func (w *world) emit(line string, more ...string) string {
	w.t.Helper()
	return w.Run(0, slices.Concat(w.args(line), []string{"-o", w.at(awkward), "--env", "NOTE=" + awkward}, more)...).Stdout
}

func TestBatchDefinitionsFitTheSDKAndCompleteTheRun(t *testing.T) {
	w := onS3(t, 5)
	const job = "anchors @in --partitions 3 --top 4"
	w.run(0, "run "+job+" -o @local")
	const plan = "plan " + job + " --emit batch --image example.com/warcmill:1 --role arn:aws:iam::111122223333:role/warcmill --workers 2"
	w.Write("submit.sh", []byte(w.emit(plan, "--queue", awkward)))
	w.install("aws", fakeAWS)
	must(t, os.Mkdir(w.Path("calls"), 0o777))
	start(t, w.program("sh", "submit.sh")).exits(0)
	argument := func(call int, flag string) string {
		args := strings.Split(w.Read(fmt.Sprint("calls/", call)), "\x00")
		if at := slices.Index(args, flag); at >= 0 {
			return args[at+1]
		}
		return ""
	}

	// The SDK's client checks that required fields are there before it sends.
	service := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) { fmt.Fprint(reply, "{}") }))
	defer service.Close()
	client := batch.New(batch.Options{BaseEndpoint: &service.URL, Region: "us-east-1", Credentials: aws.AnonymousCredentials{}})
	definition := decodeStrictly[batch.RegisterJobDefinitionInput](t, argument(0, "--cli-input-json"))
	_, err := client.RegisterJobDefinition(t.Context(), definition)
	must(t, err)
	rules := definition.RetryStrategy.EvaluateOnExit
	if *rules[0].OnStatusReason != "Host EC2*" || *rules[1].OnExitCode != "75" || rules[1].Action != "RETRY" || rules[len(rules)-1].Action != "EXIT" ||
		len(rules) > 5 || *definition.ContainerProperties.Environment[0].Value != awkward {
		t.Errorf("definition: %s", argument(0, "--cli-input-json"))
	}

	after := ""
	for i, size := range []int{3, 2, 0, 0} {
		submit := decodeStrictly[batch.SubmitJobInput](t, argument(i+1, "--cli-input-json"))
		_, err := client.SubmitJob(t.Context(), submit)
		must(t, err)
		if argument(i+1, "--depends-on") != after || *submit.JobQueue != awkward || *submit.JobDefinition != *definition.JobDefinitionName ||
			(submit.ArrayProperties == nil) != (size == 0) || size > 0 && int(*submit.ArrayProperties.Size) != size {
			t.Fatalf("call %d: %s", i+1, w.Read(fmt.Sprint("calls/", i+1)))
		}
		after = fmt.Sprint("jobId=id-", i+1)
		for index := range max(size, 1) {
			child := w.Command(submit.ContainerOverrides.Command...)
			if size > 0 {
				child.Env = append(child.Env, fmt.Sprint("AWS_BATCH_JOB_ARRAY_INDEX=", index))
			}
			start(t, child).exits(0)
		}
	}
	w.sameAnswer(awkward, "local")

	bare := decodeStrictly[struct {
		JobDefinition batch.RegisterJobDefinitionInput
		Jobs          []batch.SubmitJobInput
	}](t, w.emit(plan+" --queue q --bare"))
	if len(bare.Jobs) != 4 {
		t.Errorf("--bare has %d jobs", len(bare.Jobs))
	}
}

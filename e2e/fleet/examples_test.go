package fleet

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/storetest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func example(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join(testenv.Root(), "examples", "fleet", name))
	must(t, err)
	return string(data)
}

// fakeInstanceAWS fetches the test's own program, and logs any other call.
const fakeInstanceAWS = `#!/bin/sh
if [ "$1" = s3 ]; then ln -s "$PROGRAM" "$4"; else echo "$@" >>aws.log; fi
`

// MinIO stands in for both buckets, and enforces the policy.
func TestUserDataCompletesARunUnderThePolicy(t *testing.T) {
	minio := storetest.StartMinIO(t)
	minio.Setenv(t)
	w := &world{Shell: clitest.New(t), t: t, store: store.New(store.Options{}), root: minio.NamedBucket(t, "my-bucket"), proxy: minio.Proxy(t)}
	crawl, key := minio.NamedBucket(t, "commoncrawl"), mirror.Key("CC-MAIN-2025-05", mirror.WAT, 0, 0)
	w.Write("a.warc.gz", site(0))
	w.run(0, "convert a.warc.gz --as wat -o a.wat.gz")
	for name, data := range map[string][]byte{
		key: []byte(w.Read("a.wat.gz")),
		"crawl-data/CC-MAIN-2025-05/wat.paths.gz": mirror.Listing([]string{key}),
	} {
		must(t, store.Put(t.Context(), w.store, store.Join(crawl, name), data))
	}
	tokens := sts.New(sts.Options{BaseEndpoint: &minio.URL, Region: "us-east-1", Credentials: minio.Client.Options().Credentials})
	role, err := tokens.AssumeRole(t.Context(), &sts.AssumeRoleInput{
		RoleArn: aws.String("arn:aws:iam::111122223333:role/warcmill"), RoleSessionName: aws.String("test"),
		Policy: aws.String(strings.Join(words(example(t, "iam-policy.json")), "")),
	})
	must(t, err)
	w.Env = append(append(w.Env, w.proxy.Env()...), "AWS_ACCESS_KEY_ID="+*role.Credentials.AccessKeyId,
		"AWS_SECRET_ACCESS_KEY="+*role.Credentials.SecretAccessKey, "AWS_SESSION_TOKEN="+*role.Credentials.SessionToken,
		"PROGRAM="+w.Command().Path)
	w.install("aws", fakeInstanceAWS)
	instance := w.mockMetadata()

	w.proxy.Inject(storetest.Fault{Op: "PutObject", Key: "_manifest", Times: 1, Status: 403, Code: "AccessDenied"})
	p := start(t, w.program("sh", "-c", example(t, "user-data.sh")))
	p.exits(0)
	if w.answer("runs/anchors"); !strings.Contains(p.said(), "resumed after") || !strings.Contains(w.Read("aws.log"), "--desired-capacity 0") || instance.requests.Load() == 0 {
		t.Errorf("the script said %s", p.said())
	}
	w.run(0, "plan anchors a.warc.gz -o @runs/anchors --overwrite")
	w.complete("@runs/anchors")
	w.run(1, "plan anchors a.warc.gz -o @elsewhere")

	_, err = minio.Client.PutBucketLifecycleConfiguration(t.Context(), &s3.PutBucketLifecycleConfigurationInput{
		Bucket: aws.String("my-bucket"), LifecycleConfiguration: decodeStrictly[types.BucketLifecycleConfiguration](t, example(t, "lifecycle.json")),
	})
	must(t, err)
}

func TestTheTemplatePassesCfnLint(t *testing.T) {
	t.Parallel()
	lint := exec.CommandContext(t.Context(), testenv.Program(t, "cfn-lint"), "--regions", "us-east-1", "--include-checks", "I", "--template", "fleet.yaml")
	lint.Dir = filepath.Join(testenv.Root(), "examples", "fleet")
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	// The policy is the one that MinIO enforces in a test.
	template := example(t, "fleet.yaml")
	for _, action := range regexp.MustCompile(`s3:[A-Z]\w+`).FindAllString(example(t, "iam-policy.json"), -1) {
		if !regexp.MustCompile(action + `\b`).MatchString(template) {
			t.Errorf("the template lacks %s", action)
		}
	}
}

// Package storetest gives tests a real MinIO, and a proxy that puts faults
// between it and its clients.
package storetest

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// The keys that MinIO is started with.
const (
	AccessKey = "testkey"
	SecretKey = "testsecret123"
)

// Endpoint is the URL of an S3 service on loopback.
type Endpoint struct{ URL string }

// Env returns NAME=value pairs that point a process at the endpoint, and away
// from the user's AWS configuration. They go after os.Environ().
func (e Endpoint) Env() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + e.URL, "AWS_ENDPOINT_URL_S3=", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=",
		"AWS_ACCESS_KEY_ID=" + AccessKey, "AWS_SECRET_ACCESS_KEY=" + SecretKey, "AWS_SESSION_TOKEN=",
		"AWS_REGION=us-east-1", "AWS_DEFAULT_REGION=", "AWS_PROFILE=", "AWS_DEFAULT_PROFILE=", "AWS_CA_BUNDLE=",
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"AWS_EC2_METADATA_DISABLED=true", "AWS_WEB_IDENTITY_TOKEN_FILE=",
		"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI=", "AWS_CONTAINER_CREDENTIALS_FULL_URI=",
		"WARCMILL_S3_BUCKETS=", "WARCMILL_S3_ENDPOINT_URL=", "WARCMILL_REQUESTER_PAYS=",
	}
}

// Setenv applies Env to this process until the test ends. A store reads it when
// it first uses S3.
func (e Endpoint) Setenv(t testing.TB) {
	for _, pair := range e.Env() {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}

// MinIO is a running server.
type MinIO struct {
	Endpoint
	// Client reaches the server directly, to set up and inspect.
	Client  *s3.Client
	buckets atomic.Int64
}

// StartMinIO starts a server that ends with the test, with env added to its
// environment. That takes about a second, so subtests should share one. Without
// the program the test is skipped, except in CI.
func StartMinIO(t testing.TB, env ...string) *MinIO {
	t.Helper()
	program := testenv.Program(t, "minio")
	dir := t.TempDir()
	server, stop, err := Launch(program, dir, env...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return server
}

// Launch is StartMinIO outside a test. The server keeps its files in dir.
func Launch(program, dir string, env ...string) (_ *MinIO, stop func(), err error) {
	for range 3 { // another process can take the port before MinIO does
		var url string
		if url, stop, err = launch(program, dir, env); err == nil {
			return &MinIO{Endpoint: Endpoint{url}, Client: s3.New(s3.Options{
				BaseEndpoint: &url, UsePathStyle: true, Region: region(env),
				Credentials: credentials.NewStaticCredentialsProvider(AccessKey, SecretKey, ""),
			})}, stop, nil
		}
	}
	return nil, nil, err
}

func region(env []string) string {
	for _, pair := range env {
		if name, ok := strings.CutPrefix(pair, "MINIO_SITE_REGION="); ok {
			return name
		}
	}
	return "us-east-1"
}

func launch(program, dir string, env []string) (url string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	address := listener.Addr().String()
	_ = listener.Close()

	var output bytes.Buffer
	cmd := exec.Command(program, "server", "--quiet", "--address", address,
		"--certs-dir", filepath.Join(dir, "certs"), filepath.Join(dir, "data"))
	cmd.Env = append([]string{
		"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "MINIO_ROOT_USER=" + AccessKey, "MINIO_ROOT_PASSWORD=" + SecretKey,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
	}, env...)
	cmd.Stdout, cmd.Stderr = &output, &output
	testenv.EndWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	exited := make(chan struct{})
	go func() { _ = cmd.Wait(); close(exited) }()
	stop = func() { _ = cmd.Process.Kill(); <-exited }

	url, deadline := "http://"+address, time.After(2*time.Minute)
	for !ready(url) {
		select {
		case <-time.After(25 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
			stop()
		}
		return "", nil, fmt.Errorf("MinIO did not start: %s", &output)
	}
	return url, stop, nil
}

func ready(url string) bool {
	resp, err := (&http.Client{Timeout: 5 * time.Second}).Get(url + "/minio/health/cluster")
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}

// Bucket makes a new, empty bucket and returns its s3:// URL.
func (m *MinIO) Bucket(t testing.TB) string {
	t.Helper()
	return m.NamedBucket(t, fmt.Sprintf("bucket-%d", m.buckets.Add(1)))
}

// NamedBucket is like Bucket, for a test that needs a name such as commoncrawl.
func (m *MinIO) NamedBucket(t testing.TB, name string) string {
	t.Helper()
	if _, err := m.Client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name}); err != nil {
		t.Fatal(err)
	}
	return "s3://" + name
}

// Uploads returns the keys of the unfinished multipart uploads in the bucket of
// an s3:// URL. It works in a cleanup function too.
func (m *MinIO) Uploads(t testing.TB, url string) []string {
	t.Helper()
	name, _, _ := strings.Cut(strings.TrimPrefix(url, "s3://"), "/")
	out, err := m.Client.ListMultipartUploads(context.WithoutCancel(t.Context()), &s3.ListMultipartUploadsInput{Bucket: &name})
	if err != nil {
		t.Fatal(err)
	}
	var keys []string
	for _, upload := range out.Uploads {
		keys = append(keys, aws.ToString(upload.Key))
	}
	return keys
}

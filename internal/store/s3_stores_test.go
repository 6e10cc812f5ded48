package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/storetest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func s3Error(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>Injected.</Message></Error>", code)
}

func signedBy(req *http.Request, key string) bool {
	return strings.Contains(req.Header.Get("Authorization"), "Credential="+key+"/")
}

// withoutKeys points S3 at a server, and leaves the credentials to the test.
func withoutKeys(t *testing.T, handler http.HandlerFunc) {
	storetest.Endpoint{URL: serve(t, handler)}.Setenv(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
}

func TestExpiredCredentialsAreRenewed(t *testing.T) {
	for variable, config := range map[string]string{
		"AWS_CONFIG_FILE":             "[default]\ncredential_process = cat DIR/keys.json\n",
		"AWS_SHARED_CREDENTIALS_FILE": "[default]\naws_access_key_id = KEY\naws_secret_access_key = secret\n",
	} {
		dir := t.TempDir()
		var valid atomic.Pointer[string]
		issue := func(key string) {
			valid.Store(&key)
			check(t, os.WriteFile(dir+"/keys.json", fmt.Appendf(nil, `{"Version":1,"AccessKeyId":%q,"SecretAccessKey":"secret"}`, key), 0o600))
			check(t, os.WriteFile(dir+"/config", []byte(strings.NewReplacer("DIR", dir, "KEY", key).Replace(config)), 0o600))
		}
		withoutKeys(t, func(w http.ResponseWriter, req *http.Request) {
			if !signedBy(req, *valid.Load()) {
				s3Error(w, http.StatusBadRequest, "ExpiredToken")
			}
		})
		t.Setenv(variable, dir+"/config")
		s := New(quick)
		for i, use := range []func() error{
			func() error { return Put(t.Context(), s, "s3://bucket/a", nil) },
			func() error { return Put(t.Context(), s, "s3://bucket/b", nil) },
			func() error { _, err := s.Stat(t.Context(), "s3://bucket/a"); return err },
			func() error { _, err := ReadAll(t.Context(), s, "s3://bucket/a"); return err },
		} {
			issue(fmt.Sprint("key", i))
			if err := use(); err != nil {
				t.Errorf("%s, step %d: %v", variable, i, err)
			}
		}
	}
}

func TestRetriesThatCannotHelpAreFew(t *testing.T) {
	for code, status := range map[string]int{"ExpiredToken": 400, "RequestTimeTooSkewed": 403} {
		var requests atomic.Int64
		storetest.Endpoint{URL: serve(t, func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			s3Error(w, status, code)
		})}.Setenv(t)
		if wantError(t, Put(t.Context(), New(quick), "s3://bucket/a", nil), code); requests.Load() != 5 {
			t.Errorf("%s: %d requests", code, requests.Load())
		}
	}
}

func TestFirstCredentialsMayComeLate(t *testing.T) {
	testenv.Slow(t)
	for status, late := range map[int]bool{429: true, 503: true, 403: false} {
		var asked atomic.Int64
		withoutKeys(t, func(http.ResponseWriter, *http.Request) {})
		t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if asked.Add(1) <= 3 { // The SDK makes as many attempts itself.
				w.WriteHeader(status)
				return
			}
			fmt.Fprint(w, `{"AccessKeyId":"key","SecretAccessKey":"secret"}`)
		}))
		if err := Put(t.Context(), New(quick), "s3://bucket/a", nil); (err == nil) != late {
			t.Errorf("after %d: %v", status, err)
		}
	}
}

func TestRequestIsSignedAfterItsWait(t *testing.T) {
	var signer atomic.Value
	withoutKeys(t, func(_ http.ResponseWriter, req *http.Request) { signer.Store(req.Header.Get("Authorization")) })
	var issued atomic.Int64
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"AccessKeyId":"key%d","SecretAccessKey":"secret"}`, issued.Add(1))
	}))
	s := smallParts(Options{Connections: 1})
	o, err := s.s3.locate(t.Context(), "s3://bucket/a")
	check(t, err)
	o.credentials.reject(o.credentials.current())
	_, release, err := o.host.AwaitTurn(t.Context(), http.MethodPut)
	check(t, err)
	// A request that never gets its turn has no use for credentials.
	ctx, cancel := context.WithTimeout(t.Context(), 200*quick.Backoff)
	defer cancel()
	if err := Put(ctx, s, o.url, nil); !errors.Is(err, context.DeadlineExceeded) || issued.Load() != 1 {
		t.Errorf("%d credentials were fetched: %v", issued.Load(), err)
	}
	release()
	if check(t, Put(t.Context(), s, o.url, nil)); !strings.Contains(fmt.Sprint(signer.Load()), "key2/") {
		t.Error(signer.Load())
	}
}

func TestRequesterPays(t *testing.T) {
	storetest.Endpoint{URL: serve(t, func(w http.ResponseWriter, req *http.Request) {
		pays := req.Header.Get("X-Amz-Request-Payer") == "requester" && strings.Contains(req.Header.Get("Authorization"), "x-amz-request-payer")
		if pays != strings.HasPrefix(req.URL.Path, "/paid/") {
			s3Error(w, http.StatusForbidden, "AccessDenied")
		}
	})}.Setenv(t)
	_, err := ReadAll(t.Context(), New(quick), "s3://paid/a")
	wantError(t, err, requesterPays)
	for value, buckets := range map[string][]string{"true": {"paid"}, "other, s3://paid/": {"paid", "free"}, "0": {"free"}} {
		t.Setenv(requesterPays, value)
		for _, bucket := range buckets {
			wantContents(t, New(quick), "s3://"+bucket+"/a", nil)
		}
	}
}

func testSecondStore(t *testing.T, r rig) {
	storetest.Endpoint{URL: serve(t, func(w http.ResponseWriter, req *http.Request) {
		if !signedBy(req, "usual") || req.URL.Path != "/commoncrawl/file" {
			t.Errorf("the usual store got %s by %s", req.URL, req.Header.Get("Authorization"))
		}
		fmt.Fprint(w, "contents")
	})}.Setenv(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "usual")
	t.Setenv(secondEndpoint, r.proxy.URL)
	wantError(t, Put(t.Context(), New(quick), r.bucket+"/copy", nil), secondBuckets)
	t.Setenv(secondBuckets, *r.bucketName())
	wantError(t, Put(t.Context(), New(quick), r.bucket+"/copy", nil), secondAccessKey)
	t.Setenv(secondAccessKey, storetest.AccessKey)
	t.Setenv(secondSecretKey, storetest.SecretKey)
	check(t, r.Link(t.Context(), "s3://commoncrawl/file", r.bucket+"/copy"))
	wantContents(t, r, r.bucket+"/copy", []byte("contents"))
	if got, want := strings.Join(S3Settings(), " "), secondBuckets+"="+*r.bucketName()+" "+secondEndpoint+"="+r.proxy.URL; got != want {
		t.Errorf("the settings are %s", got)
	}
}

// behind puts MinIO behind a server that may answer a request itself.
func (r rig) behind(t *testing.T, answer func(http.ResponseWriter, *http.Request) bool) {
	target, err := url.Parse(r.minio.URL)
	check(t, err)
	minio := httputil.NewSingleHostReverseProxy(target)
	storetest.Endpoint{URL: serve(t, func(w http.ResponseWriter, req *http.Request) {
		if !answer(w, req) {
			minio.ServeHTTP(w, req)
		}
	})}.Setenv(t)
}

func testLikeR2(t *testing.T, r rig) {
	var copies atomic.Int64
	r.behind(t, func(w http.ResponseWriter, req *http.Request) bool {
		if req.Header.Get("X-Amz-Copy-Source-If-Match") != "" {
			s3Error(w, http.StatusNotImplemented, "NotImplemented")
			return true
		}
		if req.Header.Get("X-Amz-Copy-Source") != "" {
			copies.Add(1)
		}
		return false
	})
	if check(t, Probe(t.Context(), r, r.bucket)); copies.Load() != 1 {
		t.Errorf("%d copies on the server", copies.Load())
	}
	wantListing(t, r, r.bucket)
}

func TestR2GetsPartsOfOneSize(t *testing.T) {
	testenv.Slow(t)
	var mu sync.Mutex
	sizes := map[int64]int{}
	storetest.Endpoint{URL: serve(t, func(w http.ResponseWriter, req *http.Request) {
		size, _ := io.Copy(io.Discard, req.Body)
		mu.Lock()
		defer mu.Unlock()
		if req.Method == http.MethodPut {
			sizes[size]++
			return
		}
		fmt.Fprint(w, "<Result><UploadId>1</UploadId></Result>")
	})}.Setenv(t)
	t.Setenv("AWS_REGION", "auto")
	s := smallParts(quick)
	s.s3.sizes.part = 1
	if check(t, Put(t.Context(), s, "s3://bucket/a", make([]byte, 2020))); sizes[2] != 1010 {
		t.Errorf("parts by size: %v", sizes)
	}
}

func testStoreWithoutCopies(t *testing.T, r rig) {
	r.proxy.Inject(storetest.Fault{Op: "UploadPartCopy", Status: 501, Code: "NotImplemented"})
	check(t, Put(t.Context(), r, r.bucket+"/a", []byte("a")))
	check(t, r.Link(t.Context(), r.bucket+"/a", r.bucket+"/b"))
	wantContents(t, r, r.bucket+"/b", []byte("a"))
	r.proxy.Reset()
	r.proxy.Inject(storetest.Fault{Op: "UploadPartCopy", Status: 403, Code: "AccessDenied"})
	wantError(t, Probe(t.Context(), r, r.bucket), "copy within", "AccessDenied")
	wantListing(t, r, r.bucket, "a", "b")
}

func testSourceChangesDuringCopy(t *testing.T, r rig) {
	from, to := r.bucket+"/from", r.bucket+"/to"
	check(t, Put(t.Context(), r, from, noise(1, 5<<20+1)))
	r.proxy.Inject(storetest.Fault{Op: "UploadPartCopy", Times: 1, After: func() {
		if err := Replace(t.Context(), r, from, noise(2, 5<<20+1)); err != nil {
			t.Error(err)
		}
	}})
	if err := r.Link(t.Context(), from, to); !errors.Is(err, ErrChanged) {
		t.Error(err)
	}
	wantListing(t, r, r.bucket, "from")
}

// Google's front end rewrites Accept-Encoding, so a signature must not cover it.
func testLikeGCS(t *testing.T, r rig) {
	check(t, Put(t.Context(), r, r.bucket+"/a", []byte("a")))
	r.behind(t, func(_ http.ResponseWriter, req *http.Request) bool {
		if req.Header.Get("Accept-Encoding") != "identity" {
			t.Errorf("%s accepts %q", req.URL, req.Header.Get("Accept-Encoding"))
		}
		req.Header.Set("Accept-Encoding", "identity,gzip(gfe)")
		return false
	})
	s := New(quick)
	wantContents(t, s, r.bucket+"/a", []byte("a"))
	wantListing(t, s, r.bucket, "a")
	if _, err := s.Stat(t.Context(), r.bucket+"/b"); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

// Create sends nothing by itself.
func TestGCSIsNotWrittenTo(t *testing.T) {
	storetest.Endpoint{URL: "https://storage.googleapis.com"}.Setenv(t)
	_, err := New(impatient).Create(t.Context(), "s3://bucket/a")
	wantError(t, err, "Google Cloud Storage", "If-None-Match")
	_, err = New(impatient).Stat(t.Context(), "gs://bucket/a")
	wantError(t, err, "AWS_ENDPOINT_URL")
}

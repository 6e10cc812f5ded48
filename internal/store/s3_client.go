package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"

	"github.com/warcmill/warcmill/internal/store/polite"
)

// s3Store is the backend for s3:// URLs.
type s3Store struct {
	client *polite.Client
	sizes  s3Sizes
	// trustCopies lets tests take AWS's way of copying on another store.
	trustCopies bool

	mu        sync.Mutex
	awsConfig *awsConfig
	buckets   map[string]*bucket
}

// s3Sizes are fields so that tests can reach the large cases with small objects.
type s3Sizes struct {
	// part is the size of an upload's first parts, and copyPart that of a copy's.
	part, copyPart int64
	// singleCopy is the most that one request may copy.
	singleCopy int64
}

func newS3(client *polite.Client) *s3Store {
	return &s3Store{client: client, sizes: s3Sizes{part: 8 << 20, copyPart: 512 << 20, singleCopy: 5e9}}
}

// awsConfig is what the AWS configuration says, or why it is of no use.
type awsConfig struct {
	options s3.Options
	http    *http.Client
	err     error
}

func loadAWSConfig(ctx context.Context) *awsConfig {
	cfg, err := config.LoadDefaultConfig(ctx, config.WithLogger(logging.Nop{}), config.WithDefaultRegion("us-east-1"))
	if err != nil {
		return &awsConfig{err: errors.New("the AWS configuration is not usable: " + polite.Scrub(err.Error()))}
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return &awsConfig{err: credentialsError(err)}
	}
	options := s3.NewFromConfig(cfg).Options()
	// Package polite retries instead. The SDK gives up under sustained throttling,
	// and does not keep to the request budget.
	options.Retryer, options.RetryMaxAttempts = aws.NopRetryer{}, 0
	options.Credentials = retriedCredentials{cfg.Credentials}
	options.UsePathStyle = options.BaseEndpoint != nil
	// Content-MD5 guards uploads instead, since every store understands it.
	options.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	options.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	options.ContinueHeaderThresholdBytes = -1

	var trust *tls.Config // carries AWS_CA_BUNDLE
	if configured, ok := cfg.HTTPClient.(*awshttp.BuildableClient); ok {
		trust = &tls.Config{RootCAs: configured.GetTransport().TLSClientConfig.RootCAs}
	}
	return &awsConfig{options: options, http: &http.Client{
		Transport:     polite.NewTransport(trust),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// retriedCredentials makes a failure to renew credentials worth another attempt.
type retriedCredentials struct{ aws.CredentialsProvider }

func (r retriedCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := r.CredentialsProvider.Retrieve(ctx)
	if err != nil {
		err = polite.Transient(credentialsError(err))
	}
	return credentials, err
}

// bucket is the client for one bucket, in that bucket's region.
type bucket struct {
	name      string
	host      *polite.Host
	awsConfig *awsConfig
	api       atomic.Pointer[s3.Client]
	// exists is set once a reply has shown that the bucket exists.
	exists atomic.Bool
}

// Do sends the SDK's requests.
func (b *bucket) Do(req *http.Request) (*http.Response, error) {
	return b.host.Send(b.awsConfig.http, req)
}

func (b *bucket) setRegion(region string) {
	b.api.Store(s3.New(b.awsConfig.options, func(o *s3.Options) { o.Region, o.HTTPClient = region, b }))
}

// onAWS is false for a store that only speaks the protocol.
func (b *bucket) onAWS() bool { return b.awsConfig.options.BaseEndpoint == nil }

// s3Object is a key, or a prefix, in a bucket.
type s3Object struct {
	*bucket
	url, key string
}

func (s *s3Store) locate(ctx context.Context, name string) (s3Object, error) {
	_, rest, _ := strings.Cut(name, "://")
	bucketName, key, _ := strings.Cut(rest, "/")
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"
	if bucketName == "" || strings.Trim(bucketName, allowed) != "" {
		return s3Object{}, errors.New("not of the form s3://bucket/key; credentials and endpoints come from the AWS configuration")
	}
	b, err := s.bucket(ctx, bucketName)
	if err != nil && bucketName == commonCrawlBucket && ctx.Err() == nil {
		err = fmt.Errorf("%w; %w", err, errNeedsAccount)
	}
	return s3Object{b, name, key}, err
}

func (s *s3Store) bucket(ctx context.Context, name string) (*bucket, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.buckets[name]; b != nil {
		return b, nil
	}
	host, err := s.client.Host("s3://" + name)
	if err != nil {
		return nil, err
	}
	if s.awsConfig == nil {
		loaded := loadAWSConfig(ctx)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.awsConfig, s.buckets = loaded, map[string]*bucket{}
	}
	if s.awsConfig.err != nil {
		return nil, s.awsConfig.err
	}
	b := &bucket{name: name, host: host, awsConfig: s.awsConfig}
	if name == commonCrawlBucket && b.onAWS() {
		b.setRegion("us-east-1")
	} else {
		b.setRegion(cmp.Or(s.awsConfig.options.Region, "us-east-1"))
	}
	s.buckets[name] = b
	return b, nil
}

// attempt makes one call, and one more if the reply names another region.
func (b *bucket) attempt(ctx context.Context, call func(*s3.Client) error) error {
	api := b.api.Load()
	err := call(api)
	if region := regionNamedBy(err); region != "" && region != api.Options().Region {
		b.setRegion(region)
		err = call(b.api.Load())
	}
	if err == nil || errorCode(err) == "NoSuchKey" {
		b.exists.Store(true)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return b.translate(err)
}

// call repeats a call until it succeeds or fails for good.
func (o s3Object) call(ctx context.Context, call func(*s3.Client) error) error {
	return o.host.Retry(ctx, o.url, func() error { return o.attempt(ctx, call) })
}

// callAPI is call for a method of the SDK whose input can be sent again as it is.
func callAPI[In, Out any](ctx context.Context, o s3Object, method func(*s3.Client, context.Context, In, ...func(*s3.Options)) (Out, error), in In) (out Out, err error) {
	err = o.call(ctx, func(api *s3.Client) (err error) {
		out, err = method(api, ctx, in)
		return err
	})
	return out, err
}

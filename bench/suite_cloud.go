package main

import (
	"bytes"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/warcmill/warcmill/internal/testkit/storetest"
)

const realPair = "../../shared/samples/commoncrawl/pair-2026-12/"

// What TLS and S3 cost the client, and how much bandwidth keeps one core busy.
func init() {
	suites["cloud"] = func(s *suite) error { return errors.Join(s.overTheWire(), s.bandwidths()) }
}

func (s *suite) overTheWire() error {
	if !s.wants("wire") {
		return nil
	}
	d, err := corpus(s.session)
	if err != nil {
		return err
	}
	minio, stop, err := storetest.Launch("minio", filepath.Join(s.dir, "minio"))
	if err != nil {
		return err
	}
	defer stop()
	if err := s.upload(minio.Client, "corpus", d); err != nil {
		return err
	}
	backend, err := url.Parse(minio.URL)
	if err != nil {
		return err
	}
	web, secureS3 := httptest.NewTLSServer(http.FileServer(http.Dir(s.dir))), httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(backend))
	defer web.Close()
	defer secureS3.Close()
	roots := filepath.Join(s.dir, "roots.pem")
	if err := os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600); err != nil {
		return err
	}
	ways := []struct {
		name, prefix string
		endpoint     storetest.Endpoint
	}{
		{"disk", s.dir, minio.Endpoint},
		{"HTTPS", web.URL, minio.Endpoint},
		{"MinIO", "s3://corpus", minio.Endpoint},
		{"MinIO over TLS", "s3://corpus", storetest.Endpoint{URL: secureS3.URL}},
	}
	w := s.table(d, fmt.Sprintf("speed by the client's CPU time, side by side with the same job from disk, median of %d rounds", s.rounds), "HTTPS\tMinIO\tMinIO over TLS")
	defer w.Flush()
	for _, job := range []string{"grep -e newsletter", "anchors", "links"} {
		var cases []benchCase
		for _, way := range ways {
			inputs := strings.ReplaceAll(strings.Join(d.files, " "), s.dir, way.prefix)
			env := append(way.endpoint.Env(), "SSL_CERT_FILE="+roots)
			cases = append(cases, benchCase{program: warcmill, args: "run " + job + " " + inputs + " -o DIR/out --workers 1 --quiet", env: env})
		}
		if _, err := s.runOnce(d, cases[0], nil); err != nil {
			return err
		}
		fmt.Fprint(w, job)
		for _, remote := range cases[1:] {
			times, err := s.measurePair(d, cases[0], remote)
			if err != nil {
				return err
			}
			fmt.Fprintf(w, "\t%.2f", times.before.cpu.Seconds()/times.after.cpu.Seconds())
		}
		fmt.Fprintln(w)
	}
	return nil
}

func (s *suite) upload(client *s3.Client, bucket string, d *dataset) error {
	if _, err := client.CreateBucket(s.ctx, &s3.CreateBucketInput{Bucket: &bucket}); err != nil {
		return err
	}
	for _, file := range d.files {
		body, err := os.Open(file)
		if err != nil {
			return err
		}
		_, err = client.PutObject(s.ctx, &s3.PutObjectInput{Bucket: &bucket, Key: new(filepath.Base(file)), Body: body})
		if err := errors.Join(err, body.Close()); err != nil {
			return err
		}
	}
	return nil
}

func realWAT(s *session) (*dataset, error) {
	return s.repeated([]string{realPair + "sample.wat.gz"}, 30*s.repeat)
}

// realWET is gzipped record by record, as Common Crawl's files are.
func realWET(s *session) (*dataset, error) {
	whole, err := os.ReadFile(realPair + "test.wet")
	if err != nil {
		return nil, err
	}
	plain := new(dataset)
	err = s.addFile(plain, "plain.wet", func(w io.Writer) error {
		_, err := w.Write(whole[:bytes.LastIndex(whole, []byte("WARC/1.0\r\n"))]) // The last record is cut short.
		return err
	})
	if err != nil {
		return nil, err
	}
	packed, err := s.rewritten(plain, "convert --compress gzip", "wet.gz")
	if err != nil {
		return nil, err
	}
	return s.repeated(packed.files, 30*s.repeat)
}

func (s *suite) bandwidths() error {
	if !s.wants("bandwidth") {
		return nil
	}
	w := s.table(new(dataset), fmt.Sprintf("compressed input that one core takes, best of %d rounds", s.rounds), "MB/s\tMbit/s")
	defer w.Flush()
	for _, kind := range []struct {
		name  string
		input source
		jobs  []string
	}{
		{"WARC", corpus, []string{"grep -e newsletter", "anchors", "text --main"}},
		{"WAT", realWAT, []string{"anchors", "links"}},
		{"WET", realWET, []string{"grep -e newsletter --in text", "words"}},
	} {
		d, err := kind.input(s.session)
		if err != nil {
			return err
		}
		var cases []benchCase
		for _, job := range kind.jobs {
			cases = append(cases, benchCase{name: kind.name + ", " + job, program: warcmill, args: "run " + job + " FILES --workers 1 --quiet"})
		}
		results, err := s.measure(d, cases)
		stored, sizeErr := d.stored()
		if err := errors.Join(err, sizeErr); err != nil {
			return err
		}
		for _, r := range results {
			rate := float64(stored) / 1e6 / r.runs[0].cpu.Seconds()
			fmt.Fprintf(w, "%s\t%.0f\t%.0f\n", r.name, rate, 8*rate)
		}
	}
	return nil
}

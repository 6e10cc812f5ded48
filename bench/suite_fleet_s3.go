package main

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// memoryS3 is one bucket, with just what a run uses of S3. It counts requests
// at a fraction of the cost of a real server.
type memoryS3 struct {
	mu      sync.Mutex
	objects map[string][]byte
	// uploads holds parts by upload id and number.
	uploads    map[string]map[int][]byte
	lastUpload int
	// listed holds the sorted keys of the last prefix, for its later pages.
	listed       []string
	listedPrefix string
	traffic      traffic
}

type traffic struct{ reads, writes, lists, bytes int }

func newMemoryS3() *memoryS3 {
	return &memoryS3{objects: map[string][]byte{}, uploads: map[string]map[int][]byte{}}
}

func (m *memoryS3) takeTraffic() (t traffic) {
	m.mu.Lock()
	defer m.mu.Unlock()
	t, m.traffic = m.traffic, traffic{}
	return t
}

func (m *memoryS3) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	_, key, _ := strings.Cut(req.URL.Path[1:], "/")
	query := req.URL.Query()
	w.Header().Set("ETag", `"1"`)
	m.mu.Lock()
	defer m.mu.Unlock()
	data, exists := m.objects[key]
	switch reads := req.Method == http.MethodGet || req.Method == http.MethodHead; {
	case !reads:
		m.traffic.writes++
		if exists && req.Header.Get("If-None-Match") != "" {
			w.WriteHeader(http.StatusPreconditionFailed)
			fmt.Fprint(w, "<Error><Code>PreconditionFailed</Code></Error>")
		} else {
			m.write(w, req, key, body)
		}
	case key == "":
		m.traffic.lists++
		m.list(w, query)
	case !exists:
		m.traffic.reads++
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, "<Error><Code>NoSuchKey</Code></Error>")
	default:
		m.traffic.reads++
		w.Header().Set("Content-Type", "application/octet-stream")
		http.ServeContent(w, req, "", time.Time{}, bytes.NewReader(data))
		if sent, _ := strconv.Atoi(w.Header().Get("Content-Length")); req.Method == http.MethodGet {
			m.traffic.bytes += sent
		}
	}
}

func (m *memoryS3) write(w io.Writer, req *http.Request, key string, body []byte) {
	query := req.URL.Query()
	switch upload := query.Get("uploadId"); {
	case query.Has("delete"):
		var doomed struct {
			Keys []string `xml:"Object>Key"`
		}
		_ = xml.Unmarshal(body, &doomed)
		for _, key := range doomed.Keys {
			delete(m.objects, key)
		}
		fmt.Fprint(w, "<DeleteResult/>")
	case req.Method == http.MethodDelete && query.Has("uploadId"):
		delete(m.uploads, upload)
	case req.Method == http.MethodDelete:
		delete(m.objects, key)
	case query.Has("uploads"):
		m.lastUpload++
		m.uploads[strconv.Itoa(m.lastUpload)] = map[int][]byte{}
		fmt.Fprintf(w, "<InitiateMultipartUploadResult><UploadId>%d</UploadId></InitiateMultipartUploadResult>", m.lastUpload)
	case query.Has("partNumber"):
		if source := req.Header.Get("X-Amz-Copy-Source"); source != "" { // always of a whole object, at these sizes
			body = m.objects[strings.TrimPrefix(source, "b/")]
			fmt.Fprint(w, "<CopyPartResult><ETag>1</ETag></CopyPartResult>")
		}
		number, _ := strconv.Atoi(query.Get("partNumber"))
		m.uploads[upload][number] = body
	case query.Has("uploadId"):
		var whole []byte
		for i := range len(m.uploads[upload]) {
			whole = append(whole, m.uploads[upload][i+1]...)
		}
		m.objects[key] = whole
		delete(m.uploads, upload)
		fmt.Fprint(w, "<CompleteMultipartUploadResult><ETag>1</ETag></CompleteMultipartUploadResult>")
	default:
		m.objects[key] = body
	}
}

func (m *memoryS3) list(w io.Writer, query url.Values) {
	const pageSize = 1000
	if query.Has("uploads") {
		fmt.Fprint(w, "<ListMultipartUploadsResult/>")
		return
	}
	token := query.Get("continuation-token")
	if prefix := query.Get("prefix"); token == "" || prefix != m.listedPrefix {
		m.listed, m.listedPrefix = nil, prefix
		for key := range m.objects {
			if strings.HasPrefix(key, prefix) {
				m.listed = append(m.listed, key)
			}
		}
		slices.Sort(m.listed)
	}
	from, _ := slices.BinarySearch(m.listed, token)
	to := min(from+pageSize, len(m.listed))
	fmt.Fprintf(w, "<ListBucketResult><IsTruncated>%t</IsTruncated>", to < len(m.listed))
	if to < len(m.listed) {
		fmt.Fprintf(w, "<NextContinuationToken>%s</NextContinuationToken>", m.listed[to])
	}
	for _, key := range m.listed[from:to] {
		fmt.Fprintf(w, `<Contents><Key>%s</Key><Size>%d</Size><ETag>"1"</ETag></Contents>`, key, len(m.objects[key]))
	}
	fmt.Fprint(w, "</ListBucketResult>")
}

//go:build unix

package databases

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/testkit/dbtest"
)

type openSearch struct{ *dbtest.OpenSearch }

func (o openSearch) address() string { return o.Address }

func (openSearch) target(address, name string) []string {
	return []string{"-o", "opensearch+http://" + address + "/" + name}
}

func (o openSearch) documents(t *testing.T, name string) string {
	o.Do(t, http.MethodPost, "/"+name+"/_refresh", "")
	var reply struct {
		Hits struct {
			Hits []struct {
				Source json.RawMessage `json:"_source"`
			}
		}
	}
	if err := json.Unmarshal([]byte(o.Do(t, http.MethodGet, "/"+name+"/_search?size=10000", "")), &reply); err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for _, hit := range reply.Hits.Hits {
		all.Write(hit.Source)
	}
	return all.String()
}

func (o openSearch) empty(t *testing.T, name string) {
	o.Do(t, http.MethodPost, "/"+name+"/_delete_by_query", `{"query":{"match_all":{}}}`)
}

func (o openSearch) drop(t *testing.T, name string) { o.Do(t, http.MethodDelete, "/"+name, "") }

func (s *shell) do(method, endpoint, body string) string {
	s.t.Helper()
	return s.server.(openSearch).Do(s.t, method, "/"+s.name+endpoint, body)
}

// proxy returns a server that is not started yet. It passes on each request that front does not answer.
func (s *shell) proxy(front func(w http.ResponseWriter, r *http.Request) (answered bool)) *httptest.Server {
	behind := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.server.address()})
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !front(w, r) {
			behind.ServeHTTP(w, r)
		}
	}))
	proxy.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.t.Cleanup(proxy.Close)
	return proxy
}

func TestOpenSearch(t *testing.T) {
	t.Parallel()
	// Most batches of the corpus are over this limit.
	server := openSearch{dbtest.StartOpenSearch(t, "http.max_content_length=3mb")}
	testPromises(t, server)
	for name, test := range map[string]func(*shell){
		"Types": testFieldTypes, "Names": testIndexNames, "Fit": testIndexFit, "Refusals": testIndexRefusals, "OtherIDs": testOtherIDs,
		"Overload": testOverload, "Security": testSecurity, "DeletedMidway": testDeletedMidway,
	} {
		t.Run(name, func(t *testing.T) { test(newShell(t, server)) })
	}
}

// writeBinary writes a row with what only Parquet and Arrow can hold.
func writeBinary(s *shell, name string) {
	var file bytes.Buffer
	columns := []table.Column{{Name: "data", Type: table.Binary}, {Name: "f", Type: table.Float}}
	w, err := table.NewWriter(&file, table.Parquet, columns, table.Options{})
	s.must(err)
	s.must(w.Write([]table.Cell{{Text: []byte("\x00\xff\\")}, {Float: math.Inf(1)}}))
	s.must(w.Close())
	s.Write(name, file.Bytes())
}

func testFieldTypes(s *shell) {
	s.write("in.jsonl", everyType...)
	s.write("more.jsonl", `{"j":"text","s":"a\u0000`+strings.Repeat("b", 40_000)+`"}`, `{"j":[1,{"a.b":2}]}`)
	writeBinary(s, "in.parquet")
	s.export(0, "in.jsonl").Says("2 loaded in")
	s.holds("s,i,f,b,t,j,l", values(s.t, strings.Join(everyType, "\n"), "s,i,f,b,t,j,l")...)
	s.export(0, "more.jsonl in.parquet").Says("3 loaded, 1 of them mended")
	s.equal(s.do(http.MethodGet, "/_mapping?filter_path=*.mappings.properties.*.type", ""), `{"types":{"mappings":{"properties":{"b":{"type":"boolean"},`+
		`"data":{"type":"binary"},"f":{"type":"double"},"i":{"type":"long"},"j":{"type":"object"},"l":{"type":"text"},"s":{"type":"text"},"t":{"type":"date"}}}}}`)
	s.equal(s.do(http.MethodGet, "/_count?filter_path=count&q=l.keyword:NULL", ""), `{"count":1}`)
}

func testIndexNames(s *shell) {
	s.write("in.jsonl", `{"A \"b\"":1,"a.b":2,"_id":3}`)
	s.export(2, "in.jsonl").Says(`the dot in "a.b"`)
	s.export(2, "in.jsonl --fields _id").Says(`"_id"`)
	s.export(0, "in.jsonl", "--fields", `A "b"`)
}

func testIndexFit(s *shell) {
	s.do(http.MethodPut, "", `{"aliases":{"fit-alias":{}},"mappings":{"_meta":{"owner":"me"},"dynamic":"strict","properties":{"n":{"type":"integer"},"k":{"type":"keyword"}}}}`)
	s.do(http.MethodPut, "/_doc/mine", `{"k":"kept"}`)
	s.write("bad.csv", "n,extra", "1.5,x")
	s.export(2, "bad.csv --overwrite").Says(`"n" is integer`, `no field "extra"`)
	s.write("good.csv", "n,k", "1,x")
	s.name += "-alias"
	s.export(0, "good.csv")
	s.holds("n,k", "|kept", "1|x")
	s.export(0, "good.csv --overwrite")
	s.holds("n,k", "1|x")
	s.equal(s.do(http.MethodGet, "/_mapping?filter_path=**.owner", ""), `{"fit":{"mappings":{"_meta":{"owner":"me"}}}}`)
}

func testIndexRefusals(s *shell) {
	s.do(http.MethodPut, "", `{"mappings":{"properties":{"n":{"type":"integer"}}}}`)
	s.write("in.csv", "n,text", "1,", "many,", "2,"+strings.Repeat("large ", 600_000), "3,")
	s.export(1, "in.csv --strict").Says("in.csv: row 2", "--strict")
	for range 2 {
		s.export(3, "in.csv").Says("in.csv: row 2: OpenSearch refused it: mapper_parsing_exception", "many", "row 3: OpenSearch refused it: 413", "2 refused")
		s.holds("n", "1", "3")
	}
	s.write("more.csv", "n", "4")
	s.do(http.MethodPut, "/_settings", `{"index.blocks.write":true}`)
	s.export(1, "more.csv").Says("cluster_block_exception")
}

func testOtherIDs(s *shell) {
	s.write("in.csv", "k,n", "a,1")
	s.export(0, "in.csv")
	s.export(2, "in.csv --id k").Says("without --id")
	s.export(0, "in.csv --id k --overwrite")
	s.export(2, "in.csv").Says("with --id k")
	s.export(2, "in.csv --id n").Says("with --id k")
	s.equal(s.do(http.MethodGet, "/_source/a", ""), `{"k":"a","n":1}`)
}

func testOverload(s *shell) {
	var bulks atomic.Int64
	var refusesAll atomic.Bool
	proxy := s.proxy(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/_bulk") {
			return false
		}
		switch n := bulks.Add(1); {
		case n == 1 || refusesAll.Load():
			w.WriteHeader(http.StatusTooManyRequests)
		case n == 2:
			// A real server cannot be made to turn away just the first item.
			s.do(http.MethodPut, "/_doc/a", `{"k":"a","n":2}`)
			s.do(http.MethodPut, "/_doc/b", `{"k":"b","n":3}`)
			fmt.Fprint(w, `{"items":[{"index":{"status":429,"error":{"type":"rejected_execution_exception"}}},{"index":{"status":201}},{"index":{"status":201}}]}`)
		default:
			return false
		}
		return true
	})
	proxy.Start()
	s.write("in.csv", "k,n", "a,1", "a,2", "b,3")
	target := s.server.target(proxy.Listener.Addr().String(), s.name)
	s.run(0, "export in.csv --id k", target...).Says("429", "rejected_execution_exception", "3 loaded")
	s.holds("k,n", "a|2", "b|3")
	refusesAll.Store(true)
	s.Env = append(s.Env, "WARCMILL_PATIENCE=50ms")
	s.run(1, "export in.csv --id k", target...).Says("429", "gave up")
}

func testSecurity(s *shell) {
	proxy := s.proxy(func(w http.ResponseWriter, r *http.Request) bool {
		user, password, _ := r.BasicAuth()
		switch {
		case user != dbtest.User || password != dbtest.Password:
			w.WriteHeader(http.StatusUnauthorized)
		case strings.HasSuffix(r.URL.Path, "/_mget"), strings.HasSuffix(r.URL.Path, "/_count"):
			w.WriteHeader(http.StatusForbidden) // This user may only write.
		default:
			return false
		}
		return true
	})
	proxy.StartTLS()
	s.write("in.csv", "n", "1")
	s.Write("ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw}))
	as := func(user string) string {
		return "opensearch+https://" + user + proxy.Listener.Addr().String() + "/" + s.name
	}
	s.run(1, "export in.csv -o", as("")).Says("WARCMILL_OPENSEARCH_CA")
	s.Env = append(s.Env, "WARCMILL_OPENSEARCH_CA="+s.Path("ca.pem"))
	s.run(1, "export in.csv -o", as(dbtest.User+":not-"+dbtest.Password+"@")).Says("401", "password")
	s.run(0, "export in.csv -o", as(dbtest.User+":"+dbtest.Password+"@")).Says("1 loaded")
	s.Env = append(s.Env, "WARCMILL_OPENSEARCH_USER="+dbtest.User, "WARCMILL_OPENSEARCH_PASSWORD="+dbtest.Password)
	s.run(0, "export in.csv -o", as("")).Says("1 already there")
	s.holds("n", "1")
}

func testDeletedMidway(s *shell) {
	var bulks atomic.Int64
	proxy := s.proxy(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/_bulk") && bulks.Add(1) == 2 {
			s.server.drop(s.t, s.name)
		}
		return false
	})
	proxy.Start()
	s.write("a.csv", "n", "1")
	s.write("b.csv", "n", "2")
	s.run(1, "export a.csv b.csv", s.server.target(proxy.Listener.Addr().String(), s.name)...).Says("deleted during the export")
	s.export(0, "a.csv b.csv")
	s.holds("n", "1", "2")
}

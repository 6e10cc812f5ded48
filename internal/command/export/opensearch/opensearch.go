// Package opensearch loads rows into an index of OpenSearch through the bulk API.
package opensearch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/export/database"
	"github.com/warcmill/warcmill/internal/store/polite"
)

const (
	form = "opensearch+https://USER:PASSWORD@HOST:PORT/INDEX, or opensearch+http://"

	userVariable     = "WARCMILL_OPENSEARCH_USER"
	passwordVariable = "WARCMILL_OPENSEARCH_PASSWORD"
	caVariable       = "WARCMILL_OPENSEARCH_CA"

	connectTimeout = 20 * time.Second
	maxReply       = 64 << 20
)

// Index is a [database.Target].
type Index struct {
	// url has no user, and is also what messages call the index.
	url, name      string
	user, password string
	client         *http.Client
	host           *polite.Host
	observer       account.Observer

	plan    database.Plan
	encoder *database.JSONEncoder
	// uuid tells the index from a later one of its name.
	uuid string
	// hasOtherFields says that documents may have more fields than the rows have columns.
	hasOtherFields bool
	// cannotRead says that the user may only write documents.
	cannotRead bool
	// maxRequest is 0 until the server has found a request too large.
	maxRequest int
}

// New checks an address, and makes no request.
func New(address string, client *polite.Client, observer account.Observer) (*Index, error) {
	u, err := database.ParseAddress(address, form)
	if err != nil {
		return nil, err
	}
	u.Path = strings.TrimSuffix(u.Path, "/")
	switch {
	case u.Scheme != "opensearch+http" && u.Scheme != "opensearch+https", u.Hostname() == "", u.Path == "":
		return nil, database.Malformed(form)
	case u.RawQuery != "":
		return nil, account.Usagef("{output}: an index takes no query; a password goes before the host, or in %s", passwordVariable)
	}
	plain := url.URL{Scheme: strings.TrimPrefix(u.Scheme, "opensearch+"), Host: u.Host, Path: u.Path}
	x := &Index{url: plain.String(), name: path.Base(u.Path), observer: observer}
	if err := checkIndexName(x.name); err != nil {
		return nil, err
	}
	password, _ := u.User.Password()
	x.user = cmp.Or(u.User.Username(), os.Getenv(userVariable))
	x.password = cmp.Or(password, os.Getenv(passwordVariable))
	if x.password != "" && x.user == "" {
		return nil, account.Usagef("there is a password but no user; put USER@ before the host, or set %s", userVariable)
	}
	x.client, err = newClient()
	if err != nil {
		return nil, err
	}
	x.host, err = client.Host(x.url)
	return x, err
}

// checkIndexName also refuses patterns, which would stand for other indexes.
func checkIndexName(name string) error {
	if name != strings.ToLower(name) || strings.ContainsAny(name, `\*?"<>| ,#:`) || strings.ContainsAny(name[:1], "_-+./") || len(name) > 255 {
		return account.Usagef(`the name of an index is in lower case, has none of \ * ? " < > | , # : or space, and starts with none of _ - + .`)
	}
	return nil
}

func newClient() (*http.Client, error) {
	config := new(tls.Config)
	if file := os.Getenv(caVariable); file != "" {
		certificates, err := os.ReadFile(file)
		if err != nil {
			return nil, account.Usagef("%s: %w", caVariable, err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, account.Usagef("%s: %s has no certificate in PEM", caVariable, file)
		}
	}
	// A redirect would turn a POST into a GET, or take the rows elsewhere.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: polite.NewTransport(config), CheckRedirect: stay}, nil
}

// Connect implements [database.Target].
func (x *Index) Connect(ctx context.Context) error {
	first, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, err := x.send(first, http.MethodGet, "/_settings", nil)
	switch {
	case err == nil, errorType(err) == indexNotFound, polite.Status(err) != 0 && polite.IsTransient(err):
		return nil // The next request waits for a server that is starting.
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("no answer within %v", connectTimeout)
	case polite.Status(err) == http.StatusUnauthorized:
		err = fmt.Errorf("%w: the user or password is missing or wrong; see %s and %s", err, userVariable, passwordVariable)
	case strings.Contains(err.Error(), "unknown authority"):
		err = fmt.Errorf("%w; name the file of a private CA in %s", err, caVariable)
	}
	return account.InFile(x.url, err)
}

// Close implements [database.Target].
func (x *Index) Close() { x.client.CloseIdleConnections() }

// call is send with retries.
func (x *Index) call(ctx context.Context, method, endpoint string, body []byte) (reply []byte, err error) {
	err = x.retry(ctx, x.host.Retrier(x.url), func() error {
		reply, err = x.send(ctx, method, endpoint, body)
		return err
	})
	return reply, err
}

// retry does not try again after a 403, which here is about rights and not about load.
func (x *Index) retry(ctx context.Context, retrier *polite.Retrier, try func() error) error {
	for {
		err := try()
		if !polite.IsTransient(err) {
			return err
		}
		if err := retrier.Wait(ctx, err); err != nil {
			return err
		}
	}
}

// send makes one request to an endpoint of the index.
func (x *Index) send(ctx context.Context, method, endpoint string, body []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, x.url+endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if strings.HasPrefix(endpoint, "/_bulk") {
		req.Header.Set("Content-Type", "application/x-ndjson")
	}
	if x.user != "" {
		req.SetBasicAuth(x.user, x.password)
	}
	resp, err := x.host.Send(x.client, req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 == 2 {
		return io.ReadAll(io.LimitReader(resp.Body, maxReply))
	}
	failure := polite.ReadStatusError(resp)
	var reply struct{ Error cause }
	if json.Unmarshal(failure.Body, &reply) == nil {
		failure.Code, failure.Detail = reply.Error.Type, reply.Error.reasons()
	}
	return nil, failure
}

const indexNotFound = "index_not_found_exception"

// cause is an error as the server spells it.
type cause struct {
	Type     string `json:"type"`
	Reason   string `json:"reason"`
	CausedBy *cause `json:"caused_by"`
}

func (c *cause) reasons() string {
	text := fmt.Sprintf("%.250s", c.Reason)
	if c.CausedBy != nil {
		text += fmt.Sprintf(": %.150s", c.CausedBy.Reason)
	}
	return text
}

// errorType returns the server's name for an error, or "".
func errorType(err error) string {
	if failure, ok := errors.AsType[*polite.StatusError](err); ok {
		return failure.Code
	}
	return ""
}

var errNotOpenSearch = errors.New("the reply is not one of OpenSearch")

package crawl

import (
	"encoding/json"
	"net/netip"
	"os"
	"path/filepath"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl/wire"
)

// requestLog appends a JSON line for each request. It is safe for concurrent use.
type requestLog struct{ file *os.File }

func openRequestLog(path string) (*requestLog, error) {
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err != nil {
		return nil, account.Errorf("{log}: %w", err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, account.Errorf("{log}: %w", err)
	}
	return &requestLog{file}, nil
}

// logLine has every field each time, so that it is a row. It holds no header.
type logLine struct {
	Date      string  `json:"date"`
	URL       string  `json:"url"`
	Status    *int    `json:"status"`
	Error     *string `json:"error"`
	Bytes     int64   `json:"bytes"`
	Address   *string `json:"address"`
	Via       *string `json:"via"`
	Reused    bool    `json:"reused"`
	DNS       float64 `json:"dns_ms"`
	Connect   float64 `json:"connect_ms"`
	TLS       float64 `json:"tls_ms"`
	FirstByte float64 `json:"first_byte_ms"`
	Body      float64 `json:"body_ms"`
}

// Trace is how one request has gone.
type Trace struct {
	URL, Via, Data string
	Started        time.Time
	wire.Timing
	// Without an answer, only Err of the following is set.
	Err       error
	Status    int
	Bytes     int64
	Address   netip.Addr
	Truncated string
}

func newTrace(req *outgoing, started time.Time, x *wire.Exchange, err error) Trace {
	t := Trace{URL: req.URL, Via: req.via, Data: req.data, Started: started, Timing: *req.Timing, Err: err}
	if err == nil {
		t.Status, t.Bytes, t.Address, t.Truncated = x.Status, x.Size(), x.Addr, x.Truncated
	}
	return t
}

func newLogLine(t *Trace) logLine {
	line := logLine{
		Date: t.Started.UTC().Format("2006-01-02T15:04:05.000Z"), URL: t.URL, Reused: t.Reused, DNS: milliseconds(t.DNS),
		Connect: milliseconds(t.Connect), TLS: milliseconds(t.TLS), FirstByte: milliseconds(t.FirstByte), Body: milliseconds(t.Body),
	}
	if t.Via != "" {
		line.Via = &t.Via
	}
	if t.Err != nil {
		line.Error = new(account.WithFlags(t.Err))
		return line
	}
	line.Status, line.Bytes = &t.Status, t.Bytes
	if t.Truncated != "" {
		line.Error = new("truncated: " + t.Truncated)
	}
	if t.Address.IsValid() {
		line.Address = new(t.Address.String())
	}
	return line
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// write makes one call of the system, so that lines neither mix nor wait in memory.
func (l *requestLog) write(line logLine) error {
	encoder := json.NewEncoder(l.file)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(line); err != nil {
		return logError{account.Errorf("{log}: %w", err)}
	}
	return nil
}

// logError ends the run, since the log would silently lack requests.
type logError struct{ error }

func (e logError) Unwrap() error { return e.error }

package spark

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// mark starts the lines that driver.py means for us.
const mark = "[warcmill] "

// maxLine is how much of a line is looked at. The log gets all of it.
const maxLine = 2000

// sparkFault matches the first line of an error from Java, Python or the launcher.
var sparkFault = regexp.MustCompile(`^(Error: |Exception in thread |: [\w.]+Exception: |[\w.]+(Error|Exception): )`)

// output logs what Spark prints, and picks out what the user needs of it.
type output struct {
	log    io.Writer
	notice func(string)

	line       []byte
	workerCode int
	fault      string
}

func (o *output) Write(p []byte) (int, error) {
	_, _ = o.log.Write(p) // a full disk here must not stop the fleet
	for piece := range bytes.Lines(p) {
		o.line = append(o.line, piece[:min(len(piece), maxLine-len(o.line))]...)
		if piece[len(piece)-1] == '\n' {
			o.take(strings.TrimRight(string(o.line), "\r\n"))
			o.line = o.line[:0]
		}
	}
	return len(p), nil
}

func (o *output) take(line string) {
	message, ours := strings.CutPrefix(line, mark)
	if code, ends := strings.CutPrefix(message, "exit "); ours && ends {
		o.workerCode, _ = strconv.Atoi(code)
	} else if ours {
		o.notice(message)
	} else if sparkFault.MatchString(line) {
		o.fault = strings.TrimPrefix(line, ": ")
	}
}

func (o *output) explain(exit error) string {
	switch {
	case o.workerCode != 0:
		return fmt.Sprintf("workers ended with exit code %d", o.workerCode)
	case o.fault != "":
		return fmt.Sprintf("spark-submit: %.300s", o.fault)
	}
	return "spark-submit: " + exit.Error()
}

package office

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"time"
)

type numberKind uint8

const (
	plainNumber numberKind = iota
	paddedNumber
	percentage
	date
	dateAndTime
	timeOfDay
	duration
)

// A numberFormat is what matters of a cell's format to the meaning of its number.
type numberFormat struct {
	kind numberKind
	// digits counts a percentage's decimals, or the width of a padded number.
	digits     uint8
	hasSeconds bool
}

// builtinFormat returns a format that files name only by its number.
func builtinFormat(id int) numberFormat {
	switch {
	case id == 9:
		return numberFormat{kind: percentage}
	case id == 10:
		return numberFormat{kind: percentage, digits: 2}
	case id == 18, id == 20, id == 32:
		return numberFormat{kind: timeOfDay}
	case id == 19, id == 21, id == 33, id == 45, id == 47:
		return numberFormat{kind: timeOfDay, hasSeconds: true}
	case id == 22:
		return numberFormat{kind: dateAndTime}
	case id == 46:
		return numberFormat{kind: duration, hasSeconds: true}
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return numberFormat{kind: date}
	}
	return numberFormat{}
}

func parseNumberFormat(code []byte) numberFormat {
	const longestCode, mostDigits = 255, 15
	signs, isElapsed := formatSigns(bytes.ToLower(code[:min(len(code), longestCode)]))
	format := numberFormat{hasSeconds: bytes.ContainsAny(signs, "s")}
	hasDay, hasTime := bytes.ContainsAny(signs, "yd"), bytes.ContainsAny(signs, "hs")
	switch {
	case isElapsed:
		format.kind = duration
	case hasDay && hasTime:
		format.kind = dateAndTime
	case hasTime:
		format.kind = timeOfDay
	case hasDay, bytes.ContainsAny(signs, "m") && !bytes.ContainsAny(signs, "0#"):
		format.kind = date
	case bytes.ContainsAny(signs, "%"):
		_, decimals, _ := bytes.Cut(signs, []byte("."))
		format.kind = percentage
		format.digits = uint8(min(bytes.Count(decimals, []byte("0"))+bytes.Count(decimals, []byte("#")), mostDigits))
	case len(code) > 1 && len(code) <= mostDigits && len(bytes.Trim(code, "0")) == 0:
		format.kind, format.digits = paddedNumber, uint8(len(code))
	}
	return format
}

// formatSigns returns the first section of a format's code without its literal text,
// colours and conditions, and whether it has a unit of elapsed time, such as [h].
func formatSigns(code []byte) (signs []byte, isElapsed bool) {
	for len(code) > 0 && code[0] != ';' {
		c := code[0]
		code = code[1:]
		switch c {
		case '"':
			_, code, _ = bytes.Cut(code, []byte(`"`))
		case '\\', '_', '*':
			code = code[min(1, len(code)):]
		case '[':
			var inner []byte
			inner, code, _ = bytes.Cut(code, []byte("]"))
			if len(inner) > 0 && len(bytes.Trim(inner, "hms")) == 0 {
				isElapsed = true
				signs = append(signs, inner...)
			}
		default:
			signs = append(signs, c)
		}
	}
	return signs, isElapsed
}

// A numberWriter spells the numbers of a workbook.
type numberWriter struct {
	is1904 bool
	text   []byte
}

const secondsInDay, lastSerial = 24 * 60 * 60, 2958465

// format spells a stored number. The result is valid until the next call.
func (w *numberWriter) format(stored []byte, f numberFormat) []byte {
	n, err := strconv.ParseFloat(string(bytes.TrimSpace(stored)), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return stored
	}
	w.text = w.text[:0]
	switch {
	case f.kind == percentage && math.Abs(n) < 1e13:
		// Spreadsheets round halves away from zero.
		scale := math.Pow10(int(f.digits))
		rounded := math.Round(withoutNoise(n*100*scale)) / scale
		w.text = append(strconv.AppendFloat(w.text, rounded, 'f', int(f.digits), 64), '%')
	case f.kind == paddedNumber && n >= 0 && n < 1e15 && n == math.Trunc(n):
		w.text = fmt.Appendf(w.text, "%0*d", int(f.digits), int64(n))
	case f.kind >= date && n >= 0 && n <= lastSerial:
		w.appendMoment(int64(math.Round(n*secondsInDay)), f)
	case n != 0 && (math.Abs(n) < 1e-9 || math.Abs(n) >= 1e21):
		w.text = strconv.AppendFloat(w.text, withoutNoise(n), 'E', -1, 64)
	case len(stored) <= 15:
		w.text = strconv.AppendFloat(w.text, n, 'f', -1, 64)
	default:
		w.text = strconv.AppendFloat(w.text, withoutNoise(n), 'f', -1, 64)
	}
	return w.text
}

// withoutNoise rounds to the 15 digits that spreadsheets show.
func withoutNoise(n float64) float64 {
	var digits [32]byte
	rounded, err := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], n, 'e', 14, 64)), 64)
	if err != nil {
		return n
	}
	return rounded
}

func (w *numberWriter) appendMoment(seconds int64, f numberFormat) {
	if f.kind == date || f.kind == dateAndTime {
		w.text = w.day(int(seconds/secondsInDay)).AppendFormat(w.text, time.DateOnly)
	}
	switch f.kind {
	case date:
		return
	case dateAndTime:
		w.text = append(w.text, ' ')
	}
	if f.kind != duration {
		seconds %= secondsInDay
	}
	w.text = fmt.Appendf(w.text, "%02d:%02d", seconds/3600, seconds/60%60)
	if f.hasSeconds {
		w.text = fmt.Appendf(w.text, ":%02d", seconds%60)
	}
}

func (w *numberWriter) day(serial int) time.Time {
	switch {
	case w.is1904:
		return time.Date(1904, 1, 1+serial, 0, 0, 0, 0, time.UTC)
	case serial < 60:
		return time.Date(1900, 1, serial, 0, 0, 0, 0, time.UTC)
	}
	// The 1900 system counts a 29 February in that year.
	return time.Date(1900, 1, serial-1, 0, 0, 0, 0, time.UTC)
}

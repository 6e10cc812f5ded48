package account

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"syscall"
)

// Policy says what becomes of damage, which is input that arrived and is broken,
// and of failures, which are inputs that could not be read.
type Policy struct {
	// Strict halts at the first damage.
	Strict bool
	// SkipUnreadable passes over a file that cannot be read.
	SkipUnreadable bool
	Observer
}

// Stdin is the name of standard input.
const Stdin = "-"

// Describe returns what messages call a file.
func Describe(file string) string {
	if file == Stdin {
		return "standard input"
	}
	return file
}

// InFile puts the name of a file in err, unless it is there or beside the point.
func InFile(file string, err error) error {
	if err == nil || errors.Is(err, errHalt) {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == file {
		if IsReadFailure(err) {
			return ReadFailure(pathErr)
		}
		return pathErr
	}
	return fmt.Errorf("%s: %w", Describe(file), err)
}

// Damage is a place in the input that could not be used.
type Damage struct {
	File   string `json:"file"`
	Offset int64  `json:"offset"`
	Cause  string `json:"cause"`
}

// NewDamage cuts the cause short, since it may quote the input.
func NewDamage(file string, offset int64, cause error) Damage {
	return Damage{file, offset, fmt.Sprintf("%.500s", WithFlags(cause))}
}

func (d Damage) String() string {
	return fmt.Sprintf("damage in %s at offset %d: %s", Describe(d.File), d.Offset, d.Cause)
}

// ReasonUnreadable is what an [Unreadable] is counted as.
const ReasonUnreadable = "unreadable-file"

// Unreadable is a file that was passed over.
type Unreadable struct {
	File  string `json:"file"`
	Cause string `json:"cause"`
	// Partly says that what was read of it before the failure is in the result.
	Partly bool `json:"-"`
}

// NewUnreadable leaves the file's name out of the cause.
func NewUnreadable(file string, cause error) Unreadable {
	text := strings.TrimPrefix(WithFlags(cause), Describe(file)+": ")
	if _, rest, named := strings.Cut(text, " "+file+": "); named {
		text = rest
	}
	return Unreadable{File: file, Cause: fmt.Sprintf("%.500s", text)}
}

func (u Unreadable) String() string {
	if u.Partly {
		return fmt.Sprintf("passed over the rest of %s: %s", Describe(u.File), u.Cause)
	}
	return fmt.Sprintf("passed over %s: %s", Describe(u.File), u.Cause)
}

// MaxListed is how many places are named in one file. More are only counted.
const MaxListed = 10_000

// CheckStrict returns the error that halts a strict command at the first of damage.
func (p Policy) CheckStrict(damage ...Damage) error {
	if !p.Strict || len(damage) == 0 {
		return nil
	}
	d := damage[0]
	return Halt(Errorf("%s: offset %d: %s ({strict})", Describe(d.File), d.Offset, d.Cause))
}

// PassOver counts and names damage, unless the command is strict.
func (p Policy) PassOver(log *Log, d Damage) error {
	log.Counters.Damaged++
	if err := p.CheckStrict(d); err != nil {
		return err
	}
	if log.endsWith(MaxListed, d.File) {
		return nil
	}
	if log.endsWith(MaxListed-1, d.File) {
		d.Cause += " (further damage in this file is only counted)"
	}
	log.Damage = append(log.Damage, d)
	p.Damage(d)
	return nil
}

// IsDiskFull is also true of a quota that is used up, and of a limit on the size of a file.
func IsDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

// MaxFailuresInARow is how many it takes until their cause is taken to be common to all inputs.
const MaxFailuresInARow = 16

// CountsInARow is false for missing files and [Isolated] failures.
func CountsInARow(failure error) bool {
	return !errors.Is(failure, fs.ErrNotExist) && !errors.Is(failure, errIsolated)
}

// Failures decides when a command with many inputs gives up. The others go on
// past a failure, so that one run names all that need attention. It is safe for
// concurrent use.
type Failures struct {
	Observer Observer
	// Total is the number of inputs, and Noun what one is called. Err needs them.
	Total int
	Noun  string
	// KeepCause repeats the first cause in Err, for one who sees nothing else.
	KeepCause bool

	mu     sync.Mutex
	causes []error
	inARow int
}

// Note takes the outcome of an input, and returns an error if the command is to
// stop at once.
func (f *Failures) Note(err error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil {
		f.inARow = 0
		return nil
	}
	if errors.Is(err, errHalt) || IsDiskFull(err) {
		return err
	}
	f.causes = append(f.causes, err)
	if f.Total != 1 { // Err names the cause of a single input.
		f.Observer.Warn(err)
	}
	if !CountsInARow(err) {
		return nil
	}
	f.inARow++
	if f.inARow >= MaxFailuresInARow {
		return fmt.Errorf("stopped after %d failures in a row, the last with: %w", MaxFailuresInARow, err)
	}
	return nil
}

// Err returns a *FailedError if any input has failed.
func (f *Failures) Err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.causes) == 0 {
		return nil
	}
	text := fmt.Sprintf("%d of %s failed", len(f.causes), Count(int64(f.Total), f.Noun))
	_, hasCallbacks := f.Observer.(*Callbacks)
	isForProgram := hasCallbacks || f.Observer == (Silent{})
	if f.Total == 1 || f.KeepCause || isForProgram {
		text += ", the first with: "
		// A cause that was named already is not simply said again.
		if len(f.causes) == 1 && (f.Total == 1 || isForProgram) {
			text = ""
		}
		text += f.causes[0].Error()
	}
	return &FailedError{text, f.causes}
}

// FailedError says that some inputs failed, and that the others were finished.
type FailedError struct {
	text   string
	causes []error
}

func (e *FailedError) Error() string   { return e.text }
func (e *FailedError) Unwrap() []error { return e.causes }

// IsPartial reports whether err is a *FailedError.
func IsPartial(err error) bool {
	_, ok := errors.AsType[*FailedError](err)
	return ok
}

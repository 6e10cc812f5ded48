package records

import "github.com/warcmill/warcmill/internal/account"

// Failures applies the policy for faults to records. A file counts once, however
// many of its records cannot be read.
type Failures struct {
	// Records counts those that could not be read, and Files holds their files.
	Records int64
	Files   map[string]bool

	policy account.Failures
}

// NewFailures returns Failures that name each file to observer.
func NewFailures(observer account.Observer) *Failures {
	return &Failures{Files: map[string]bool{}, policy: account.Failures{Observer: observer}}
}

// Note is like [account.Failures.Note]. A bad record is no failure, since it arrived.
func (f *Failures) Note(file string, err error) error {
	if err == nil || IsBadRecord(err) {
		return f.policy.Note(nil)
	}
	f.Records++
	if f.Files[file] {
		return nil
	}
	f.Files[file] = true
	return f.policy.Note(err)
}

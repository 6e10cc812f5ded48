package database

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// Input is what a target remembers of a file. Names are hashed, since they may hold secrets.
type Input struct {
	// ID and a row's number identify the row. A file keeps its ID when it moves or grows.
	ID string `json:"id"`
	// Digest covers the contents, and the columns that the file's directories give it.
	Digest string `json:"digest"`
	// Copy tells apart files of one export that have the same Digest.
	Copy int    `json:"copy,omitempty"`
	Size int64  `json:"size"`
	Name string `json:"name"`
	// Run is the ID of the run that the file is a part of.
	Run string `json:"run,omitempty"`
	// Fields stands for the chosen columns, and is empty for all.
	Fields string `json:"fields,omitempty"`
}

// Hash returns a short name for any text.
func Hash(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

// Digest takes the bytes of a file.
type Digest struct {
	hash hash.Hash
	size int64
}

// NewDigest returns the Digest of a file of which nothing has been read.
func NewDigest(file rowset.File) *Digest {
	var constants []byte
	for _, c := range file.Partition {
		constants = fmt.Appendf(constants, "%q %t %q ", c.Name, c.Null, table.AppendText(nil, c.Type, &c.Cell))
	}
	d := &Digest{hash: sha256.New()}
	d.hash.Write(append(constants, '\n'))
	return d
}

func (d *Digest) Write(p []byte) (int, error) {
	d.size += int64(len(p))
	return d.hash.Write(p)
}

func (d *Digest) String() string { return fmt.Sprintf("%.16x", d.hash.Sum(nil)) }

// Ledger finds out which files a target has seen before.
type Ledger struct {
	known  []Input
	byName map[string][]Input
	byCopy map[fileCopy]Input
	// largest has the latest state of each ID.
	largest map[string]Input
}

type fileCopy struct {
	digest string
	number int
}

// NewLedger takes what [Target.Prepare] returns.
func NewLedger(known []Input) *Ledger {
	l := &Ledger{known: known, byName: map[string][]Input{}, byCopy: map[fileCopy]Input{}, largest: map[string]Input{}}
	slices.SortStableFunc(known, func(a, b Input) int { return cmp.Compare(a.Size, b.Size) })
	for _, in := range known {
		l.byName[in.Name] = append(l.byName[in.Name], in)
		l.byCopy[fileCopy{in.Digest, in.Copy}] = in
		l.largest[in.ID] = in
	}
	return l
}

// File is a file of this export.
type File struct {
	rowset.File
	// Input lacks its ID until [Ledger.Identify].
	Input Input
}

// Stream describes a file that has passed through digest.
func Stream(file rowset.File, digest *Digest) File {
	// The name of a pipe says nothing about its contents.
	return File{file, Input{Digest: digest.String(), Size: digest.size, Name: account.Stdin}}
}

// Read describes a file by all its bytes. It has its ID already if it is where it
// was, and is unchanged or has only grown at its end.
func (l *Ledger) Read(file rowset.File, contents io.Reader) (File, error) {
	in := Input{Name: Hash(store.Redact(store.Abs(file.Name)))}
	if file.Run != nil {
		in.Run = file.Run.ID
	}
	digest := NewDigest(file)
	for _, old := range l.byName[in.Name] {
		if old.Size > file.Size {
			break
		}
		if _, err := io.CopyN(digest, contents, old.Size-digest.size); err != nil {
			return File{}, err
		}
		// Of two files that once were equal, only one may go on under their ID.
		hasGrown := in.Run == "" && l.largest[old.ID].Digest == old.Digest
		if digest.String() == old.Digest && (old.Size == file.Size || hasGrown) {
			in.ID, in.Copy = old.ID, old.Copy
		}
	}
	_, err := io.Copy(digest, contents)
	in.Digest, in.Size = digest.String(), digest.size
	return File{file, in}, err
}

// Identify gives each file its ID, and returns the inputs that are news to the target.
// It refuses files of which some rows may be there already, if it cannot tell which.
func (l *Ledger) Identify(files []File, fields string, observer account.Observer) (news []Input, err error) {
	taken := map[string]bool{}
	for _, f := range files {
		taken[f.Input.ID] = true
	}
	nextCopy := map[string]int{}
	for i := range files {
		in := &files[i].Input
		for in.ID == "" {
			in.Copy = nextCopy[in.Digest]
			nextCopy[in.Digest]++
			id := cmp.Or(l.byCopy[fileCopy{in.Digest, in.Copy}].ID, Hash(fmt.Sprint(in.Digest, " ", in.Copy)))
			if !taken[id] {
				in.ID, taken[id] = id, true
			}
		}
		in.Fields = fields
		if !slices.Contains(l.byName[in.Name], *in) {
			news = append(news, *in)
		}
	}
	if err := l.checkRuns(files, taken); err != nil {
		return nil, err
	}
	for _, f := range files {
		if err := l.check(f, observer); err != nil {
			return nil, err
		}
	}
	return news, nil
}

// checkRuns refuses a run that has lost a part, as happens when an append redoes it.
func (l *Ledger) checkRuns(files []File, ids map[string]bool) error {
	paths := map[string]string{}
	for _, f := range files {
		if f.Input.Run != "" {
			paths[f.Input.Run] = f.Run.Path
		}
	}
	for _, old := range l.known {
		if path, found := paths[old.Run]; found && !ids[old.ID] {
			return account.Usagef("the run in %s has rewritten parts that were exported to this target, so rows would come twice; "+
				"load it afresh with {overwrite}, and add {id} to update it in place from then on", store.Redact(path))
		}
	}
	return nil
}

func (l *Ledger) check(f File, observer account.Observer) error {
	old, isKnown := l.largest[f.Input.ID]
	namesakes := l.byName[f.Input.Name]
	switch {
	case isKnown && old.Fields != f.Input.Fields:
		return account.Usagef("%s was exported to this target with other {fields}; give the same, or load it afresh with {overwrite}", f.Describe())
	case isKnown, len(namesakes) == 0:
		return nil
	case f.Input.Name == account.Stdin:
		observer.Warn(errors.New(f.Describe() + " differs from the streams that were exported to this target before, so all its rows are added, also any that those had"))
		return nil
	case f.Input.Run != "" && slices.ContainsFunc(namesakes, func(old Input) bool { return old.Run == f.Input.Run }):
		return nil // An append has renumbered the parts.
	}
	return account.Usagef("%s has changed since it was exported to this target, so rows might come twice; "+
		"load it afresh with {overwrite}, or give it another name if its rows are all new", f.Describe())
}

package opensearch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/export/database"
	"github.com/warcmill/warcmill/internal/store/polite"
)

type mappings struct {
	Meta       map[string]json.RawMessage `json:"_meta,omitempty"`
	Properties map[string]field           `json:"properties,omitempty"`
	Dynamic    json.RawMessage            `json:"dynamic,omitempty"`
	Templates  []json.RawMessage          `json:"dynamic_templates,omitempty"`
}

func (m mappings) dynamic() string    { return strings.Trim(string(m.Dynamic), `"`) }
func (m mappings) hasTemplates() bool { return len(m.Templates) > 0 }

const (
	notesKey = "warcmill"
	// maxInputs bounds the notes, which are part of the cluster's state.
	maxInputs = 10_000
)

// notes are what exports keep in the _meta of a mapping, where they end with the index.
type notes struct {
	// Created says that an export has created the index, and so may replace it.
	Created bool `json:"created,omitempty"`
	// ID names the columns that the ids of documents are made of.
	ID     []string         `json:"id,omitempty"`
	Inputs []database.Input `json:"inputs,omitempty"`
}

// state is what the server says of the index.
type state struct {
	Mappings mappings
	Settings struct{ Index struct{ UUID string } }

	// name is not the one that was asked for if that is an alias.
	name  string
	notes notes
}

func (x *Index) readState(ctx context.Context) (*state, error) {
	reply, err := x.call(ctx, http.MethodGet, "", nil)
	if err != nil {
		return nil, err
	}
	var indexes map[string]state
	if json.Unmarshal(reply, &indexes) != nil || len(indexes) == 0 {
		return nil, errNotOpenSearch
	}
	if len(indexes) > 1 {
		return nil, account.Usagef("it stands for %d indexes, so a row might come twice; name one of them", len(indexes))
	}
	name := slices.Collect(maps.Keys(indexes))[0]
	s := indexes[name]
	s.name = name
	if stored, found := s.Mappings.Meta[notesKey]; found && json.Unmarshal(stored, &s.notes) != nil {
		return nil, errors.New("_meta." + notesKey + " in its mapping is damaged")
	}
	return &s, nil
}

// toWrite returns the part of a mapping that stores the notes and adds fields.
func (s *state) toWrite(fields map[string]field) (m mappings, err error) {
	m = mappings{Meta: map[string]json.RawMessage{}, Properties: fields}
	maps.Copy(m.Meta, s.Mappings.Meta)
	m.Meta[notesKey], err = json.Marshal(s.notes)
	return m, err
}

func (x *Index) writeState(ctx context.Context, s *state, fields map[string]field) error {
	m, err := s.toWrite(fields)
	if err != nil {
		return err
	}
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	_, err = x.call(ctx, http.MethodPut, "/_mapping", body)
	return err
}

// Prepare implements [database.Target].
func (x *Index) Prepare(ctx context.Context, plan database.Plan) (known []database.Input, err error) {
	x.plan = plan
	for _, c := range plan.Columns {
		if err := checkFieldName(c.Name); err != nil {
			return nil, err
		}
	}
	x.encoder, err = database.NewJSONEncoder(plan.Columns)
	if err != nil {
		return nil, err
	}
	s, err := x.createOrReuse(ctx)
	if err == nil {
		err = x.adopt(ctx, s)
	}
	if err != nil {
		return nil, account.InFile(x.url, err)
	}
	return s.notes.Inputs, nil
}

func (x *Index) createOrReuse(ctx context.Context) (*state, error) {
	s, err := x.readState(ctx)
	if errorType(err) == indexNotFound {
		return x.create(ctx)
	}
	if err != nil {
		return nil, err
	}
	_, misfit := x.unmapped(s.Mappings)
	switch {
	case misfit == nil && x.plan.Overwrite:
		return s, x.empty(ctx)
	case misfit == nil:
		return s, nil
	case !s.notes.Created || s.name != x.name:
		return nil, account.Usagef("the index does not fit: %w; use another, or choose columns with {fields}", misfit)
	case !x.plan.Overwrite:
		return nil, account.Usagef("the index does not fit: %w; choose columns with {fields}, or replace it with {overwrite}", misfit)
	}
	_, err = x.call(ctx, http.MethodDelete, "", nil)
	if err != nil && errorType(err) != indexNotFound {
		return nil, err
	}
	return x.create(ctx)
}

func (x *Index) create(ctx context.Context) (*state, error) {
	fields, _ := x.unmapped(mappings{}) // An empty mapping fits all rows.
	fresh := state{notes: notes{Created: true, ID: x.plan.IDNames()}}
	m, err := fresh.toWrite(fields)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(map[string]mappings{"mappings": m})
	if err != nil {
		return nil, err
	}
	_, err = x.call(ctx, http.MethodPut, "", body)
	if err != nil && errorType(err) != "resource_already_exists_exception" {
		return nil, err
	}
	return x.readState(ctx)
}

// adopt adds what the mapping lacks, and drops the notes about documents that are gone.
func (x *Index) adopt(ctx context.Context, s *state) error {
	missing, err := x.unmapped(s.Mappings)
	if err != nil {
		return account.Usagef("the index does not fit: %w", err)
	}
	x.uuid = s.Settings.Index.UUID
	x.hasOtherFields = len(s.Mappings.Properties)+len(missing) > len(x.plan.Columns) || s.Mappings.dynamic() == "false"
	if s.Mappings.hasTemplates() || s.Mappings.dynamic() == "false" {
		missing = nil // The owner has said what becomes of other fields.
	}
	id := x.plan.IDNames()
	hasSameID := slices.Equal(s.notes.ID, id)
	hasNotes := len(s.notes.Inputs) > 0 || len(s.notes.ID) > 0
	isEmpty := x.plan.Overwrite
	if hasNotes && !isEmpty {
		isEmpty, err = x.isEmpty(ctx)
	}
	switch {
	case err != nil:
		return err
	case hasNotes && !isEmpty && !hasSameID && len(s.notes.ID) == 0:
		return account.Usagef("its documents were exported without {id}, so none would be found by it; load it afresh with {overwrite}")
	case hasNotes && !isEmpty && !hasSameID:
		return account.Usagef("its documents were exported with {id} %s; give the same, or load it afresh with {overwrite}", strings.Join(s.notes.ID, ","))
	case isEmpty && len(s.notes.Inputs) > 0:
		s.notes.Inputs = nil
	case hasSameID && len(missing) == 0:
		return nil
	}
	s.notes.ID = id
	return x.writeState(ctx, s, missing)
}

// Remember implements [database.Target].
func (x *Index) Remember(ctx context.Context, inputs []database.Input) error {
	if len(inputs) > maxInputs {
		x.observer.Warn(fmt.Errorf("an index remembers only %s, so a change to an earlier one will go unnoticed", account.Count(maxInputs, "file")))
		inputs = inputs[len(inputs)-maxInputs:]
	}
	// A mapping has no conditional write, so it is read again in case another export wrote too.
	const attempts = 5
	for range attempts {
		s, err := x.readState(ctx)
		if err != nil {
			return account.InFile(x.url, err)
		}
		isStored := map[database.Input]bool{}
		for _, in := range s.notes.Inputs {
			isStored[in] = true
		}
		lacking := slices.DeleteFunc(slices.Clone(inputs), func(in database.Input) bool { return isStored[in] })
		if len(lacking) == 0 {
			break
		}
		all := slices.Concat(s.notes.Inputs, lacking)
		s.notes.Inputs = all[max(len(all)-maxInputs, 0):]
		if err := x.writeState(ctx, s, nil); err != nil {
			return account.InFile(x.url, err)
		}
	}
	return nil
}

func (x *Index) refresh(ctx context.Context) error {
	_, err := x.call(ctx, http.MethodPost, "/_refresh", nil)
	if polite.Status(err) == http.StatusForbidden {
		return nil // The server refreshes by itself, a little later.
	}
	return err
}

// isEmpty is false if the user may not know.
func (x *Index) isEmpty(ctx context.Context) (bool, error) {
	if err := x.refresh(ctx); err != nil {
		return false, err
	}
	reply, err := x.call(ctx, http.MethodGet, "/_count?terminate_after=1", nil)
	if polite.Status(err) == http.StatusForbidden {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	var answer struct {
		Count  int64
		Shards struct{ Total, Successful int } `json:"_shards"`
	}
	if json.Unmarshal(reply, &answer) != nil {
		return false, errNotOpenSearch
	}
	return answer.Count == 0 && answer.Shards.Successful == answer.Shards.Total, nil
}

// empty deletes the documents, and keeps mappings, settings and aliases.
func (x *Index) empty(ctx context.Context) error {
	if err := x.refresh(ctx); err != nil {
		return err
	}
	const all = `{"query":{"match_all":{}}}`
	if _, err := x.call(polite.Slow(ctx), http.MethodPost, "/_delete_by_query?conflicts=proceed", []byte(all)); err != nil {
		return err
	}
	isEmpty, err := x.isEmpty(ctx)
	if err == nil && !isEmpty {
		return errors.New("it still has documents after they were deleted; is something else writing to it?")
	}
	return err
}

// Finish implements [database.Target].
func (x *Index) Finish(ctx context.Context) error {
	if err := x.refresh(ctx); err != nil {
		return account.InFile(x.url, err)
	}
	s, err := x.readState(ctx)
	if err == nil && s.Settings.Index.UUID != x.uuid {
		err = errors.New("the index was deleted during the export; repeat the command")
	}
	return account.InFile(x.url, err)
}

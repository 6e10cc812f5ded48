package rundir

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"

	"github.com/warcmill/warcmill/internal/store"
)

func decode[T any](name string, data []byte) (*T, error) {
	if store.FailsChecksum(data) {
		return nil, damaged(name, errChecksum)
	}
	value := new(T)
	if err := json.Unmarshal(data, value); err != nil {
		return nil, damaged(name, err)
	}
	return value, nil
}

// load returns nil for an object that is absent.
func load[T any](ctx context.Context, s store.Store, name string) (*T, error) {
	data, present, err := read(ctx, s, name)
	if !present {
		return nil, err
	}
	return decode[T](name, data)
}

func read(ctx context.Context, s store.Store, name string) (data []byte, present bool, err error) {
	data, err = store.ReadAll(ctx, s, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return data, err == nil, err
}

// create stores value unless the name is taken, and returns whichever is there
// afterwards. After a lost reply that is the caller's own.
func create[T any](ctx context.Context, s store.Store, name string, value *T, indent bool) (*T, error) {
	data, err := store.EncodeJSON(value, indent)
	if err != nil {
		return nil, err
	}
	err = store.Put(ctx, s, name, append(data, '\n'))
	if err == nil {
		return value, nil
	}
	if stored, _ := load[T](ctx, s, name); stored != nil {
		return stored, nil
	}
	return nil, err
}

// replace is for the few objects on which no answer depends.
func replace[T any](ctx context.Context, s store.Store, name string, value *T) error {
	data, err := store.EncodeJSON(value, false)
	if err != nil {
		return err
	}
	return store.Replace(ctx, s, name, data)
}

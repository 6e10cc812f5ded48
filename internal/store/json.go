package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
)

// EncodeJSON ends the object with the field that [FailsChecksum] checks.
func EncodeJSON[T any](value *T, indent bool) ([]byte, error) {
	data, err := json.Marshal(value)
	separator, field := ",", `"checksum":"%s"}`
	if indent {
		data, err = json.MarshalIndent(value, "", "  ")
		separator, field = ",\n  ", `"checksum": "%s"`+"\n}"
	}
	if err != nil {
		return nil, err
	}
	data = bytes.TrimSpace(bytes.TrimSuffix(data, []byte("}")))
	if len(data) > len("{") {
		data = append(data, separator...)
	}
	return fmt.Appendf(data, field, CRC32C(data)), nil
}

// LoadJSON returns what CreateJSON has stored, or nil for an object that is absent.
func LoadJSON[T any](ctx context.Context, s Store, name string) (*T, error) {
	data, err := ReadAll(ctx, s, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	value := new(T)
	if FailsChecksum(data) || json.Unmarshal(data, value) != nil {
		return nil, fmt.Errorf("%s is damaged: it does not match its checksum", Redact(name))
	}
	return value, nil
}

// CreateJSON stores value unless the name is taken, and returns whichever is there
// afterwards. After a lost reply that is the caller's own.
func CreateJSON[T any](ctx context.Context, s Store, name string, value *T) (*T, error) {
	data, err := EncodeJSON(value, false)
	if err != nil {
		return nil, err
	}
	err = Put(ctx, s, name, append(data, '\n'))
	if err == nil {
		return value, nil
	}
	if stored, _ := LoadJSON[T](ctx, s, name); stored != nil {
		return stored, nil
	}
	return nil, err
}

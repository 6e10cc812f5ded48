package store

import (
	"bytes"
	"context"
	"io"
)

// ReadAll returns the contents of an object.
func ReadAll(ctx context.Context, s Store, name string) ([]byte, error) {
	r, err := s.Open(ctx, name, 0, -1)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	// The size is only a server's claim, so no more than this is reserved.
	const maxReserve = 16 << 20
	buf := bytes.NewBuffer(make([]byte, 0, min(r.Info().Size, maxReserve)+bytes.MinRead))
	if _, err := buf.ReadFrom(r); err != nil {
		return nil, err
	}
	return buf.Bytes(), nil
}

// Put creates an object if it is absent, as Writer.Commit does.
func Put(ctx context.Context, s Store, name string, data []byte) error {
	return write(ctx, s, name, bytes.NewReader(data), Writer.Commit)
}

// Replace creates an object or takes its place, as Writer.Replace does.
func Replace(ctx context.Context, s Store, name string, data []byte) error {
	return write(ctx, s, name, bytes.NewReader(data), Writer.Replace)
}

func copyObject(ctx context.Context, s Store, from, to string) error {
	r, err := s.Open(ctx, from, 0, -1)
	if err != nil {
		return err
	}
	defer r.Close()
	return write(ctx, s, to, r, Writer.Commit)
}

func write(ctx context.Context, s Store, name string, r io.Reader, finish func(Writer) error) error {
	w, err := s.Create(ctx, name)
	if err != nil {
		return err
	}
	defer w.Close()
	if _, err := io.Copy(w, r); err != nil {
		return err
	}
	return finish(w)
}

package fetch

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
)

// outcome is what the store keeps of a request. A failure is kept too, so that a hundred apps do not each wait for one
// dead host.
type outcome[T any] struct {
	Data T
	// Hosts were contacted on the way.
	Hosts []string
	// Message is empty unless the request failed. Classes and Status are what callers may ask of its error.
	Message string
	Classes []int
	Status  *statusError
}

func classes() []error { return []error{ErrOffline, ErrForbidden, ErrUnavailable, fs.ErrNotExist} }

func (o *outcome[T]) fail(err error) {
	o.Data, o.Message = *new(T), err.Error()
	for i, class := range classes() {
		if errors.Is(err, class) {
			o.Classes = append(o.Classes, i)
		}
	}
	if status, ok := errors.AsType[statusError](err); ok {
		o.Status = &status
	}
}

func (o *outcome[T]) err() error {
	if o.Message == "" {
		return nil
	}
	err := errors.New(o.Message)
	for _, i := range o.Classes {
		err = classed{err, classes()[i]}
	}
	if o.Status != nil {
		err = classed{err, *o.Status}
	}
	return err
}

// once runs a request once in a run. The key must hold all that decides the answer, credentials included.
func once[T any](ctx context.Context, g guard, key []any, request func() (T, error)) (T, error) {
	stored, err := g.client.store.Bytes(fmt.Sprintf("%#v", key), func() ([]byte, error) {
		before := len(*g.visited)
		data, err := request()
		result := outcome[T]{Data: data, Hosts: (*g.visited)[before:]}
		if err != nil && ctx.Err() != nil {
			// This caller has run out of time, which the next may not.
			return nil, err
		} else if err != nil {
			result.fail(err)
		}
		var encoded bytes.Buffer
		err = gob.NewEncoder(&encoded).Encode(result)
		return encoded.Bytes(), err
	})
	var result outcome[T]
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(stored)).Decode(&result)
	}
	if err != nil {
		// The cause is left out of the class, so that a missing store cannot pass for a missing schema.
		return *new(T), unavailable(errors.New(err.Error()))
	}
	*g.visited = append(*g.visited, result.Hosts...)
	return result.Data, result.err()
}

package pdf

import (
	"context"
	"fmt"
	"io"
	"math"
	"reflect"
	"sync"

	"github.com/klippa-app/go-pdfium"
	pdfiumwazy "github.com/klippa-app/go-pdfium/experimental/wazy"
	"github.com/samyfodil/wazy"
	"github.com/samyfodil/wazy/api"
)

type library = pdfium.Pdfium

// An engine is a WebAssembly runtime that has compiled PDFium.
type engine interface {
	// run calls use with a new instance, so that no file leaves a trace for the next.
	// The instance's calls fail once ctx is done.
	run(ctx context.Context, memory *linearMemory, limit int64, use func(library) error) error
}

var shared struct {
	once   sync.Once
	ready  chan struct{}
	engine engine
	err    error
}

// sharedEngine waits for the process's one engine. A caller that gives up leaves the
// compilation running for the others.
func sharedEngine(ctx context.Context) (engine, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	shared.once.Do(func() {
		shared.ready = make(chan struct{})
		go func() {
			defer close(shared.ready)
			shared.engine, shared.err = cachedEngine(cacheDir(), startWazy)
		}()
	})
	select {
	case <-shared.ready:
		return shared.engine, shared.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

type wazyEngine struct {
	pool pdfium.Pool
	// The pool has one allocator for all instances, so they start in turn, and next is
	// the memory of the one that is starting.
	starting sync.Mutex
	next     *linearMemory
}

// startWazy is a starter.
func startWazy(dir string, isCompiled bool) (engine, error) {
	cache, err := openWazyCache(dir, isCompiled)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRuntime, err)
	}
	if !isCompiled {
		defer collectOften()()
	}
	e := &wazyEngine{}
	allocator := api.MemoryAllocatorFunc(func(_, _ uint64) api.LinearMemory { return e.next })
	e.pool, err = pdfiumwazy.Init(pdfiumwazy.Config{
		Context:  api.WithMemoryAllocator(context.Background(), allocator),
		MaxTotal: math.MaxInt32,
		RuntimeConfig: wazy.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | api.CoreFeatureExceptionHandling).
			WithDebugInfoEnabled(false).
			WithCompilationCache(cache),
		// Without this, the module would see the whole disk. Its clock is a fake by default.
		FSConfig:     wazy.NewFSConfig(),
		RandomSource: zeros{},
		Stdout:       io.Discard,
		Stderr:       io.Discard,
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRuntime, err)
	}
	return e, nil
}

func openWazyCache(dir string, isCompiled bool) (wazy.CompilationCache, error) {
	switch {
	case dir == "":
		return wazy.NewCompilationCache(), nil
	case isCompiled:
		return wazy.NewCompilationCacheWithDirReadOnly(dir)
	}
	return wazy.NewCompilationCacheWithDir(dir)
}

func (e *wazyEngine) run(ctx context.Context, memory *linearMemory, limit int64, use func(library) error) error {
	err := memory.reserve(limit)
	if err != nil {
		return fmt.Errorf("%w: reserve memory: %w", ErrRuntime, err)
	}
	defer memory.wipe()
	instance, err := e.instantiate(memory)
	if err != nil && memory.isExhausted {
		return errMemory
	}
	if err != nil {
		return fmt.Errorf("%w: %s", ErrRuntime, firstLine(err))
	}
	// Killing is the cheapest way to end an instance that is done.
	defer func() { _ = instance.Kill() }()
	err = setContext(ctx, instance)
	if err != nil {
		return err
	}
	err = use(instance)
	// PDFium goes on without some things that it cannot allocate, and text may be among them.
	if memory.isExhausted {
		return errMemory
	}
	return err
}

func (e *wazyEngine) instantiate(memory *linearMemory) (library, error) {
	e.starting.Lock()
	defer e.starting.Unlock()
	e.next = memory
	defer func() { e.next = nil }()
	return e.pool.GetInstanceWithContext(context.Background())
}

// setContext makes ctx end the instance's calls. go-pdfium offers only Kill for that,
// which races with a running call, and keeps the type of this field to itself.
func setContext(ctx context.Context, instance library) error {
	field := reflect.ValueOf(instance.GetImplementation()).Elem().FieldByName("Context")
	if !field.CanSet() {
		return fmt.Errorf("%w: this version of go-pdfium takes no context", ErrRuntime)
	}
	field.Set(reflect.ValueOf(ctx))
	return nil
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

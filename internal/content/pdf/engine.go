package pdf

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/samyfodil/wazy"
	"github.com/samyfodil/wazy/api"
	"github.com/samyfodil/wazy/imports/emscripten"
	"github.com/samyfodil/wazy/imports/wasi_snapshot_preview1"

	"github.com/warcmill/warcmill/internal/content/pdf/pdfium"
)

// An engine is a WebAssembly runtime that has compiled PDFium.
type engine interface {
	// run calls use with a new instance, so that no file leaves a trace for the next.
	// The instance's calls fail once ctx is done.
	run(ctx context.Context, memory *linearMemory, limit int64, use func(*library) error) error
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
	runtime  wazy.Runtime
	compiled wazy.CompiledModule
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
	ctx := context.Background()
	e := &wazyEngine{runtime: wazy.NewRuntimeWithConfig(ctx, wazy.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2|api.CoreFeatureExceptionHandling).
		WithDebugInfoEnabled(false).
		WithCompilationCache(cache))}
	err = e.load(ctx)
	if err != nil {
		_ = e.runtime.Close(ctx)
		return nil, fmt.Errorf("%w: %w", ErrRuntime, err)
	}
	return e, nil
}

// load compiles PDFium, and supplies the functions that it imports.
func (e *wazyEngine) load(ctx context.Context) error {
	_, err := wasi_snapshot_preview1.Instantiate(ctx, e.runtime)
	if err != nil {
		return err
	}
	e.compiled, err = e.runtime.CompileModule(ctx, pdfium.Binary())
	if err != nil {
		return err
	}
	exporter, err := emscripten.NewFunctionExporterForModule(e.compiled)
	if err != nil {
		return err
	}
	env := e.runtime.NewHostModuleBuilder("env")
	exporter.ExportFunctions(env)
	// The callbacks are for forms, saving and the like. None is registered, so none is called.
	unused := api.GoModuleFunc(func(context.Context, api.Module, []uint64) { panic("a callback was not registered") })
	for _, function := range e.compiled.ImportedFunctions() {
		_, name, _ := function.Import()
		if strings.HasSuffix(name, "_CB") {
			env.NewFunctionBuilder().WithGoModuleFunction(unused, function.ParamTypes(), function.ResultTypes()).Export(name)
		}
	}
	_, err = env.Instantiate(ctx)
	return err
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

func (e *wazyEngine) run(ctx context.Context, memory *linearMemory, limit int64, use func(*library) error) error {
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
	defer instance.Close(context.Background())
	err = use(&library{ctx: ctx, module: instance, functions: map[string]api.Function{}})
	// PDFium goes on without some things that it cannot allocate, and text may be among them.
	if memory.isExhausted {
		return errMemory
	}
	return err
}

func (e *wazyEngine) instantiate(memory *linearMemory) (api.Module, error) {
	allocator := api.MemoryAllocatorFunc(func(_, _ uint64) api.LinearMemory { return memory })
	ctx := api.WithMemoryAllocator(context.Background(), allocator)
	// By default a module has no disk, its output is discarded, and its clock is a fake.
	config := wazy.NewModuleConfig().WithName("").WithStartFunctions("_initialize", "FPDF_InitLibrary").WithRandSource(zeros{})
	return e.runtime.InstantiateModule(ctx, e.compiled, config)
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

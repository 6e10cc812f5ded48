package cmd

import (
	"errors"
	"os"
	"runtime"
	"runtime/pprof"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
)

// profileFlags write profiles for "go tool pprof".
type profileFlags struct{ cpu, memory, mutex, block string }

func (f *profileFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.cpu, "cpuprofile", "", "write a CPU profile to `FILE`")
	flags.StringVar(&f.memory, "memprofile", "", "write a profile of allocations to `FILE`")
	flags.StringVar(&f.mutex, "mutexprofile", "", "write a profile of lock contention to `FILE`")
	flags.StringVar(&f.block, "blockprofile", "", "write a profile of waiting to `FILE`")
}

// during profiles do. The files are created first, so that a typo costs no run.
func (f *profileFlags) during(do func() error) (err error) {
	for _, p := range []struct {
		file, name string
		enable     func()
	}{
		{f.memory, "allocs", func() {}},
		{f.mutex, "mutex", func() { runtime.SetMutexProfileFraction(1) }},
		{f.block, "block", func() { runtime.SetBlockProfileRate(1) }},
		{f.cpu, "", nil},
	} {
		if p.file == "" {
			continue
		}
		file, createErr := os.Create(p.file)
		if createErr != nil {
			return account.Usage(createErr)
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if p.enable == nil {
			if err := pprof.StartCPUProfile(file); err != nil {
				return err
			}
			defer pprof.StopCPUProfile()
			continue
		}
		p.enable()
		defer func() {
			runtime.GC() // the heap profile is as of the last collection
			err = errors.Join(err, pprof.Lookup(p.name).WriteTo(file, 0))
		}()
	}
	return do()
}

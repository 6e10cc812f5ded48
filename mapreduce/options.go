package mapreduce

import (
	"reflect"

	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/options"
)

// File is an option that names a side file, such as a list of domains. Data is
// loaded before the job is built, unless it is set already. It is stored with
// the plan, and a rerun must bring the same contents.
type File struct {
	Name string
	Data []byte
}

// WithOptions returns a job that is built from a struct of options, which start
// as defaults. An error from build is a usage error.
//
// Each field is a flag, named in kebab case or by a `flag:"name"` or
// `flag:"name,n"` tag and described by a `doc:"text"` tag. A field is a bool,
// string, []string (a repeatable flag), integer, float64, time.Duration, [File] or
// [SideRows]. A job's flag hides a common flag of the same name. A *[]string or *File
// acts as its target but leaves the struct comparable, and never reaches build as nil.
//
// A []string tagged `option:"domains"` takes domains or files of them, as
// --domain does, and reaches build as sorted domains in lower case and Punycode,
// which it must not change. A single value tagged `option:"tuning"`, such as a timeout, cannot change the
// answer, and so may differ when a run is resumed. A File tagged `option:"list"`
// may also be Parquet, Arrow, a run directory or a glob, and is then JSON lines.
//
// A File may have 256 MiB, or 4 GiB if it is tagged `option:"model"`. One tagged
// `option:"directory"` may also be a directory, and is then a tar archive of its files.
//
// A File tagged `option:"sites"` is a table of websites, as for "contacts --by-row".
// With a crawl or an index and no other input, it is also the query.
func WithOptions[O any](spec Spec, defaults O, build func(spec Spec, options O) (*Job, error)) *Job {
	return &Job{engine.NewJob(spec.description(), func() (*engine.Instance, error) {
		chosen := defaults
		all, err := options.Of(reflect.ValueOf(&chosen))
		instance := &engine.Instance{Options: all}
		instance.Build = func() (*engine.Pipeline, error) {
			spec := spec
			spec.InputColumns = inputColumnsOf(instance)
			job, err := build(spec, chosen)
			if err != nil {
				return nil, err
			}
			return job.build(instance.Input)
		}
		return instance, err
	})}
}

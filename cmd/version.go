package cmd

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/internal/input"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: a.action(new(commonFlags), func(context.Context, *input.Env, []string) error {
			_, err := fmt.Fprintln(a.stdout, "warcmill", version())
			return err
		}),
	}
}

func version() string {
	release := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append([]*debug.Module{&build.Main}, build.Deps...) {
			if module.Path == "github.com/warcmill/warcmill" && module.Version != "" {
				release = module.Version
			}
		}
	}
	return fmt.Sprintf("%s %s %s/%s", release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

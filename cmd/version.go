package cmd

import (
	"context"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/store/polite"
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
	return fmt.Sprintf("%s %s %s/%s", polite.BuildVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review/check"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
)

// gate is what check and plan have in common.
type gate struct {
	command *cobra.Command
	apps    *snapshot.Request
	clouds  *cloudFlag
	options check.Options
	format  *report.Format
	verbose bool
}

// addGateFlags adds the flags of addFleetFlags, and those that name the revisions and the clouds to compare with.
func addGateFlags(command *cobra.Command, formats []report.Format) *gate {
	apps, flags := addFleetFlags(command), command.Flags()
	flags.StringArrayVar(&apps.Directories, "dir", nil,
		"Also check the charts and kustomizations below `DIR` as apps of their own. Repeatable.")
	flags.StringVar(&apps.Base, "base", "", "Judge each app's change since HEAD left the git revision `REF`.")
	flags.StringArrayVar(&apps.RepoBases, "repo-base", nil,
		"The base of a --repo checkout, as `URL=REF`. By default the branch of --base. Repeatable.")
	return &gate{command: command, apps: apps, clouds: addCloudFlag(command), format: addOutputFlag(command, formats...)}
}

// run checks the apps, and writes the report. loosened is what the change would relax in the file of defaults.
func (g *gate) run(dirs, loosened []string) (err error) {
	if g.options.Clouds, err = g.clouds.read(g.apps, dirs); err != nil {
		return err
	}
	g.options.CountsExisting = !g.verbose && (*g.format == report.Text || *g.format == report.Markdown)
	var result check.Result
	err = withLoader(g.command, *g.apps, dirs, func(_ context.Context, loader *snapshot.Loader) (err error) {
		result, err = check.Run(loader, g.options)
		return err
	})
	if err != nil {
		return err
	}
	write := report.Write
	if g.options.IsPlan {
		write = report.WritePlan
	} else if g.verbose {
		for _, line := range result.Details {
			fmt.Fprintln(stderr, report.PrintableLines(line))
		}
	}
	result.Report.Loosened = append(loosened, result.Report.Loosened...)
	style := styleFor(os.Stdout)
	style.Verbose = g.verbose
	switch err := write(g.command.OutOrStdout(), *g.format, result.Report, style); {
	case err != nil:
		return err
	case result.Cause >= finding.Broken:
		return reported(exitRender)
	case result.Cause == finding.Malformed:
		return reported(exitUsage)
	case result.Report.Failed:
		return reported(exitInvalid)
	}
	return nil
}

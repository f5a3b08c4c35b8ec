package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/sys/openstack"
)

func cloudCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cloud [NAME]",
		Short: "Read an OpenStack project's flavors, images, networks and quota, and print a file for --cloud",
		Long: "Read an OpenStack project's flavors, images, networks and quota, and print a file for --cloud.\n" +
			"NAME is a cloud of clouds.yaml, by default OS_CLOUD. Without one, the OS_* variables give the login.\n" +
			"After logging in it only reads, and the file holds no credential. No other command contacts a cloud.",
		Example: "  cmp cloud prod > clouds/prod.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, names []string) error {
			operator, err := readOperator()
			if err != nil {
				return err
			}
			if operator.Network.Offline {
				return errors.New("CMP_OFFLINE forbids contacting a cloud")
			}
			file, err := openstack.Read(command.Context(), append(names, "")[0])
			if err != nil {
				return err
			}
			for _, reason := range file.LeftOut {
				fmt.Fprintln(stderr, "note:", report.Printable(reason))
			}
			_, err = fmt.Fprint(command.OutOrStdout(), file.Text())
			return err
		},
	}
}

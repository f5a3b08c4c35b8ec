package snapshot

import (
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// recordReads notes what a task reads until stop is called. The task is skipped if it looked into a submodule that the
// checkout lacks, or if it failed on a Git LFS pointer.
func recordReads(reads *[]workspace.Read, err *error) (stop func()) {
	recorded := workspace.Record()
	return func() {
		*reads = recorded()
		for _, read := range *reads {
			switch {
			case read.Lacking != "":
				*err = finding.Skip("the checkout lacks the recorded commit of the submodule %s; "+
					"check it out with its history", read.Lacking)
				return
			case *err != nil && read.Whole && strings.Contains((*err).Error(), read.Name+":") && isLFSPointer(read):
				*err = &finding.Failure{
					Cause: finding.Skipped, Need: "it needs files that Git LFS has not fetched",
					Reason: read.Name + " is a Git LFS pointer; fetch its content with `git lfs pull`, and for a base " +
						"with `git lfs fetch origin REF`",
				}
				return
			}
		}
	}
}

func isLFSPointer(read workspace.Read) bool {
	files, err := workspace.Confined(read.Root)
	if err != nil {
		return false
	}
	defer files.Close()
	text, _ := files.ReadText(read.Name) // What cannot be read is no pointer.
	return manifestfile.IsLFSPointer(text)
}

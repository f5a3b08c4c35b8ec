package argocd

import "github.com/argocdcmp/argocd-cmp/internal/sys/git"

// IsCheckoutOf tells whether dir is the root of a checkout that has a repository among its remotes.
func IsCheckoutOf(dir, repoURL string) bool {
	for _, remote := range git.Remotes(dir) {
		if hostAndPath(remote) == hostAndPath(repoURL) {
			return true
		}
	}
	return false
}

package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

// gitRemote is where a git URL leads.
type gitRemote struct {
	scheme string
	endpoint
}

const sshServer = `(?:\w[\w.+-]*@)?(\w[\w.-]*|\[[0-9a-fA-F:.]+\])`

// sshRemote is narrow on purpose: git decodes %XX and brackets in its own way, and must reach the host that was judged.
var sshRemote = lazy.Regexp(`^(?:ssh://` + sshServer + `(?::(\d+))?/[^\[\]]*|` + sshServer + `:[^-:\[\]][^\[\]]*)$`)

func parseRemote(address string) (gitRemote, error) {
	scheme, _, isURL := strings.Cut(address, "://")
	switch {
	case strings.ContainsFunc(address, func(r rune) bool { return r < ' ' }):
	case isURL && scheme == "file" || strings.HasPrefix(address, "/"):
		return gitRemote{scheme: "file"}, nil
	case isURL && (scheme == "http" || scheme == "https"):
		u, err := parseURL(address)
		if err != nil {
			return gitRemote{}, err
		}
		return gitRemote{scheme, endpointOf(u)}, nil
	case !isURL || scheme == "ssh":
		// A URL that does not fit must not pass for the short form with a host named ssh.
		match := sshRemote().FindStringSubmatch(address)
		if match != nil && isURL == (match[1] != "") && !strings.Contains(strings.ToLower(address), "%5b") {
			return gitRemote{"ssh", newEndpoint(match[1]+match[3], cmp.Or(match[2], "22"))}, nil
		}
	}
	return gitRemote{}, fmt.Errorf("%q is not an https, http, ssh or file URL that git may be given", redact.URL(address))
}

// argoCredentials are the variables that Argo CD sets under provideGitCreds. They are meant for the app's own
// repository, but git would offer them to any host.
func argoCredentials() []string {
	return []string{
		"GIT_ASKPASS", "ARGOCD_GIT_ASKPASS_NONCE", "ARGOCD_GIT_AUTH_HEADER", "ARGOCD_GIT_BEARER_AUTH_HEADER",
		"GIT_SSL_CERT", "GIT_SSL_KEY", "GIT_SSL_NO_VERIFY", "GIT_SSH_COMMAND",
	}
}

var errLeftSource = errors.New("redirected away from the host that the credentials belong to")

func (c *Client) fetch(ctx context.Context, repo gitRepo, ref string) error {
	// The user's insteadOf settings decide where git really goes.
	address, err := repo.run(ctx, "ls-remote", "--get-url", "origin")
	if err != nil {
		return err
	}
	target, err := parseRemote(address)
	if err != nil {
		return err
	}
	if target.scheme != "file" {
		if err := c.rules.reach(target.endpoint); err != nil {
			return err
		}
	}
	if sourceURL := c.env.Get("ARGOCD_APP_SOURCE_REPO_URL"); sourceURL != "" && c.env.Get(argoCredentials()...) != "" {
		if source, err := parseRemote(sourceURL); err == nil && source == target {
			own := repo
			if header := c.env.Get("ARGOCD_GIT_AUTH_HEADER", "ARGOCD_GIT_BEARER_AUTH_HEADER"); header != "" {
				own.git = own.git.Setting("http.extraHeader", header)
			}
			// Git follows a redirect with its credentials in hand, so it is held to this host, and starts again without them.
			err := c.fetchFrom(ctx, own, ref, target, func(e endpoint) bool { return e == target.endpoint })
			if !errors.Is(err, errLeftSource) {
				return err
			}
		}
		repo.git = repo.git.Without(argoCredentials()...)
	}
	if !strings.HasPrefix(target.scheme, "http") || c.rules.trusts(target.endpoint) {
		if err := c.fetchFrom(ctx, repo, ref, target, c.rules.trusts); !errors.Is(err, errLeftSource) {
			return err
		}
	}
	if repo, err = c.withoutLogins(repo); err != nil {
		return err
	}
	return c.fetchFrom(ctx, repo, ref, target, func(endpoint) bool { return true })
}

// withoutLogins closes the ways in which git would hand a login to any host that a change names.
func (c *Client) withoutLogins(repo gitRepo) (gitRepo, error) {
	repo.git = repo.git.With("GIT_ASKPASS=").Setting("http.extraHeader", "").Setting("credential.helper", "")
	if matches(`(?i)(?:^|\s)(default)\s`, under(home(c.env), ".netrc")) == nil {
		return repo, nil
	}
	// Git has no setting against .netrc, so it gets a home with links to all the rest.
	entries, _ := os.ReadDir(home(c.env))
	linked, err := os.MkdirTemp(repo.dir, "home-")
	for _, entry := range entries {
		if name := entry.Name(); err == nil && name != ".netrc" {
			err = os.Symlink(filepath.Join(home(c.env), name), filepath.Join(linked, name))
		}
	}
	repo.git = repo.git.With("HOME=" + linked)
	return repo, err
}

func (c *Client) fetchFrom(
	ctx context.Context, repo gitRepo, ref string, target gitRemote, within func(endpoint) bool,
) error {
	protocols := target.scheme
	refusal := new(atomic.Pointer[error])
	switch target.scheme {
	case "ssh":
		if err := c.screen(ctx, target.endpoint); err != nil {
			return err
		}
	case "http", "https":
		gate, err := c.openGate(ctx, within)
		if err != nil {
			return err
		}
		defer gate.close()
		if repo, err = c.withCAs(repo, target.host); err != nil {
			return err
		}
		repo.git = repo.git.Without("NO_PROXY", "no_proxy")
		// The remote's own setting outranks every http.proxy.
		repo.git = repo.git.Setting("remote.origin.proxy", gate.url)
		protocols, refusal = "http:https", &gate.failed
	}
	repo.git = repo.git.With("GIT_ALLOW_PROTOCOL=" + protocols)
	_, err := repo.run(ctx, "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules",
		"--end-of-options", "origin", ref)
	if err == nil {
		return nil
	}
	if cause := refusal.Load(); cause != nil {
		return unavailable(*cause)
	}
	return c.explainGit(err, target)
}

func (c *Client) withCAs(repo gitRepo, host string) (gitRepo, error) {
	private := c.privateCAs(host)
	if len(private) == 0 {
		return repo, nil
	}
	// Git takes one file, in place of the system's.
	usual := concatenate([]string{c.env.Get("GIT_SSL_CAINFO"),
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"})
	file := filepath.Join(repo.dir, "ca.pem")
	repo.git = repo.git.With("GIT_SSL_CAINFO=" + file)
	return repo, os.WriteFile(file, append(private, usual...), 0o600)
}

func (c *Client) explainGit(err error, target gitRemote) error {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
	}
	const advice = "set provideGitCreds in plugin.yaml if that is the host of the app's own repository, or else mount"
	switch {
	case says("could not read Username", "could not read Password", "Authentication failed",
		"returned error: 401", "returned error: 403"):
		return fmt.Errorf("%s wants a login that it accepts (401 or 403): %s a .netrc or .gitconfig in $HOME that names it",
			target.endpoint, advice)
	case says("/' not found", "returned error: 404"):
		return fmt.Errorf("%s answered 404 Not Found: the repository is not there, or is hidden from this login",
			target.endpoint)
	case says("transfer closed", "early EOF", "bytes of body are still expected",
		"unexpected disconnect", "Empty reply", "Connection reset"):
		return unavailable(fmt.Errorf("the download from %s was cut short", target.endpoint))
	case says("Permission denied ("):
		return fmt.Errorf("%s accepted no ssh key: %s one in ~/.ssh", target.endpoint, advice)
	case says("Host key verification failed"):
		return fmt.Errorf("the ssh host key of %s is unknown or has changed: "+
			"mount Argo CD's ssh-known-hosts volume at /app/config/ssh, "+
			"or list it in /etc/ssh/ssh_known_hosts", target.endpoint)
	case says("certificate verification failed", "SSL certificate", "server verification failed"):
		return unavailable(
			fmt.Errorf("the certificate of %s is not trusted; %s", target.endpoint, c.adviseCA(target.endpoint)))
	case says("unable to access", "RPC failed", "ssh: ", "Connection closed", "timed out", "Broken pipe"):
		return unavailable(err)
	}
	return err
}

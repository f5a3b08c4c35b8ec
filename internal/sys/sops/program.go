package sops

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/internal/sys/environ"
	"github.com/argocdcmp/argocd-cmp/internal/sys/store"
)

// timeout bounds one run of sops, which may wait for a key service.
const timeout = 30 * time.Second

// The exit statuses of sops that have a cause of their own.
const (
	statusValueAltered = 25
	statusMACAltered   = 24
	statusMACMismatch  = 51
	statusNoMAC        = 52
	statusNoKey        = 128
)

// Program decrypts with the sops program. It is safe for concurrent use.
type Program struct {
	// Environ is where sops looks for its keys.
	Environ environ.List
	// Allow says whether sops may contact a key service that a file names.
	Allow func(service *url.URL) error

	// done holds the Plaintext of each encrypted text, since one file may be read many times.
	done store.Memo[string, Plaintext]
}

// Decrypt returns a file's plaintext, which passes through pipes only.
// An error leaves it to the caller to name the file.
func (p *Program) Decrypt(ctx context.Context, file File) (Plaintext, error) {
	return p.done.Get(string(file.text), func() (Plaintext, error) { return p.run(ctx, file) })
}

func (p *Program) run(ctx context.Context, file File) (Plaintext, error) {
	keys, err := file.usableKeys(p.Allow)
	if err != nil {
		return Plaintext{}, err
	}
	if len(keys.names) == 0 {
		return Plaintext{}, errors.New(cmp.Or(keys.refused(), "its sops block names no key; encrypt it again"))
	}
	encrypted, err := keys.rewrite(file)
	if err != nil {
		return Plaintext{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("sops did not finish in %s", timeout))
	defer cancel()
	// Without --config, sops would look for a .sops.yaml of the repository's.
	command := exec.CommandContext(ctx, "sops", "--config", os.DevNull, "--decrypt",
		"--input-type", "yaml", "--output-type", "yaml", "/dev/stdin")
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(encrypted), &stderr
	// What an Application sets, and what Argo CD lends for git, is not for sops or a key's helper.
	command.Env = p.Environ.Without("ARGOCD_*", "PARAM_*", "KUBE_API_VERSIONS").With("SOPS_DISABLE_VERSION_CHECK=true")
	command.WaitDelay = time.Second
	text, err := command.Output()
	if ctx.Err() != nil {
		return Plaintext{}, context.Cause(ctx)
	}
	if err != nil {
		return Plaintext{}, explain(err, stderr.String(), keys)
	}
	docs, err := documents(text)
	if err != nil {
		// The parser's own words may quote the plaintext.
		return Plaintext{}, errors.New("sops printed something other than YAML")
	}
	text, err = file.layOut(docs)
	return Plaintext{Text: text, Values: decryptedValues(file, docs)}, err
}

// explain gives the cause in our own words, since sops may quote the file or a key service's answer.
func explain(err error, stderr string, keys usableKeys) error {
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("the sops program is not on PATH")
	case !exited:
		return fmt.Errorf("sops did not start: %w", err)
	}
	switch exit.ExitCode() {
	case statusValueAltered, statusMACAltered, statusMACMismatch, statusNoMAC:
		return errors.New("it was altered after it was encrypted (its MAC does not match); " +
			"restore it from Git, and change it only with `sops edit`")
	case statusNoKey:
		return explainKeys(strings.Join(strings.Fields(strings.ReplaceAll(stderr, "|", " ")), " "), keys)
	}
	return fmt.Errorf("sops cannot read it (exit status %d); `sops decrypt` shows why", exit.ExitCode())
}

func explainKeys(stderr string, keys usableKeys) error {
	const shown = 3
	names := strings.Join(keys.names[:min(shown, len(keys.names))], ", ")
	if len(keys.names) > shown {
		names += fmt.Sprintf(" and %d more", len(keys.names)-shown)
	}
	cause := "no key was found; mount one, and name it in SOPS_AGE_KEY_FILE or another of sops' variables"
	switch {
	case strings.Contains(stderr, "no identity matched"), strings.Contains(stderr, "incorrect identity"):
		cause = "the key is the wrong one; add its recipient with `sops updatekeys`, or mount another"
	case strings.Contains(stderr, "failed to open"), strings.Contains(stderr, "failed to parse"):
		cause = "the key file is missing or is no age key; check SOPS_AGE_KEY_FILE and its mount"
	case !strings.Contains(stderr, "age identities"):
		cause = "no key could be used; `sops decrypt` with the same variables shows why"
	}
	if refused := keys.refused(); refused != "" {
		cause += "; " + refused
	}
	return fmt.Errorf("%s (it is encrypted for %s)", cause, names)
}

// decryptedValues lists the values of the plaintext that the encrypted file does not show.
func decryptedValues(file File, plaintext []*yaml.Node) []string {
	// The lengths of these give them away, and messages need the words.
	public := map[string]bool{"Secret": true, "ConfigMap": true, "true": true, "false": true}
	for _, doc := range file.content() {
		visit(doc, func(node *yaml.Node) { public[node.Value] = true })
	}
	var values []string
	for _, doc := range plaintext {
		visit(doc, func(node *yaml.Node) {
			if node.Kind == yaml.ScalarNode && !public[node.Value] {
				values = append(values, node.Value)
			}
		})
	}
	return values
}

// Package redact keeps secrets out of what people read.
//
// A Redactor is told what a render was given, and masks those values in the messages that leave it. URL and URLs
// remove logins and queries from addresses. MayShow decides whether a value may be printed on purpose. Cover and
// Uncover do so for whole objects that are compared, and mask no more of a text than its credentials.
package redact

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Redactor masks the values that it was told of. It reads its inputs only when there is a message to mask, so a
// render without one pays nothing. The zero value is ready. A nil Redactor masks only what URLs does.
// It is not safe for concurrent use.
type Redactor struct {
	// pending holds what is to be learned before the next message. files waits for one that may quote a file.
	pending, files []func()
	known          map[string]known
	// public holds the names of objects, which messages need even if a Secret repeats them.
	public map[string]bool
	// names holds those of charts and hosts, which stay whole even if a value is a part of one.
	names []string
	// lengths has those of the known values, by their first bytes. With it a search does not slow as more are known.
	lengths map[string][]int
	// entries holds those of Secrets that have been learned, each as its field, key and value.
	entries map[[3]string]bool
	// These are what Cover has seen: the hidden paths, the values there, and all values that it wrapped whole.
	hidden                map[manifest.Ref][]manifest.Path
	hiddenValues, wrapped map[string]bool
}

// secrecy is how sure we are that a value is a secret. The surer, the more messages it is masked in.
type secrecy int

const (
	// supplied is any value that a user gave. Only a library would quote it.
	supplied secrecy = iota
	// suspected is a text that seems to be a credential, in a template or a file that does not parse.
	suspected
	// credential is a value of a Secret, of a login, or of a key such as password.
	credential
	// decrypted is a value that was encrypted in the repository.
	decrypted
)

// known describes a value. Its key in Redactor.known is the value in lower case.
type known struct {
	secrecy secrecy
	// key tells where a supplied value was given.
	key string
}

// mask names a supplied value's key, so that the reader can look up a value that was no secret after all.
func (k known) mask() string {
	if k.secrecy == supplied && k.key != "" {
		return "<value of " + k.key + ">"
	}
	return Mask
}

// Text masks credentials in a sentence of our own, such as a finding's. Other values stay. It does not go to
// the files, since findings are about objects.
func (r *Redactor) Text(text string) string { return r.replace(URLs(text), credential) }

// LibraryText masks every supplied value, whole or in part, in a text that a library or a template may have written.
func (r *Redactor) LibraryText(text string) string {
	if text != "" {
		r.needFiles()
	}
	return r.replace(URLs(text), supplied)
}

// Explanation masks the values of an object in a library's reason for refusing one of them.
func Explanation(text, refused string, object manifest.Object) string {
	var r Redactor
	r.later(func() {
		manifest.Walk(object.Data, func(_ manifest.Path, value any) {
			// A word such as LoadBalancer is more likely one of the library's constants, unless it stands in quotes.
			switch value, _ := value.(string); {
			case strings.Contains(text, strconv.Quote(value)):
				r.learn(value, known{secrecy: decrypted})
			case strings.TrimFunc(value, unicode.IsLetter) != "":
				r.learn(value, known{secrecy: supplied})
			}
		})
		r.learn(refused, known{secrecy: credential})
	})
	return r.LibraryText(text)
}

func (r *Redactor) needFiles() {
	if r != nil {
		r.pending, r.files = append(r.pending, r.files...), nil
	}
}

// Error applies LibraryText to an error. The result wraps what the error wraps, and a *manifest.Error in it keeps
// its position.
func (r *Redactor) Error(err error) error {
	if err == nil {
		return nil
	}
	masked := maskedError{cause: err}
	placed, isPlaced := errors.AsType[*manifest.Error](err)
	if !isPlaced {
		masked.text = r.LibraryText(err.Error())
		return masked
	}
	before, after, found := strings.Cut(err.Error(), placed.Error())
	// Callers take the reason from the inner error, so it is masked in place.
	placed.File, placed.Reason = URLs(placed.File), r.LibraryText(placed.Reason)
	if masked.text = r.LibraryText(before); found {
		masked.text += placed.Error() + r.LibraryText(after)
	}
	if masked.text == err.Error() {
		return err
	}
	return masked
}

type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

// Excerpt masks a document that need not be valid YAML, so that some of its lines can be shown. It keeps the number
// of lines, their indentation and their keys. Give it the whole document, since the kind decides what is secret.
func (r *Redactor) Excerpt(document string) string {
	r.needFiles()
	var masked []string
	for line := range scanLines(document) {
		if line.value != "" && line.isCredential() {
			masked = append(masked, r.replace(line.start, suspected)+Mask)
		} else {
			masked = append(masked, r.replace(URLs(line.start+line.value), suspected))
		}
	}
	return strings.Join(masked, "\n")
}

// replace masks the known values of at least some secrecy.
func (r *Redactor) replace(text string, least secrecy) string {
	if r == nil || text == "" {
		return text
	}
	r.learnPending()
	lower := lowerASCII(text)
	found := slices.DeleteFunc(r.find(lower, least), func(m match) bool { return r.liesInName(m, lower) })
	return replaceAll(text, merged(found), match.mask)
}

// replaceAll takes matches that are in order and do not overlap.
func replaceAll(text string, matches []match, mask func(match) string) string {
	var out strings.Builder
	done := 0
	for _, found := range matches {
		out.WriteString(text[done:found.start] + mask(found))
		done = found.end
	}
	return out.String() + text[done:]
}

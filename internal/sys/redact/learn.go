package redact

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func (r *Redactor) later(add func()) { r.pending = append(r.pending, add) }

// AddDecrypted tells of a value that was encrypted.
func (r *Redactor) AddDecrypted(value string) {
	r.later(func() { r.learn(value, known{secrecy: decrypted}) })
}

// AddPairs tells of values that a user gave by name, as in plugin.env or for --set.
func (r *Redactor) AddPairs(pairs map[string]string) {
	r.later(func() {
		for name, value := range pairs {
			r.learnValues(map[string]any{name: value})
			if strings.Contains(value, ": ") || strings.HasPrefix(value, "{") {
				// ytt reads such a value as YAML.
				r.learnFile(name, []byte(value))
			}
		}
	})
}

// AddURLs tells of the logins and queries of all addresses in a text, and that their hosts are no secret.
func (r *Redactor) AddURLs(text string) {
	r.later(func() {
		r.learnURLs(text)
		for address := range strings.FieldsSeq(text) {
			r.learnHost(address)
		}
	})
}

// AddObjects tells of the values of the Secrets among some objects, and of the objects' names.
func (r *Redactor) AddObjects(objects []manifest.Object) {
	r.later(func() {
		for _, object := range objects {
			r.learnName(object)
			if object.Text("kind") == "Secret" {
				r.learnObject(object)
			}
		}
	})
}

func (r *Redactor) learnPending() {
	if r.known == nil {
		r.known, r.public, r.entries = map[string]known{}, map[string]bool{}, map[[3]string]bool{}
		r.lengths, r.hidden = map[string][]int{}, map[manifest.Ref][]manifest.Path{}
		r.hiddenValues, r.wrapped = map[string]bool{}, map[string]bool{}
	}
	for len(r.pending) > 0 {
		add := r.pending[0]
		r.pending = r.pending[1:]
		add()
	}
}

func (r *Redactor) learnName(object manifest.Object) {
	ref := object.Ref()
	for _, name := range []string{ref.APIVersion, ref.Kind, ref.Namespace, ref.Name} {
		r.public[lowerASCII(name)] = true
	}
}

// learnObject takes only credentials. The other fields of an object are what messages are about.
func (r *Redactor) learnObject(object manifest.Object) {
	manifest.Walk(object.Data, func(at manifest.Path, value any) {
		text, isScalar := scalarText(value)
		if !isScalar || !isCredentialField(object.Data, at) {
			return
		}
		r.learn(text, known{secrecy: credential})
		if plain, isEncoded := decodeBase64(text); isEncoded {
			r.learn(plain, known{secrecy: credential})
		}
	})
}

func (r *Redactor) learnValues(document any) {
	manifest.Walk(document, func(at manifest.Path, value any) {
		text, isScalar := scalarText(value)
		switch {
		case isScalar && isCredentialField(document, at):
			r.learn(text, known{secrecy: credential})
		case isScalar:
			r.learn(text, known{secrecy: supplied, key: at.String()})
			r.learnURLs(text)
		}
	})
}

func scalarText(value any) (string, bool) {
	switch value.(type) {
	case string, int64, float64:
		return fmt.Sprint(value), true
	}
	return "", false
}

func (r *Redactor) learnURLs(text string) {
	var addresses []string
	for line := range strings.Lines(text) {
		if strings.ContainsAny(line, "@?") {
			addresses = append(addresses, urlInText().FindAllString(line, -1)...)
		}
	}
	for _, address := range addresses {
		_, login, rest := splitLogin(address)
		user, password, hasPassword := strings.Cut(login, ":")
		if !hasPassword {
			password = user
		}
		secrets := []string{password}
		_, query, _ := strings.Cut(rest, "?")
		for pair := range strings.SplitSeq(query, "&") {
			if name, value, _ := strings.Cut(pair, "="); credentialKey().MatchString(normalKey(name)) {
				secrets = append(secrets, value)
			}
		}
		for _, secret := range secrets {
			r.learn(secret, known{secrecy: credential})
			if unescaped, err := url.PathUnescape(secret); err == nil {
				r.learn(unescaped, known{secrecy: credential})
			}
		}
	}
}

// learn keeps a value in the forms in which libraries and templates pass it on.
func (r *Redactor) learn(value string, about known) {
	if len(value) < shortestSecret {
		return
	}
	quoted := strconv.Quote(value)
	forms := []string{strings.TrimSpace(value), strings.Join(strings.Fields(value), " "), quoted[1 : len(quoted)-1]}
	if len(value) >= shortestSupplied {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(value)), url.QueryEscape(value))
	}
	if about.secrecy > supplied && strings.Contains(value, "\n") {
		forms = append(forms, strings.Split(value, "\n")...)
	}
	for _, form := range forms {
		r.learnForm(form, about)
	}
}

func (r *Redactor) learnForm(form string, about known) {
	form = lowerASCII(strings.TrimSpace(form))
	if start := form[:min(len(form), shortestSecret)]; !slices.Contains(r.lengths[start], len(form)) {
		r.lengths[start] = append(r.lengths[start], len(form))
	}
	earlier, seen := r.known[form]
	// Of two keys with one value, the choice must not depend on the order of a map.
	if !seen || about.secrecy > earlier.secrecy || about.secrecy == earlier.secrecy && about.key < earlier.key {
		r.known[form] = about
	}
}

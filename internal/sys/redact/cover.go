package redact

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// newMask stands in for a credential that the earlier text did not have.
const newMask = Mask + "(new)"

// covered wraps a value that must not be shown as it is. It is no string, so a diff never takes it for an item's key.
type covered struct {
	value any
	// parts are the credentials in a text, in their order. Without any, the whole value is one.
	parts []match
}

// String keeps the value out of whatever prints it by mistake.
func (covered) String() string { return Mask }

// AddCredentials tells of the credentials that a template may have copied to any object: those of the Secrets and
// Applications among some objects. It comes before the first Cover.
func (r *Redactor) AddCredentials(objects ...manifest.Object) {
	r.later(func() {
		for _, object := range objects {
			r.learnName(object)
			switch object.Text("kind") {
			case "Secret":
				r.learnSecret(object)
			case "Application":
				r.learnCovered((&Redactor{}).cover(nil, object.Data["spec"]))
			}
		}
	})
}

// learnSecret leaves out what other objects have good reason to repeat, such as a host or a line of settings.
func (r *Redactor) learnSecret(secret manifest.Object) {
	for _, field := range []string{"data", "stringData"} {
		entries, _ := secret.Data[field].(map[string]any)
		for key, value := range entries {
			text, _ := scalarText(value)
			// Both revisions, and most apps of a fleet, have the same entries.
			entry := [3]string{field, key, text}
			if r.entries[entry] {
				continue
			}
			r.entries[entry] = true
			if plain, isEncoded := decodeBase64(text); isEncoded && field == "data" {
				text = plain
			}
			if parts := merged(findCredentials(text)); len(parts) > 0 {
				r.learnCovered(covered{text, parts})
			} else if !describingKey().MatchString(snakeCase(key)) || slices.ContainsFunc(words(text), looksRandom) {
				r.learnCovered(covered{value: text})
			}
		}
	}
}

func (r *Redactor) learnCovered(value any) {
	manifest.Walk(value, func(_ manifest.Path, inner any) {
		c, _ := inner.(covered)
		text, _ := c.value.(string)
		secrets := []string{text}
		if c.parts != nil {
			secrets = c.credentials()
		}
		for _, secret := range secrets {
			if strings.Contains(strings.TrimSpace(secret), "\n") {
				// Other files have lines in common with this one.
				r.learnForm(secret, known{secrecy: credential})
			} else if len(secret) >= shortestSupplied {
				r.learn(secret, known{secrecy: credential})
			}
		}
	})
}

// Cover returns a copy of an object's data in which each credential, and each field at a hidden path, is wrapped.
// Such copies can be compared like any decoded YAML. Uncover makes a part of one fit to show.
func (r *Redactor) Cover(object manifest.Object, hidden []manifest.Path) map[string]any {
	r.learnPending()
	data, _ := r.cover(nil, object.Data).(map[string]any)
	for _, path := range hidden {
		r.hidden[object.Ref()] = append(r.hidden[object.Ref()], path)
		value, _ := path.Get(object.Data)
		r.HideValue(value)
		if len(path) == 0 {
			for key, field := range object.Data {
				data[key] = covered{value: field}
			}
			continue
		}
		parent, _ := path[:len(path)-1].Get(data)
		last := path[len(path)-1]
		if fields, isMap := parent.(map[string]any); isMap && value != nil {
			fields[last.Key] = covered{value: value}
		} else if items, isList := parent.([]any); isList && value != nil {
			items[last.Index] = covered{value: value}
		}
	}
	return data
}

// cover wraps the credentials in a value. The path has the keys that fieldKey gives, and no indexes.
func (r *Redactor) cover(at manifest.Path, value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			switch {
			case key == "openAPIV3Schema":
				fields[key] = mapLeaves(field, func(leaf any) any { return leaf })
			case value["kind"] == "Secret" && (key == "data" || key == "stringData" || len(at) == 0 && isContent(key)):
				fields[key] = mapLeaves(field, func(leaf any) any { return r.wrap(leaf, nil) })
			case strings.HasSuffix(key, "/last-applied-configuration"):
				fields[key] = r.wrap(field, nil)
			default:
				fields[key] = r.cover(at.Key(fieldKey(value, at, key)), field)
			}
		}
		return fields
	case []any:
		items, itemAt := make([]any, len(value)), at
		for i, item := range value {
			items[i], itemAt = r.cover(itemAt, item), at
			// An argument may be the value of the flag before it.
			if flag, _ := item.(string); strings.HasPrefix(flag, "-") && !strings.ContainsAny(flag, "= \n") &&
				i+1 < len(value) && !strings.HasPrefix(fmt.Sprint(value[i+1]), "--") {
				itemAt = manifest.Keys(flag)
			}
		}
		return items
	}
	if isPassword(at, value) {
		return r.wrap(value, nil)
	}
	text, _ := value.(string)
	if plain, isEncoded := decodeBase64(text); isEncoded && len(r.credentialsIn(plain)) > 0 {
		return r.wrap(value, nil)
	}
	if parts := r.credentialsIn(text); len(parts) > 0 {
		return r.wrap(value, parts)
	}
	return value
}

func (r *Redactor) credentialsIn(text string) []match {
	return merged(append(r.find(lowerASCII(text), credential), findCredentials(text)...))
}

// wrap remembers a value for CoverField.
func (r *Redactor) wrap(value any, parts []match) any {
	if len(parts) == 1 && parts[0].end-parts[0].start == len(fmt.Sprint(value)) {
		parts = nil
	}
	if text, isScalar := scalarText(value); isScalar && r.wrapped != nil && parts == nil {
		r.wrapped[text] = true
	}
	return covered{value, parts}
}

// mapLeaves returns a copy of a value in which edit has replaced all but the maps, lists and nulls.
func mapLeaves(value any, edit func(any) any) any {
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = mapLeaves(field, edit)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = mapLeaves(item, edit)
		}
		return items
	}
	return edit(value)
}

// Change is a field's old and new value, fit to show.
type Change struct {
	From, To any
	// Hidden is set if From and To are only masks.
	Hidden bool
	// Same is set if the real values are equal, as when one was only encrypted.
	Same bool
}

// Uncover masks what Cover or CoverField wrapped in two values. Either may be nil.
func Uncover(from, to any) Change {
	old, wasCovered := from.(covered)
	now, isCovered := to.(covered)
	change := Change{From: masked(from), To: masked(to), Same: reflect.DeepEqual(bare(from), bare(to))}
	// Of one line it is enough to say that a hidden value changed. A longer text shows in which line.
	if old.parts != nil && now.parts != nil && (change.From != change.To || strings.Contains(now.text(nil), "\n")) {
		change.To = now.text(old.credentials())
	}
	isWhole := wasCovered && old.parts == nil || isCovered && now.parts == nil
	if change.Hidden = isWhole || wasCovered && change.From == change.To; change.Hidden {
		if from != nil {
			change.From = Mask
		}
		if to != nil {
			change.To = Mask
		}
	}
	return change
}

func masked(value any) any {
	return unwrap(value, func(c covered) any { return c.text(c.credentials()) })
}

func bare(value any) any { return unwrap(value, func(c covered) any { return c.value }) }

func unwrap(value any, show func(covered) any) any {
	return mapLeaves(value, func(leaf any) any {
		if c, isCovered := leaf.(covered); isCovered {
			return show(c)
		}
		return leaf
	})
}

func (c covered) credentials() []string {
	text, _ := c.value.(string)
	texts := make([]string, len(c.parts))
	for i, part := range c.parts {
		texts[i] = text[part.start:part.end]
	}
	return texts
}

// text masks the credentials, and marks those that are not among the earlier ones.
func (c covered) text(earlier []string) string {
	text, isText := c.value.(string)
	if !isText || c.parts == nil {
		return Mask
	}
	slices.Sort(earlier)
	return replaceAll(text, c.parts, func(part match) string {
		if _, isOld := slices.BinarySearch(earlier, text[part.start:part.end]); isOld {
			return Mask
		}
		return newMask
	})
}

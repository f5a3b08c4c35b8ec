package plan

import (
	"encoding/base64"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// minCredential is the length from which a Secret's value is looked for in other objects. Shorter ones are mostly
// words that any object may have.
const minCredential = 8

// covered wraps a value that must not be shown. It can be compared, but is never a list item's key.
type covered struct{ value any }

// covers hides the secret values in the objects of one app.
type covers struct {
	// credentials are values of the app's Secrets, which a template may have written into other objects as well.
	credentials []string
}

func newCovers(a *app) covers {
	var c covers
	for _, member := range slices.Concat(a.before, a.after) {
		c.learn(member)
	}
	for _, change := range a.changes {
		if change.from != a {
			c.learn(change.before)
		}
	}
	return c
}

func (c *covers) learn(member *kinds.Member) {
	if !member.Is("", "Secret") {
		return
	}
	values := map[string]any{}
	maps.Copy(values, tree.Map(member.Data, "stringData"))
	for key, encoded := range tree.Map(member.Data, "data") {
		if plain, err := base64.StdEncoding.DecodeString(tree.Text(encoded)); err == nil {
			values[key] = string(plain)
		}
	}
	for key, value := range values {
		if text := tree.Text(value); len(text) >= minCredential && !redact.MayShow(values, manifest.Keys(key)) {
			c.credentials = append(c.credentials, text)
		}
	}
}

// content returns a copy of an object without what names it, and with its secret values covered.
func (c covers) content(revision *review.Revision, member *kinds.Member) map[string]any {
	content := tree.Map(c.cover(member, revision.Hidden[member.Ref()], nil, member.Data))
	delete(content, "kind")
	delete(tree.Map(content, "metadata"), "name")
	delete(tree.Map(content, "metadata"), "namespace")
	return content
}

func (c covers) cover(member *kinds.Member, hidden []manifest.Path, at manifest.Path, value any) any {
	if len(at) > 0 && slices.ContainsFunc(hidden, func(path manifest.Path) bool { return startsWith(at, path) }) {
		return covered{value}
	}
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = c.cover(member, hidden, at.Key(key), field)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = c.cover(member, hidden, at.Index(i), item)
		}
		return items
	}
	// The metadata of a Secret is as public as any, apart from the copy of all of it that kubectl leaves there.
	inSecret := member.Is("", "Secret") && !slices.Contains([]string{"apiVersion", "type", "immutable"}, at[0].Key) &&
		(at[0].Key != "metadata" || strings.HasSuffix(at[len(at)-1].Key, "/last-applied-configuration"))
	if inSecret || c.holdsCredential(value) {
		return covered{value}
	}
	return value
}

func (c covers) holdsCredential(value any) bool {
	return slices.ContainsFunc(c.credentials, func(secret string) bool {
		return strings.Contains(tree.Text(value), secret)
	})
}

func startsWith(path, prefix manifest.Path) bool {
	return len(prefix) <= len(path) && slices.Equal(path[:len(prefix)], prefix)
}

// refOf names an object, without the parts of its name that were encrypted.
func refOf(revision *review.Revision, member *kinds.Member) manifest.Ref {
	ref := member.Ref()
	hidden := revision.Hidden[ref]
	ref.Name = member.ID.Name
	if touches(hidden, manifest.Keys("metadata", "name")) {
		ref.Name = redact.Mask
	}
	if touches(hidden, manifest.Keys("metadata", "namespace")) && ref.Namespace != "" {
		ref.Namespace = redact.Mask
	}
	return ref
}

// touches tells whether a field is one of some paths, lies below one, or holds one.
func touches(paths []manifest.Path, field manifest.Path) bool {
	return slices.ContainsFunc(paths, func(path manifest.Path) bool {
		return startsWith(path, field) || startsWith(field, path)
	})
}

// uncover makes a change fit to show. A value that was only encrypted, and not changed, does not differ.
func uncover(change tree.Change) (field report.Field, differs bool) {
	field = report.Field{Path: change.Name, From: masked(change.From), To: masked(change.To),
		Reordered: change.Reordered}
	_, wasCovered := change.From.(covered)
	_, isCovered := change.To.(covered)
	if wasCovered || isCovered {
		field = hide(field)
	}
	return field, !reflect.DeepEqual(bare(change.From), bare(change.To))
}

func hide(field report.Field) report.Field {
	if field.From != nil {
		field.From = redact.Mask
	}
	if field.To != nil {
		field.To = redact.Mask
	}
	field.Hidden = true
	return field
}

func masked(value any) any {
	return tree.Rewrite(nil, value, func(_ tree.Place, value any) any {
		if _, isCovered := value.(covered); isCovered {
			return redact.Mask
		}
		return value
	})
}

func bare(value any) any {
	return tree.Rewrite(nil, value, func(_ tree.Place, value any) any {
		if inner, isCovered := value.(covered); isCovered {
			return inner.value
		}
		return value
	})
}

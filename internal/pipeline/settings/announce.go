package settings

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// Announcement is a parameter as Argo CD's UI offers it.
type Announcement struct {
	Name           string            `json:"name"`
	Title          string            `json:"title"`
	Tooltip        string            `json:"tooltip"`
	ItemType       string            `json:"itemType,omitempty"`
	CollectionType string            `json:"collectionType"`
	String         string            `json:"string,omitempty"`
	Map            map[string]string `json:"map,omitempty"`
}

// Fixed returns the announcements that are the same for every app. plugin.yaml holds them.
func Fixed() []Announcement {
	var all []Announcement
	for _, s := range table {
		if s.name != helmParameters && s.name != yttValues {
			all = append(all, s.announce())
		}
	}
	return all
}

// Current returns the other announcements, which show an app's values without its credentials.
func Current(readers []render.Values) ([]Announcement, error) {
	current := map[string]map[string]any{}
	for _, reader := range readers {
		current[reader.Reader] = shown(overlay(reader.Defaults, reader.Supplied), nil, reader)
	}
	var all []Announcement
	for _, s := range table {
		announcement := s.announce()
		switch {
		case s.name == helmParameters:
			announcement.Map = map[string]string{}
			flatten(current["helm"], "", announcement.Map)
		case s.name != yttValues:
			continue
		case len(current["ytt"]) > 0:
			text, err := manifest.Object{Data: current["ytt"]}.Encode()
			if err != nil {
				return nil, err
			}
			announcement.String = string(text)
		}
		all = append(all, announcement)
	}
	return all, nil
}

func (s setting) announce() Announcement {
	announcement := Announcement{Name: s.name, Title: s.name, Tooltip: s.help, CollectionType: string(s.shape), String: s.standard}
	if s.choices != nil {
		announcement.Tooltip += " One of: " + strings.Join(s.choices, ", ") + "."
	}
	if s.kind == boolKind {
		announcement.ItemType = "boolean"
	}
	return announcement
}

func overlay(under, over map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, under)
	for key, value := range over {
		below, _ := under[key].(map[string]any)
		if inner, isMap := value.(map[string]any); isMap {
			value = overlay(below, inner)
		}
		merged[key] = value
	}
	return merged
}

// shown leaves out credentials, and the defaults of a chart's dependencies, which can run to thousands.
// A list goes whole or not at all, since a saved part of it would replace the whole.
func shown(fields map[string]any, at manifest.Path, reader render.Values) map[string]any {
	kept := map[string]any{}
	for key, value := range fields {
		inner, isMap := value.(map[string]any)
		switch {
		case isCredentialName(key), reader.Reader == "helm" && reader.Origin.Locate(at.Key(key)).File == "":
		case isMap:
			if inner = shown(inner, at.Key(key), reader); len(inner) > 0 {
				kept[key] = inner
			}
		case !holdsCredential(value):
			kept[key] = value
		}
	}
	return kept
}

// flatten writes values as --set takes them. It leaves out those that --set would give another type, because
// the UI saves the whole map when one entry is edited.
func flatten(value any, name string, into map[string]string) (whole bool) {
	switch value := value.(type) {
	case map[string]any:
		whole = len(value) > 0
		for key, inner := range value {
			key = strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`).Replace(key)
			whole = flatten(inner, strings.TrimPrefix(name+"."+key, "."), into) && whole
		}
		return whole
	case []any:
		items := map[string]string{}
		for i, item := range value {
			if !flatten(item, fmt.Sprintf("%s[%d]", name, i), items) {
				return false
			}
		}
		maps.Copy(into, items)
		return len(value) > 0
	case string:
		_, notNumber := strconv.ParseInt(value, 10, 64)
		lower := strings.ToLower(value)
		if notNumber == nil || lower == "true" || lower == "false" || lower == "null" || strings.HasPrefix(value, "{") || strings.ContainsAny(value, "\\\n") {
			return false
		}
		into[name] = value
	case float64:
		if value != float64(int64(value)) {
			return false
		}
		into[name] = strconv.FormatInt(int64(value), 10)
	case nil:
		return false
	default:
		into[name] = fmt.Sprint(value)
	}
	return true
}

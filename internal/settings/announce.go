package settings

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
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

// Numbers says which numbers are announced under helm-parameters.
type Numbers int

const (
	// NoFloats leaves out those that came from a values file, which --set would turn into integers.
	NoFloats Numbers = iota
	// AllNumbers keeps them, if they are whole.
	AllNumbers
)

// Current returns the other announcements, which show an app's values without its credentials.
func Current(readers []values.Set, numbers Numbers) ([]Announcement, error) {
	var all []Announcement
	for _, s := range table {
		announcement := s.announce()
		switch s.name {
		case helmParameters:
			announcement.Map = HelmParameters(readers, numbers)
		case yttValues:
			if values := announced(readers, "ytt"); len(values) > 0 {
				text, err := manifest.Object{Data: values}.Encode()
				if err != nil {
					return nil, err
				}
				announcement.String = string(text)
			}
		default:
			continue
		}
		all = append(all, announcement)
	}
	return all, nil
}

// HelmParameters returns the chart's values as they are announced.
func HelmParameters(readers []values.Set, numbers Numbers) map[string]string {
	parameters := map[string]string{}
	numbers.flatten(announced(readers, "helm"), "", parameters)
	return parameters
}

func announced(readers []values.Set, name string) map[string]any {
	for _, reader := range readers {
		if reader.Reader == name {
			return shown(values.Merge(values.Copy(reader.Defaults), reader.Supplied), nil, reader)
		}
	}
	return nil
}

func (s setting) announce() Announcement {
	announcement := Announcement{
		Name: s.name, Title: s.name, Tooltip: s.help, CollectionType: string(s.shape), String: s.standard,
	}
	if s.choices != nil {
		announcement.Tooltip += " One of: " + strings.Join(s.choices, ", ") + "."
	}
	if s.kind == boolKind {
		announcement.ItemType = "boolean"
	}
	return announcement
}

// shown returns the map at a path without credentials, and without the defaults of a chart's dependencies, which can
// run to thousands. A list goes whole or not at all, since a saved part of it would replace the whole.
func shown(values map[string]any, at manifest.Path, reader values.Set) map[string]any {
	fields, _ := at.Get(values)
	kept := map[string]any{}
	for key, value := range fields.(map[string]any) {
		_, isMap := value.(map[string]any)
		switch {
		case reader.Reader == "helm" && reader.Origin.Locate(at.Key(key)).File == "":
		case isMap:
			if inner := shown(values, at.Key(key), reader); len(inner) > 0 {
				kept[key] = inner
			}
		case redact.MayAnnounce(values, at.Key(key)):
			kept[key] = value
		}
	}
	return kept
}

// flatten writes values as --set takes them. It leaves out those that --set would give another type, because
// the UI saves the whole map when one entry is edited.
func (n Numbers) flatten(value any, name string, into map[string]string) (whole bool) {
	switch value := value.(type) {
	case map[string]any:
		whole = len(value) > 0
		for key, inner := range value {
			key = strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`).Replace(key)
			whole = n.flatten(inner, strings.TrimPrefix(name+"."+key, "."), into) && whole
		}
		return whole
	case []any:
		items := map[string]string{}
		for i, item := range value {
			if !n.flatten(item, fmt.Sprintf("%s[%d]", name, i), items) {
				return false
			}
		}
		maps.Copy(into, items)
		return len(value) > 0
	case string:
		_, notNumber := strconv.ParseInt(value, 10, 64)
		lower := strings.ToLower(value)
		isKeyword := lower == "true" || lower == "false" || lower == "null"
		if notNumber == nil || isKeyword || strings.HasPrefix(value, "{") || strings.ContainsAny(value, "\\\n") {
			return false
		}
		into[name] = value
	case float64:
		if n == NoFloats || value != float64(int64(value)) {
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

package sops

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	// standInPrefix is "sops--" in base64.
	standInPrefix = "c29wcy0t"
	standInLength = len(standInPrefix) + 16
	// noBase64 is "not" in base64. It ends the stand-in of a text whose length is that of no base64.
	noBase64      = "bm90"
	wrappedLength = 200
)

// LiveStandIn takes the place of what only a running cluster knows. Like any stand-in, no finding rests on it.
const LiveStandIn = standInPrefix + "livelivelivelive"

var standInPattern = lazy.Regexp(fmt.Sprintf("%s[a-z0-9]{%d}", standInPrefix, standInLength-len(standInPrefix)))

// IsStandIn tells whether a value is a string that holds a stand-in.
func IsStandIn(value any) bool {
	text, _ := value.(string)
	return strings.Contains(text, standInPrefix) && standInPattern().MatchString(text)
}

// IsNoBase64 tells whether a value is the stand-in of a text that, by its length, is not base64.
func IsNoBase64(value any) bool {
	text, _ := value.(string)
	return len(text) == standInLength && IsStandIn(text) && strings.HasSuffix(text, noBase64)
}

// ReplaceStandIns puts another text in place of each stand-in.
func ReplaceStandIns(text, by string) string {
	if !IsStandIn(text) {
		return text
	}
	return standInPattern().ReplaceAllLiteralString(text, by)
}

// ErrStandIn is a cause of an error that a stand-in may have brought about.
var ErrStandIn = errors.New("a stand-in took the place of an encrypted value")

// Blame adds ErrStandIn to the causes of an error that quotes a stand-in. Its text stays the same.
func Blame(err error) error {
	if err == nil || !IsStandIn(err.Error()) {
		return err
	}
	return fmt.Errorf("%w%.0w", err, ErrStandIn)
}

// Variant chooses one set of stand-ins. What differs between two renders with different sets depends on them.
type Variant int

const (
	// First is the set that findings are made with.
	First Variant = iota
	// Second differs from First in all but the booleans.
	Second
	// Opposite differs from First in every value.
	Opposite
	// Digits has strings of digits, which become numbers where a template prints them without quotes.
	Digits
)

// StandIn returns the file with a made-up value of the recorded type in place of each encrypted one. A stand-in
// depends only on the ciphertext and on the variant, so it changes when either does.
func (f File) StandIn(variant Variant) (Plaintext, error) {
	var plain Plaintext
	docs := f.content()
	for _, doc := range docs {
		revealKind(doc.Content[0])
		visitAt(doc, nil, func(node *yaml.Node, at manifest.Path) {
			for _, comment := range []*string{&node.HeadComment, &node.LineComment, &node.FootComment} {
				*comment = withoutEncryptedLines(*comment)
			}
			if node.Kind == yaml.SequenceNode {
				// SOPS turns a comment in a list into an item.
				node.Content = slices.DeleteFunc(node.Content, isEncryptedComment)
			}
			if value, ok := parseValue(node.Value); ok {
				node.Tag, node.Value = value.standIn(variant)
				node.Style = 0
				plain.add(value, node.Value, at)
			}
		})
	}
	var err error
	plain.Text, err = f.layOut(docs)
	return plain, err
}

func (p *Plaintext) add(value encryptedValue, standIn string, at manifest.Path) {
	if value.kind == "bool" {
		p.HasBoolean = true
		return
	}
	one := followed{
		Value:  Value{Key: at.String(), ID: fmt.Sprintf("%.16x", sha256.Sum256([]byte(value.text)))},
		length: value.length, isNumber: value.kind == "int" || value.kind == "float", texts: []string{standIn},
	}
	for _, step := range at {
		if !step.IsIndex {
			one.keys = append(one.keys, step.Key)
		}
	}
	p.Values, p.followed = append(p.Values, standIn), append(p.followed, one)
}

// encryptedValue is what can be told of a value without a key. The cipher keeps its length.
type encryptedValue struct {
	text, kind string
	length     int
}

func parseValue(text string) (encryptedValue, bool) {
	if !strings.HasPrefix(text, marker) {
		return encryptedValue{}, false
	}
	groups := ciphertext().FindStringSubmatch(text)
	if groups == nil {
		return encryptedValue{}, false
	}
	data, _ := base64.StdEncoding.DecodeString(groups[1])
	return encryptedValue{text: text, kind: groups[2], length: len(data)}, true
}

func isEncryptedComment(node *yaml.Node) bool {
	value, _ := parseValue(node.Value)
	return value.kind == "comment"
}

func (v encryptedValue) standIn(variant Variant) (tag, text string) {
	random := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(v.text))))
	// A number is a valid port, and small enough for a template to count to.
	number := 1024 + random.IntN(30000) + int(variant)
	switch v.kind {
	case "int":
		return "!!int", strconv.Itoa(number)
	case "float":
		if v.length < len("0.5") {
			// JSON has no integers of its own, so SOPS may record one as a float.
			return "!!int", strconv.Itoa(number)
		}
		return "!!float", fmt.Sprint(number, ".5")
	case "bool":
		// A flag decides which objects there are, and its length gives it away to anyone who reads the file.
		return "!!bool", strconv.FormatBool((v.length == len("True")) != (variant == Opposite))
	case "time":
		return "!!timestamp", time.Unix(int64(number)*3600, 0).UTC().Format(time.RFC3339)
	}
	if variant == Digits {
		return "!!str", strconv.Itoa(number)
	}
	text = standInText(rand.New(rand.NewPCG(random.Uint64(), uint64(variant))))
	// Base64 comes in fours, to which a line end may be added. A long text may be wrapped, and have many.
	if v.length%4 > 1 && v.length < wrappedLength {
		text = text[:len(text)-len(noBase64)] + noBase64
	}
	return "!!str", text
}

// standInText is a valid name, and also the base64 of plain letters, so that it fits most places of a secret.
func standInText(random *rand.Rand) string {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	text := standInPrefix
	for len(text) < standInLength {
		var three [3]byte
		for i := range three {
			three[i] = letters[random.IntN(len(letters))]
		}
		if four := base64.StdEncoding.EncodeToString(three[:]); four != noBase64 &&
			strings.Trim(four, letters+"0123456789") == "" {
			text += four
		}
	}
	return text
}

// revealKind restores the kind of a Secret or ConfigMap of which every field was encrypted, as SOPS does by default.
func revealKind(top *yaml.Node) {
	apiVersion, _ := parseValue(fieldText(top, "apiVersion"))
	kind, _ := parseValue(fieldText(top, "kind"))
	if apiVersion.length != len("v1") || field(top, "data") == nil && field(top, "stringData") == nil {
		return
	}
	for _, name := range []string{"Secret", "ConfigMap"} {
		if kind.length == len(name) {
			field(top, "apiVersion").SetString("v1")
			field(top, "kind").SetString(name)
		}
	}
}

func withoutEncryptedLines(comment string) string {
	isEncrypted := func(line string) bool { return strings.Contains(line, marker) }
	return strings.Join(slices.DeleteFunc(strings.Split(comment, "\n"), isEncrypted), "\n")
}

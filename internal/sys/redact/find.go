package redact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
)

const (
	// Masking a value that is shorter than these would garble messages, and hide next to nothing.
	shortestSecret   = 4
	shortestSupplied = 6
	// From this length on, a secret is masked even inside a longer word.
	shortestEmbedded = 10
)

var (
	// plainWord may be a word of the message itself. To mask it there would give the value away.
	plainWord = lazy.Regexp(`^[a-z]{1,11}$`)
	// harmless is a version, an address of a network or a quantity.
	harmless = lazy.Regexp(`^v?\d+([./]\d+)+(-[a-z]+[.\d]*)?$|^\d{1,5}[a-z]{1,2}$`)
	// quotation may end in the dots with which a parser cuts a value short.
	quotation = lazy.Regexp("\"((?:[^\"\\\\]|\\\\.)+?)(?:\\.\\.\\.)?\"|" +
		"`([^`]+?)(?:\\.\\.\\.)?`|\\B'([^']+?)(?:\\.\\.\\.)?'\\B")
)

// match is a stretch of a text that holds a known value, or a part of one.
type match struct {
	start, end int
	known
}

// merged sorts matches and joins those that overlap. The longest one at a place gives the mask.
func merged(matches []match) []match {
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(a.start-b.start, b.end-a.end, int(b.secrecy-a.secrecy), strings.Compare(a.key, b.key))
	})
	var joined []match
	for _, m := range matches {
		if last := len(joined) - 1; last >= 0 && m.start < joined[last].end {
			joined[last].end = max(joined[last].end, m.end)
		} else {
			joined = append(joined, m)
		}
	}
	return joined
}

// find looks for known values in a text that is in lower case.
func (r *Redactor) find(text string, least secrecy) []match {
	var found []match
	counts := func(value string, about known) bool {
		return about.secrecy >= least && !r.mayStay(value, about.secrecy, least)
	}
	for start := 0; start+shortestSecret <= len(text); start++ {
		for _, length := range r.lengths[text[start:start+shortestSecret]] {
			value := text[start:min(start+length, len(text))]
			about, isKnown := r.known[value]
			if m := (match{start, start + len(value), about}); isKnown && counts(value, about) && m.standsAlone(text) {
				found = append(found, m)
			}
		}
	}
	if least > supplied {
		return found
	}
	for _, piece := range quotedPieces(text) {
		for value, about := range r.known {
			if r.isPartOf(text[piece[0]:piece[1]], value, about.secrecy) && counts(value, about) {
				found = append(found, match{piece[0], piece[1], about})
			}
		}
	}
	return found
}

// mayStay tells whether masking a value would do more harm than good.
func (r *Redactor) mayStay(value string, is, least secrecy) bool {
	switch {
	case len(value) < shortestSecret:
		return true
	case is == decrypted:
		return false
	case r.public[value] || harmless().MatchString(value):
		return true
	case slices.Contains([]string{"password", "secret"}, value):
		// These are placeholders, and a message about a credential needs the words.
		return true
	case is == supplied:
		return len(value) < shortestSupplied || plainWord().MatchString(value)
	}
	return plainWord().MatchString(value) && (least > supplied || is == suspected || len(value) < shortestSupplied)
}

// liesInName tells whether a match is a part of a chart's or a host's name, as an organization is of its host.
func (r *Redactor) liesInName(m match, text string) bool {
	return m.secrecy < decrypted && slices.ContainsFunc(r.names, func(name string) bool {
		// Whatever has the name's length and lies between these bounds covers the match.
		from, to := max(m.end-len(name), 0), min(m.start+len(name), len(text))
		return from < to && strings.Contains(text[from:to], name)
	})
}

// isPartOf tells whether a piece of a message was cut from a value.
func (r *Redactor) isPartOf(piece, value string, is secrecy) bool {
	if !strings.Contains(value, piece) {
		return false
	}
	// A value of many lines is a file, which has many ordinary words.
	if strings.Contains(value, "\n") {
		is = supplied
	} else if is == suspected && slices.Equal(words(value), []string{piece}) {
		is = credential
	}
	return !r.mayStay(piece, is, supplied)
}

// standsAlone tells whether a match is the value itself, and not by chance a part of a longer word. A supplied value
// is often also a part of a file's or an object's name.
func (m match) standsAlone(text string) bool {
	if m.secrecy > supplied && m.end-m.start >= shortestEmbedded {
		return true
	}
	joins := func(c byte) bool {
		return isAlphanumeric(c) || m.secrecy == supplied && c == '/'
	}
	if m.start > 0 && joins(text[m.start-1]) && isAlphanumeric(text[m.start]) {
		return false
	}
	rest := text[m.end:]
	isFileName := m.secrecy == supplied && (strings.HasPrefix(rest, ".yaml") || strings.HasPrefix(rest, ".yml"))
	return rest == "" || !isFileName && (!joins(rest[0]) || !isAlphanumeric(text[m.end-1]))
}

// quotedPieces returns the stretches of a message in which a library may repeat a part of its input: what stands in
// quotes, and any word that mixes letters and digits.
func quotedPieces(text string) [][2]int {
	var pieces [][2]int
	for _, groups := range quotation().FindAllStringSubmatchIndex(text, -1) {
		start := max(groups[2], groups[4], groups[6])
		pieces = append(pieces, [2]int{start, max(groups[3], groups[5], groups[7])})
	}
	end := 0
	for _, word := range words(text) {
		start := end + strings.Index(text[end:], word)
		end = start + len(word)
		if mayBePassword(word) {
			pieces = append(pieces, [2]int{start, end})
		}
	}
	return pieces
}

var technicalTerm = lazy.Regexp(`^(v\d+(alpha|beta)\d+|(sha|base|u?int|float|aes)\d+|b64(en|de)c)$`)

func isAlphanumeric(c byte) bool { return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' }

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
}

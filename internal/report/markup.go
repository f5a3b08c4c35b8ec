package report

import (
	"strings"
	"unicode"
)

// maxMarkedUp is the longest piece of users' text in a comment, in bytes.
const maxMarkedUp = 600

// prose makes a sentence safe for Markdown. An escape does not keep GitHub from reading @name, #1, :smile: or an
// address, so every word that is more than letters and plain punctuation becomes code.
func prose(text string) string {
	words := strings.Fields(clip(printable(text)))
	var out []string
	for i := 0; i < len(words); {
		end := i
		for end < len(words) && !isPlain(words[end]) {
			if end++; strings.ContainsAny(words[end-1][len(words[end-1])-1:], ",;:") {
				break
			}
		}
		if end == i {
			out, i = append(out, words[i]), i+1
			continue
		}
		// The sentence's own punctuation stays outside the code.
		run := strings.Join(words[i:end], " ")
		inner := strings.TrimRight(run, ",;:")
		if inner == "" {
			inner = run
		}
		out, i = append(out, code(inner)+run[len(inner):]), end
	}
	return strings.Join(out, " ")
}

func isPlain(word string) bool {
	word = strings.TrimRight(strings.TrimPrefix(word, "("), ",.;:?)")
	return word != "" && word[0] != '-' && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '\''
	})
}

func code(text string) string { return CodeSpan(clip(printable(text))) }

// CodeSpan returns a line of text as a Markdown code span that it cannot break out of.
func CodeSpan(text string) string {
	if text == "" {
		return ""
	}
	ticks := longestTicks(text) + "`"
	if strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// fenced returns a code block that no text can break out of.
func fenced(language string, lines []string) string {
	body := strings.Join(lines, "\n")
	fence := max(longestTicks(body)+"`", "```")
	return fence + language + "\n" + body + "\n" + fence + "\n"
}

func longestTicks(text string) string {
	ticks := ""
	for strings.Contains(text, ticks+"`") {
		ticks += "`"
	}
	return ticks
}

// tableRow escapes the bar, which ends a cell even inside code.
func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func clip(text string) string {
	if len(text) <= maxMarkedUp {
		return text
	}
	return strings.ToValidUTF8(text[:maxMarkedUp-len("…")], "") + "…"
}

package kindstest

import (
	"fmt"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
)

// Describe writes effects as "action: summary [label from to] (note)", one on each line.
func Describe(effects []kinds.Effect) string {
	var lines []string
	for _, effect := range effects {
		line := fmt.Sprintf("%s: %s", effect.Action, effect.Summary)
		for _, reason := range effect.Reasons {
			line += fmt.Sprintf(" [%s %v %v]", reason.Label, reason.From, reason.To)
		}
		if effect.Note != "" {
			line += " (" + effect.Note + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

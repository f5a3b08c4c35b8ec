package workspace

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns data as UTF-8 without a byte-order mark. Data that has no mark is unchanged.
func Text(data []byte) []byte {
	// The decoders replace what they cannot read, so there is no error to report.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text
}

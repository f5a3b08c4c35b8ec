package workspace

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// loneReturns makes a newline of a lone carriage return. YAML takes one for a line's end, but the libraries that cut
// a stream into documents do not, and then read only the first.
var loneReturns = strings.NewReplacer("\r\n", "\r\n", "\r", "\n")

// Text returns data as UTF-8, without a byte-order mark or a lone carriage return.
func Text(data []byte) []byte {
	// The decoders replace what they cannot read, so there is no error to report.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if !bytes.ContainsRune(text, '\r') {
		return text
	}
	return []byte(loneReturns.Replace(string(text)))
}

package workspace

import (
	"fmt"
	"io/fs"
	"os"
)

// ReadNamed returns the text of a file that the user named on the command line. That may be a pipe, such as a
// shell's <(command), so the caller must bound the wait.
func ReadNamed(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().Type()&^fs.ModeNamedPipe != 0 {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	data, err := os.ReadFile(path)
	return Text(data), err
}

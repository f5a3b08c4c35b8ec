package workspace

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// ReadNamed returns the text of a file that the user named on the command line. That may be a pipe, such as a
// shell's <(command). A pipe that nobody writes to is empty.
func ReadNamed(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Mode().Type()&^fs.ModeNamedPipe != 0 {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	data, err := io.ReadAll(file)
	return Text(data), err
}

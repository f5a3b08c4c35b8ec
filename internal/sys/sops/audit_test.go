package sops

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each encrypted value in turn is replaced by a clear one, and so is each that is clear already. sops exits with 25
// where it cannot decrypt a value, and with another status where only the MAC differs.
func TestClearValuesAgreeWithSops(t *testing.T) {
	for _, program := range []string{"sops", "age-keygen"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program, "is not on PATH")
		}
	}
	dir := t.TempDir()
	run := func(text string, command ...string) (string, int) {
		if err := os.WriteFile(filepath.Join(dir, "file.yaml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		process := exec.Command(command[0], command[1:]...)
		process.Dir, process.Env = dir, append(os.Environ(), "SOPS_AGE_KEY_FILE=key.txt", "SOPS_DISABLE_VERSION_CHECK=true")
		output, _ := process.Output()
		return string(output), process.ProcessState.ExitCode()
	}
	run("", "age-keygen", "-o", "key.txt")
	recipient, _ := run("", "age-keygen", "-y", "key.txt")
	const plain = "a: 1\nb_unencrypted: x\ndata:\n  list:\n    - c_secret: x\nempty: \"\"\nnone: null\n"
	for _, flag := range []string{
		"--input-type=yaml", "--encrypted-regex=^data$", "--unencrypted-regex=^list$", "--encrypted-suffix=_secret",
	} {
		encrypted, _ := run(plain, "sops", "encrypt", "--age", strings.TrimSpace(recipient), flag, "file.yaml")
		if file, isEncrypted := Parse([]byte(encrypted)); !isEncrypted || file.ClearValues() != nil {
			t.Fatalf("%s: the file that sops wrote is not sound:\n%s", flag, encrypted)
		}
		for _, key := range []string{"a", "b_unencrypted", "c_secret"} {
			edited := regexp.MustCompile(`(?m)^([ -]*`+key+`): .*`).ReplaceAllString(encrypted, "$1: pasted")
			file, _ := Parse([]byte(edited))
			if _, status := run(edited, "sops", "decrypt", "file.yaml"); (status == 25) != (len(file.ClearValues()) == 1) {
				t.Errorf("%s, %s: sops exits with %d, and we find %v", flag, key, status, file.ClearValues())
			}
		}
	}
}

func TestLacks(t *testing.T) {
	file, _ := Parse([]byte(`sops: {mac: "ENC[AES256_GCM,", pgp: [{fp: AB12}],
		key_groups: [{age: [{recipient: age1a}]}]}`))
	for rules, want := range map[string]string{
		`{age: "age1a, age1b,", pgp: ab 12}`:                                     "age1b",
		"{path_regex: other, age: age1b}, {path_regex: ^dir/, age: [age1a]}":     "",
		"{age: age1b, key_groups: [{age: [age1a], merge: [{kms: [{arn: c}]}]}]}": "c",
	} {
		rule, matches := ParseConfig([]byte("creation_rules: [" + rules + "]")).RuleFor("dir/file.yaml")
		if got := strings.Join(file.Lacks(rule), " "); !matches || got != want {
			t.Errorf("%s: got %q, want %q", rules, got, want)
		}
	}
}

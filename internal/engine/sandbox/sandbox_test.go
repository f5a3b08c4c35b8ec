package sandbox

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// state describes all that the sandbox guards.
func state() string {
	_, hasFunction := sprig.GenericFuncMap()["added"]
	return fmt.Sprintf("%p %p %d %q %p %v %s", os.Stderr, log.Writer(), log.Flags(), log.Prefix(),
		http.DefaultTransport, hasFunction, openapi.GetSchemaVersion())
}

func TestStateIsPutBackHoweverTheWorkEnds(t *testing.T) {
	endings := map[string]func() error{
		"":      func() error { return nil },
		"fault": func() error { return errors.New("fault") },
		"panic": func() error { panic("panic\nand a second line") },
		"fatal": func() error { log.Fatal("fatal"); return nil },
	}
	for want, end := range endings {
		before := state()
		var box Sandbox
		transport := &http.Transport{}
		err := box.Run(func() error {
			return box.Run(func() error {
				if err := openapi.SetSchema(nil, []byte(`{"definitions": {}}`), true); err != nil {
					return err
				}
				if http.DefaultTransport != transport || sprig.GenericFuncMap()["added"] == nil {
					return errors.New("the changes are not in force")
				}
				return end()
			}, TemplateFunctions(func(functions map[string]any) { functions["added"] = strings.ToUpper }))
		}, Transport(transport))
		if (err == nil) != (want == "") || err != nil && err.Error() != want {
			t.Errorf("got the error %v, want %q", err, want)
		}
		if after := state(); after != before {
			t.Errorf("%q: the state was %s, and is now %s", want, before, after)
		}
	}
}

func TestEachSandboxGetsItsOwnOutput(t *testing.T) {
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			name := fmt.Sprint("render ", i)
			var logged []string
			var printed strings.Builder
			box := Sandbox{Log: func(line string) { logged = append(logged, line) }, Stderr: &printed}
			err := box.Run(func() error {
				for range 100 {
					log.Print(name)
					fmt.Fprint(os.Stderr, name)
				}
				return nil
			})
			if err != nil || !slices.Equal(logged, slices.Repeat([]string{name}, 100)) ||
				printed.String() != strings.Repeat(name, 100) {
				t.Errorf("%s: error %v, logged %q, printed %q", name, err, logged, &printed)
			}
		})
	}
	group.Wait()
}

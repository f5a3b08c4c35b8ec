package helm

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"text/template"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/sys/store"
)

// Draws stops the clock, and remembers what random functions gave, by release, function, arguments and turn.
// Two renders that share them give the same output, and a changed argument still shows. Such output is for
// comparing, never for deploying.
type Draws struct {
	Now   time.Time
	Store *store.Store
}

const randomFunctions = `randAlpha randAlphaNum randAscii randNumeric randBytes randInt shuffle uuidv4 bcrypt htpasswd
	encryptAES genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert
	genSignedCertWithKey`

// OtherDraws returns new random values, and a time that differs from the present in all that a date format can show.
func OtherDraws() *Draws {
	return &Draws{Now: time.Now().AddDate(1, 1, 1).Add(time.Hour + time.Minute + 30*time.Second), Store: store.Private("")}
}

// functions returns the clock and the random functions for one render. drew is called when a template uses one.
func (d *Draws) functions(release string, drew func()) template.FuncMap {
	functions := template.FuncMap{"now": func() time.Time {
		drew()
		return d.Now
	}}
	turns := map[string]int{}
	for name := range strings.FieldsSeq(randomFunctions) {
		draw := reflect.ValueOf(standardFunctions()[name])
		functions[name] = reflect.MakeFunc(draw.Type(), func(args []reflect.Value) []reflect.Value {
			drew()
			call := "draw " + release + " " + name
			for _, arg := range args {
				call += fmt.Sprintf(" %#v", arg)
			}
			turns[call]++
			return d.once(fmt.Sprint(call, " ", turns[call]), draw, args)
		}).Interface()
	}
	return functions
}

// once returns the results of the first call under a key. A function gives a value, or a value and an error.
func (d *Draws) once(key string, draw reflect.Value, args []reflect.Value) []reflect.Value {
	stored, err := d.Store.Bytes(key, func() ([]byte, error) {
		results := draw.Call(args)
		if err, failed := results[len(results)-1].Interface().(error); failed {
			return nil, err
		}
		return json.Marshal(results[0].Interface())
	})
	value := reflect.New(draw.Type().Out(0))
	if err != nil || json.Unmarshal(stored, value.Interface()) != nil {
		// The function's own error is the one to show.
		return draw.Call(args)
	}
	return []reflect.Value{value.Elem(), reflect.Zero(reflect.TypeFor[error]())}[:draw.Type().NumOut()]
}

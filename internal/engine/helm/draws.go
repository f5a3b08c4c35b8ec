package helm

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"text/template"
	"time"
)

// draws remembers what random functions gave, by function, arguments and turn. A render that uses it again gives
// the same output, and a changed argument still shows. It is safe for concurrent use.
type draws struct {
	// results maps a call to the function that returns its results.
	results sync.Map
}

const randomFunctions = `randAlpha randAlphaNum randAscii randNumeric randBytes randInt shuffle uuidv4 bcrypt htpasswd
	encryptAES genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert
	genSignedCertWithKey`

// later differs from the present in every part that a date format can show.
var later = sync.OnceValue(func() time.Time {
	return time.Now().AddDate(1, 1, 1).Add(time.Hour + time.Minute + 30*time.Second)
})

// functions returns the clock and the random functions for one render.
func (d *draws) functions() template.FuncMap {
	functions := template.FuncMap{"now": later}
	turns := map[string]int{}
	for name := range strings.FieldsSeq(randomFunctions) {
		draw := reflect.ValueOf(standardFunctions()[name])
		functions[name] = reflect.MakeFunc(draw.Type(), func(args []reflect.Value) []reflect.Value {
			call := name
			for _, arg := range args {
				call += fmt.Sprintf(" %#v", arg)
			}
			turns[call]++
			first := sync.OnceValue(func() []reflect.Value { return draw.Call(args) })
			results, _ := d.results.LoadOrStore(fmt.Sprint(call, " ", turns[call]), first)
			return results.(func() []reflect.Value)()
		}).Interface()
	}
	return functions
}

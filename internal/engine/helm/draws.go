package helm

import (
	"fmt"
	"reflect"
	"sync"
	"time"
)

// Draws remembers what random functions gave, by function, arguments and turn. A render that uses it again gives
// the same output, and a changed argument still shows.
type Draws map[string][]reflect.Value

var randomFunctions = []string{
	"randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes", "randInt", "shuffle", "uuidv4", "bcrypt", "htpasswd", "encryptAES",
	"genPrivateKey", "genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
}

// later differs from the present in every part that a date format can show.
var later = sync.OnceValue(func() time.Time { return time.Now().AddDate(1, 1, 1).Add(time.Hour + time.Minute + 30*time.Second) })

func (d Draws) replace(functions map[string]any) {
	functions["now"] = later
	turns := map[string]int{}
	for _, name := range randomFunctions {
		draw := reflect.ValueOf(functions[name])
		functions[name] = reflect.MakeFunc(draw.Type(), func(args []reflect.Value) []reflect.Value {
			call := name
			for _, arg := range args {
				call += fmt.Sprintf(" %#v", arg)
			}
			turns[call]++
			if call = fmt.Sprint(call, " ", turns[call]); d[call] == nil {
				d[call] = draw.Call(args)
			}
			return d[call]
		}).Interface()
	}
}

package reads

import (
	"fmt"
	"reflect"
	"strings"
	"text/template"
)

// index is the function of text/template, which does not export it.
func index(block any, keys ...any) (any, error) {
	for _, key := range keys {
		from, at := reflect.Indirect(reflect.ValueOf(block)), reflect.ValueOf(key)
		switch {
		case from.Kind() == reflect.Map && key != nil:
			item := from.MapIndex(at.Convert(from.Type().Key()))
			if !item.IsValid() {
				item = reflect.Zero(from.Type().Elem())
			}
			block = item.Interface()
		case at.CanInt():
			block = from.Index(int(at.Int())).Interface()
		default:
			return nil, fmt.Errorf("cannot index %T with %T", block, key)
		}
	}
	return block, nil
}

// tpl returns Helm's function of that name, but for instrumenting the text that it runs.
func tpl(set *template.Template, plain template.FuncMap) func(string, any) (string, error) {
	names := map[string]string{}
	return func(text string, dot any) (string, error) {
		if !strings.Contains(text, "{{") {
			return strings.ReplaceAll(text, "<no value>", ""), nil
		}
		if names[text] == "" {
			names[text] = fmt.Sprint("tpl ", len(names))
			alone, err := template.New(names[text]).Funcs(plain).Parse(text)
			if err != nil {
				return "", err
			}
			for _, defined := range alone.Templates() {
				if _, err := set.AddParseTree(defined.Name(), Instrument(defined.Tree)); err != nil {
					return "", err
				}
			}
		}
		var output strings.Builder
		err := set.ExecuteTemplate(&output, names[text], dot)
		return strings.ReplaceAll(output.String(), "<no value>", ""), err
	}
}

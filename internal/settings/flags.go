package settings

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
)

// AddFlags gives a command a flag for each setting. Each use of one adds a parameter to given.
func AddFlags(command *cobra.Command, given *[]Parameter) {
	for _, s := range table {
		help := s.help
		if s.shape != asString {
			help += " Repeatable."
		}
		flag := command.Flags().VarPF(flagValue{s, given}, s.name, "", help)
		if s.kind == boolKind {
			flag.NoOptDefVal = "true"
		}
		if s.choices != nil {
			Complete(command, s.name, s.choices)
		}
	}
}

// flagValue implements pflag.Value.
type flagValue struct {
	setting
	given *[]Parameter
}

func (f flagValue) Set(value string) error {
	parameter := Parameter{Name: f.name}
	switch f.shape {
	case asString:
		parameter.String = &value
	case asArray:
		parameter.Array = []string{value}
	case asMap:
		key, value, found := strings.Cut(value, "=")
		if !found || key == "" {
			return errors.New("want KEY=VALUE")
		}
		parameter.Map = map[string]string{key: value}
	}
	*f.given = append(*f.given, parameter)
	return nil
}

func (flagValue) String() string { return "" }

func (f flagValue) Type() string {
	switch {
	case f.choices != nil:
		return strings.Join(f.choices, "|")
	case f.name == ignoreName:
		return "CODE[:GLOB]"
	case f.shape == asArray:
		return "PATH"
	case f.shape == asMap:
		return "KEY=VALUE"
	}
	return f.kind
}

// Complete has the shell offer a flag's choices, and no file names.
func Complete(command *cobra.Command, flag string, choices []string) {
	offer := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, offer))
}

package finding

// StrayTag is for text that YAML takes for a tag.
const StrayTag Code = "stray-tag"

// valuesCodes are for what is wrong with values and addons.
func valuesCodes() []Entry {
	return []Entry{
		{StrayTag, Warning, "Text taken for a YAML tag",
			"A value starts with an unquoted `!`, as in `operator: !=`. YAML takes that word for a tag, and drops it.",
			"Put the value in quotes."},
	}
}

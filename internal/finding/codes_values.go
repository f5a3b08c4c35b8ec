package finding

// valuesCodes are for what is wrong with values and addons.
func valuesCodes() []Entry { return nil }

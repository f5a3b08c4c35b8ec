package finding

// ruleCodes are for what every schema takes, and that can never work.
func ruleCodes() []Entry { return nil }

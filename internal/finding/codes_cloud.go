package finding

// cloudCodes are for what a cloud lacks.
func cloudCodes() []Entry { return nil }

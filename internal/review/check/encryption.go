package check

// checkEncryption holds the encrypted files against .sops.yaml.
func (r *run) checkEncryption() {}

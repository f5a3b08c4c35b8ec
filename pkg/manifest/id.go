package manifest

// ID is what makes two objects the same one to a cluster. Namespace is empty for a kind that has none.
// It takes the cluster's CRDs to tell that, so an Object does not know its own ID.
type ID struct{ Group, Kind, Namespace, Name string }

// String returns Kind/name.
func (id ID) String() string { return id.Kind + "/" + id.Name }

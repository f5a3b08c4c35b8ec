package manifest

// Parse reads the objects of a YAML or JSON stream. file is the name that their origins give.
func Parse(file string, text []byte) ([]Object, error) {
	docs, err := Decode(file, text)
	if err != nil {
		return nil, err
	}
	return Objects(docs)
}

// Objects turns documents into objects as Argo CD does: whatever has a top-level items list stands for its items.
// A document without kind or apiVersion is an error.
func Objects(docs []Document) ([]Object, error) {
	var objects []Object
	for _, doc := range docs {
		data, _ := doc.Value.(map[string]any)
		object := Object{Data: data, Origin: doc.Origin, Repeated: doc.Repeated, Restated: doc.Restated}
		if object.Text("kind") == "" {
			return nil, &Error{doc.Origin.Locate(nil), "document has no kind, so it is not a Kubernetes object"}
		}
		items, hasItems := data["items"]
		if list, isList := items.([]any); isList {
			inner, err := Objects(listItems(doc, list))
			if err != nil {
				return nil, err
			}
			objects = append(objects, inner...)
			continue
		}
		if hasItems && items == nil && data["spec"] == nil && data["status"] == nil {
			continue
		}
		if object.Text("apiVersion") == "" {
			return nil, &Error{doc.Origin.Locate(nil), object.Ref().String() + " has no apiVersion"}
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func listItems(list Document, items []any) []Document {
	docs := make([]Document, len(items))
	for i, item := range items {
		prefix := Keys("items").Index(i)
		docs[i] = Document{Value: item, Origin: Within(list.Origin, prefix)}
		docs[i].Repeated, docs[i].Restated = below(prefix, list.Repeated), below(prefix, list.Restated)
	}
	return docs
}

// below returns the paths that start with prefix, without it.
func below(prefix Path, paths []Path) []Path {
	var found []Path
	for _, path := range paths {
		if len(path) > len(prefix) && path.HasPrefix(prefix) {
			found = append(found, path[len(prefix):])
		}
	}
	return found
}

package weaviate

import (
	"fmt"
	"strings"
)

const (
	additionalField = "_additional"
	// IDField selects an object's UUID.
	IDField = "_additional { id }"
)

// Object is a GraphQL result, whose keys depend on the collection. What it lacks reads as empty.
type Object map[string]any

// ID returns the object's UUID.
func (o Object) ID() string { return o.Additional().Text("id") }

// Additional returns the field _additional.
func (o Object) Additional() Object {
	additional, _ := o[additionalField].(map[string]any)
	return additional
}

// Text returns a text field.
func (o Object) Text(key string) string {
	text, _ := o[key].(string)
	return text
}

// List returns a field that holds a list of objects.
func (o Object) List(key string) (objects []Object) {
	items, _ := o[key].([]any)
	for _, item := range items {
		fields, _ := item.(map[string]any)
		objects = append(objects, fields)
	}
	return objects
}

// Linked returns the objects that a selected reference leads to.
func (o Object) Linked(reference string) (linked []Object) {
	for _, object := range o.List(reference) {
		// A link into nothing, or into a collection that was not selected, arrives without fields.
		if object.ID() != "" {
			linked = append(linked, object)
		}
	}
	return linked
}

// Reference selects the id and some fields of the objects that a reference has in one collection.
func Reference(name, collection string, fields ...string) string {
	return fmt.Sprintf("%s { ... on %s { %s %s } }", name, collection, IDField, strings.Join(fields, " "))
}

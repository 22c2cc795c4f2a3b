package collection

import (
	"fmt"
	"strings"

	"match2/internal/document"
)

const (
	additionalField = "_additional"
	idField         = "_additional { id }"
)

// Object is a GraphQL result, whose keys depend on the collection. What it lacks reads as empty.
type Object map[string]any

// ID returns the object's UUID.
func (o Object) ID() string { return o.additional().text("id") }

// Linked returns the objects that a selected reference leads to.
func (o Object) Linked(reference string) (linked []Object) {
	for _, object := range o.list(reference) {
		// A link into nothing, or into a collection that was not selected, arrives without fields.
		if object.ID() != "" {
			linked = append(linked, object)
		}
	}
	return linked
}

// Reference selects the id and some fields of the objects that a reference has in one collection.
func Reference(name, collection string, fields ...string) string {
	return fmt.Sprintf("%s { ... on %s { %s %s } }", name, collection, idField, strings.Join(fields, " "))
}

func (o Object) additional() Object {
	additional, _ := o[additionalField].(map[string]any)
	return additional
}

func (o Object) list(key string) (objects []Object) {
	items, _ := o[key].([]any)
	for _, item := range items {
		fields, _ := item.(map[string]any)
		objects = append(objects, fields)
	}
	return objects
}

func (o Object) text(key string) string {
	text, _ := o[key].(string)
	return text
}

func (o Object) asDocument() document.Object { return document.Object{ID: o.ID(), Properties: o} }

package weaviate

import (
	"unicode"

	"github.com/weaviate/weaviate/entities/models"
)

// IsMultiTenant says whether every request to the collection needs a tenant.
func IsMultiTenant(class *models.Class) bool {
	return class.MultiTenancyConfig != nil && class.MultiTenancyConfig.Enabled
}

// Property returns the named property of a collection, or nil.
func Property(class *models.Class, name string) *models.Property {
	for _, property := range class.Properties {
		if property.Name == name {
			return property
		}
	}
	return nil
}

// IsReference says whether the property's types are collections, whose names start with a capital.
func IsReference(property *models.Property) bool {
	return len(property.DataType) > 0 && property.DataType[0] != "" && unicode.IsUpper(rune(property.DataType[0][0]))
}

package schema

import (
	"encoding/json"
	"errors"
	"fmt"

	"gopkg.in/yaml.v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// constrain applies keywords in order, so that a later one replaces an earlier one of the same name.
func constrain(schema *props, keywords []keyword) error {
	for _, k := range keywords {
		if err := k.apply(schema); err != nil {
			return fmt.Errorf("line %d: %s: %w", k.value.Line, k.name, err)
		}
	}
	return nil
}

func (k keyword) apply(schema *props) error {
	switch k.name {
	case "doc":
		schema.Description = k.value.Value
	case "format":
		schema.Format = k.value.Value
	case "pattern":
		schema.Pattern = k.value.Value
	case "mapType":
		schema.XMapType = new(k.value.Value)
	case "preserveUnknownFields":
		return k.value.Decode(&schema.XPreserveUnknownFields)
	case "minimum":
		return k.value.Decode(&schema.Minimum)
	case "maximum":
		return k.value.Decode(&schema.Maximum)
	case "minLength":
		return k.value.Decode(&schema.MinLength)
	case "maxLength":
		return k.value.Decode(&schema.MaxLength)
	case "minItems":
		return k.value.Decode(&schema.MinItems)
	case "maxItems":
		return k.value.Decode(&schema.MaxItems)
	case "minProperties":
		return k.value.Decode(&schema.MinProperties)
	case "maxProperties":
		return k.value.Decode(&schema.MaxProperties)
	case "default":
		value, err := toJSON(k.value)
		schema.Default = &value
		return err
	case "enum":
		if k.value.Kind != yaml.SequenceNode {
			return errors.New("not a list")
		}
		schema.Enum = nil
		for _, item := range k.value.Content {
			value, err := toJSON(item)
			if err != nil {
				return err
			}
			schema.Enum = append(schema.Enum, value)
		}
	case "rules":
		if k.value.Kind != yaml.MappingNode {
			return errors.New("not a mapping from message to rule")
		}
		schema.XValidations = nil
		for message, rule := range pairs(k.value) {
			schema.XValidations = append(schema.XValidations, apiextensionsv1.ValidationRule{Rule: rule.Value, Message: message})
		}
	default:
		return errors.New("unknown keyword")
	}
	return nil
}

func toJSON(node *yaml.Node) (apiextensionsv1.JSON, error) {
	var value any
	if err := node.Decode(&value); err != nil {
		return apiextensionsv1.JSON{}, err
	}
	raw, err := json.Marshal(value)
	return apiextensionsv1.JSON{Raw: raw}, err
}

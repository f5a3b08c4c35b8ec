package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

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

func (k keyword) apply(schema *props) (err error) {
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
		schema.XPreserveUnknownFields = new(false)
		err = k.value.Decode(schema.XPreserveUnknownFields)
	case "minimum":
		schema.Minimum, err = number[float64](k.value)
	case "maximum":
		schema.Maximum, err = number[float64](k.value)
	case "minLength":
		schema.MinLength, err = number[int64](k.value)
	case "maxLength":
		schema.MaxLength, err = number[int64](k.value)
	case "minItems":
		schema.MinItems, err = number[int64](k.value)
	case "maxItems":
		schema.MaxItems, err = number[int64](k.value)
	case "minProperties":
		schema.MinProperties, err = number[int64](k.value)
	case "maxProperties":
		schema.MaxProperties, err = number[int64](k.value)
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
	return err
}

func number[T int64 | float64](node *yaml.Node) (*T, error) {
	n, err := strconv.ParseInt(node.Value, 10, 64)
	return new(T(n)), err
}

func toJSON(node *yaml.Node) (apiextensionsv1.JSON, error) {
	var value any
	if err := node.Decode(&value); err != nil {
		return apiextensionsv1.JSON{}, err
	}
	raw, err := json.Marshal(value)
	return apiextensionsv1.JSON{Raw: raw}, err
}

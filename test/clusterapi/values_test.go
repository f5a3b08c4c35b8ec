package clusterapi

import (
	"cmp"
	"math/rand/v2"
	"strconv"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
)

// candidates returns the values to try in a field: those that lie on the edge of a rule, and some seeded ones.
func candidates(path []step, s *apiextensions.JSONSchemaProps, random *rand.Rand) []any {
	key := path[len(path)-1].key
	if key == "" {
		key = path[len(path)-2].key
	}
	var values []any
	switch {
	case len(s.Enum) > 0:
		for _, value := range s.Enum {
			values = append(values, value)
		}
		return values
	case s.Type == "boolean":
		return []any{true, false}
	case s.XIntOrString:
		return []any{int64(0), int64(1), int64(2), "25%", "1", "many"}
	case s.Type == "integer" && key == "replicas":
		return []any{int64(0), int64(1), int64(2), int64(5)}
	case s.Type == "integer":
		return []any{random.Int64N(2) * (7 + random.Int64N(22)), 30 + random.Int64N(70) + random.Int64N(2)*3650}
	case s.Format == "date-time":
		return []any{"2030-01-01T00:00:00Z"}
	}
	for _, text := range edges(key) {
		values = append(values, text)
	}
	odd := []string{"", "x", "Two Words", "a/b", "-", "0", strings.Repeat("a", 64)}
	if random.IntN(3) == 0 {
		values = append(values, odd[random.IntN(len(odd))])
	}
	return append(values, "word"+strconv.Itoa(random.IntN(100)))
}

func edges(key string) []string {
	switch key {
	case "version", "kubernetesVersions":
		return []string{"1.32.4", "v1.32.5", "v1.33.0", "v1.34.0", "v1.34.0-rc.1", "v1.31.9", "v1.32", "v2.0.0", "v1.32.4+a"}
	case "imageTag":
		return []string{"v1.11.3", "v1.10.1", "v1.11.1_a", "v1.11.1+a", "latest"}
	case "template", "enabledIf":
		return []string{
			"{{ .cluster.name }}-{{ .random }}", "{{ .random }}_", "{{ .other.name }}{{ .random }}", "{{", "{{ now }}",
		}
	case "key":
		return []string{"node.kubernetes.io/a", "node.kubernetes.io/out-of-service", "node-role.kubernetes.io/control-plane"}
	case "cidrBlocks":
		return []string{"10.0.0.0/8", "10.0.0.1/8", "10.0.0.0", "fd00::/64", "10.0.0.0/33"}
	case "path":
		return []string{"/etc/motd", "/spec/template/spec/tags/0", "/spec/template/spec/tags/1"}
	case "variable":
		return []string{"disk.size", "builtin.cluster.name", "builtin.machineDeployment.version", "builtin.other"}
	case "names":
		return []string{"*", "*er", "w*r", "worker"}
	case "name":
		return []string{"builtin", "inline", "a.b", "flavor", "md-1"}
	case "operator":
		return []string{"Exists", "In", "DoesNotExist"}
	case "apiVersion":
		return []string{"other.example.com/v1", "infrastructure.cluster.x-k8s.io/v1beta2"}
	case "kind":
		return []string{"OtherTemplate", "Template"}
	case "token":
		return []string{token}
	case "certificateAuthorityData":
		return []string{"YQ=="}
	case "divisor":
		return []string{"1Mi"}
	case "unhealthyRange", "unhealthyInRange":
		return []string{"[1-3]"}
	}
	if isDuration(key) {
		return []string{"0s", "10s", "5m"}
	}
	return nil
}

const token = "abcdef.0123456789abcdef"

func isDuration(key string) bool {
	key = strings.ToLower(key)
	return strings.Contains(key, "timeout") || strings.HasSuffix(key, "period") || key == "ttl"
}

// minimal returns the least that a schema takes.
func minimal(key string, s *apiextensions.JSONSchemaProps) any {
	switch {
	case len(s.Enum) > 0:
		return s.Enum[0]
	case s.Type == "object":
		fields := map[string]any{}
		for _, name := range s.Required {
			fields[name] = minimal(name, fieldSchema(s, name))
		}
		return fields
	case s.Type == "array":
		return []any{minimal(key, s.Items.Schema)}
	case s.Type == "boolean":
		return true
	case s.Type == "integer":
		return int64(50)
	case isDuration(key):
		return "5m"
	}
	known := map[string]string{
		"apiVersion": "other.example.com/v1", "kind": "OtherTemplate", "token": token, "operator": "Exists",
		"rule": "true", "op": "remove", "path": "/spec/other",
	}
	return cmp.Or(known[key], "other")
}

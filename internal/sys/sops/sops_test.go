package sops

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func parse(t *testing.T, text string) File {
	t.Helper()
	file, isEncrypted := Parse([]byte(text))
	if !isEncrypted {
		t.Fatalf("not known as encrypted:\n%s", text)
	}
	return file
}

func standInFor(t *testing.T, data, kind string, variant Variant) any {
	t.Helper()
	text := fmt.Sprintf("a: ENC[AES256_GCM,data:%s,iv:AAAA,tag:AAAA,type:%s]\nsops: {mac: x}\n", data, kind)
	plain, err := parse(t, text).StandIn(variant)
	if err != nil {
		t.Fatal(err)
	}
	docs, err := manifest.Decode("", plain.Text)
	if err != nil || len(docs[0].Value.(map[string]any)) != 1 {
		t.Fatalf("%v in\n%s", err, plain.Text)
	}
	return docs[0].Value.(map[string]any)["a"]
}

func TestStandInHasTheTypeAndFollowsTheCiphertext(t *testing.T) {
	for kind, example := range map[string]any{"str": "", "int": int64(0), "float": 0.5, "time": ""} {
		first := standInFor(t, "AAAAAA==", kind, First)
		if reflect.TypeOf(first) != reflect.TypeOf(example) || first != standInFor(t, "AAAAAA==", kind, First) {
			t.Errorf("%s: got %#v", kind, first)
		}
		if first == standInFor(t, "BBBBBB==", kind, First) || first == standInFor(t, "AAAAAA==", kind, Second) {
			t.Errorf("%s: %v stands in for two things", kind, first)
		}
	}
	for data, want := range map[string]bool{"AAAAAA==": true, "AAAAAAA=": false} {
		if standInFor(t, data, "bool", Second) != want || standInFor(t, data, "bool", Opposite) == want {
			t.Errorf("the boolean %s is not %t", data, want)
		}
	}
}

func TestStandInTextIsANameAndBase64(t *testing.T) {
	word := regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
	for i := range 200 {
		text := standInFor(t, fmt.Sprintf("%04d", i), "str", First).(string)
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err != nil || !word.MatchString(text) || !word.Match(decoded) || !IsStandIn(text) {
			t.Errorf("%s decodes to %q, %v", text, decoded, err)
		}
	}
}

func TestWhatIsNotEncrypted(t *testing.T) {
	const value = "ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]"
	for _, text := range []string{
		"sops: {enabled: true, mac: address}",
		"a: " + value + "\nsops: {enabled: true}",
		"file: |\n  a: " + value + "\n  sops: {mac: x}",
		"secret:\n  a: " + value + "\n  sops: {mac: x}",
	} {
		if _, isEncrypted := Parse([]byte(text)); isEncrypted {
			t.Errorf("taken for encrypted:\n%s", text)
		}
	}
}

// Nothing is contacted here: the test sees which hosts the operator would be asked about, and what is left for sops.
func TestEveryKeyServiceIsJudged(t *testing.T) {
	file := parse(t, `
a: ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]
SOPS: {hc_vault: [vault_address: "https://second-block.example"]}
<<: {sops: {hc_vault: [vault_address: "https://merged.example"]}}
sops:
  mac: x
  future_kms: [address: "https://unknown.example"]
  key_groups:
    - age: [recipient: age1example]
      hc_vault:
        - {vault_address: "https://vault.example:8200", engine_path: sops, key_name: apps}
        - {vault_address: "https://vault.example@other.example"}
    - azure_kv: [{vault_url: "https://team.vault.example", name: apps, version: v1}]
      gcp_kms: [resource_id: projects/p]
      hckms: [key_id: "tr-west-1:abc"]
      kms:
        - arn: arn:aws:kms:eu-west-1:123:key/abc
        - arn: arn:aws:kms:other.example/:123:key/abc
`)
	var asked []string
	keys, err := file.usableKeys(func(service *url.URL) error {
		asked = append(asked, service.Host)
		return fmt.Errorf("not %s", service.Host)
	})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"vault.example:8200", "team.vault.example", "cloudkms.googleapis.com", "kms.eu-west-1.amazonaws.com",
		"kms.tr-west-1.myhuaweicloud.com",
	}
	if !slices.Equal(asked, want) {
		t.Errorf("asked about %v", asked)
	}
	text, err := keys.rewrite(file)
	if err != nil || regexp.MustCompile(`\.example|kms|vault`).Match(text) || !slices.Equal(keys.names,
		[]string{"age1example"}) {
		t.Errorf("%v; sops would get\n%s", err, text)
	}
}

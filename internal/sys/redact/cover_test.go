package redact

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func objectOf(t *testing.T, text string) manifest.Object {
	t.Helper()
	docs, err := manifest.Decode("object.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	data, _ := docs[0].Value.(map[string]any)
	return manifest.Object{Data: data}
}

// What stands in «» is masked, and all else stays.
const markedFields = `
env:
  - {name: DB_PASSWORD, value: "«swordfish»"}
  - {name: PGPASSWORD, value: "«correct horse»"}
  - {name: PASSWORD_FILE, value: /run/secrets/db}
  - {name: API_TOKEN, value: $(OTHER)}
  - {name: A, valueFrom: {secretKeyRef: {name: db, key: password}}}
args: ["--password=«x»", --token, "«abc»", --token-ttl=1h, --no-password, --verbose, --tls-key=/tls/tls.key,
  "--pass=«-a;b c»"]
references: {clientSecret: "$oidc:clientSecret", envFromSecret: {DB_PASSWORD: db/password}, caSecretKey: ca.crt}
urls: ["postgres://app:«a/b@c»@db/app", "https://«0123456789»@git.example.com/a", "ssh://git@example.com:22/a",
  "oci://example.com:443/a@sha256:0a1b", "https://example.com/?a=b&token=«abc»&c=d", "redis://:$(PASSWORD)@db"]
users: [{name: ops, passwd: "«$6$salt$hash»", lockPassword: false,
  sshAuthorizedKeys: [ssh-ed25519 AAAAC3NzaC1lZDI1]}]
parameters: [{name: db.auth.rootPassword, value: "«a»"}, {name: db.auth.existingSecret, value: db}]
values: {password: {value: "«a»"}, passwords: {alice: "«a»"}, clientSecret: "«open-sesame»", secretKey: "«minioadmin»"}
auth: {username: admin, key: "«hunter2xyz»", secret: db-login, secretKeys: {adminPasswordKey: admin-password}}
pod: {secretName: s3-creds1, tokenTTL: 3600, automountServiceAccountToken: true, key: topology.kubernetes.io/zone}
data: [{secretKey: login, remoteRef: {key: apps/db1234, property: password}}]
unnamed: "«q7Zp2Lm9Xc4Vb8Nn1Kd5Rt»"
image: example.com/web@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
tls: {cert: "-----BEGIN CERTIFICATE-----\nMIIB1a2b3C\n-----END CERTIFICATE-----\n"}
files: [{content: "a\n-----BEGIN RSA PRIVATE KEY-----«\nMIIB\nMIIC\n»-----END RSA PRIVATE KEY-----\nb"}]
schema: {openAPIV3Schema: {properties: {password: {type: string, description: "password: the login's"}}}}
extraObjects: [{kind: Secret, metadata: {name: a}, data: {a: "«YQ==»"}}]
yaml: |
  replicas: 2
  cert: |
    -----BEGIN CERTIFICATE-----
    MIIBq7Zp2Lm9Xc4Vb8Nn1Kd5RtMIIBq7Zp2Lm9Xc4Vb8Nn1Kd5Rt
    -----END CERTIFICATE-----
  db:
    password: «correct horse»
    existingSecret: db
    token: |
      «line»
  env:
    - name: API_KEY
      value: "«abc»"
ini: |
  password = «abc»
  [other]
  requirepass «abc»
  port 6379
other: |
  {"user": "a", "password": "«a b»", "env": [{"name": "TOKEN", "value": "«abc»"}]}
  <password>«abc»</password>
  Server=db;Password=«abc»;Port=1
  TOKEN=$(cat /run/token)
  curl -H "Authorization: Bearer «abc123def»" -u "me:«abc»" --password «abc» https://example.com
idioms: |
  $config['password'] = '«abc»';
  define('DB_PASSWORD', '«abc»'); getenv('TOKEN', fallback);
  <add key="ApiKey" value="«abc»" /><add key="Host" value="db" />
  ["--token", "«abc»", "--no-token", "--verbose"]
  - --password
  - «abc»
  - --no-password
  - --verbose
  curl -H "Authorization: «token» «abc»" -H "Authorization: Bearer $TOKEN" https://api.telegram.org/bot«1:abc»/getMe
  app:«abc»@tcp(db:3306)/app jdbc:oracle:thin:app/«abc»@db:1521/app
  CREATE USER a WITH PASSWORD '«a b»'; CREATE USER b IDENTIFIED BY '«abc»';
  machine git.example.com login me password «abc»
  neighbor 10.0.0.1 password «abc»
  user admin insecure-password «abc»
  stats auth admin:«abc»
  proxy_set_header X-Api-Key «abc»; proxy_set_header X-Auth-Token $http_x_auth_token;
  echo "root:«abc»" | chpasswd
  mysql -uroot -p«abc» --port 1; mysql -p"$MYSQL_PWD"; mkdir -p /var/lib/mysql
  sshpass -p «abc» ssh -p 22 host; docker login -u me -p «abc» example.com
  ipmitool -U admin -P «abc» power on; redis-cli -h db -a «abc» ping; ls -a b
  db.example.com:5432:*:app:«abc»
  tokens = ["«abc", "def»"]
  hosts = ["a", "b"]
  [{"value": "web", "name": "DB_USER"}, {"value": "«abc»", "name": "DB_PASSWORD"}]
  password = """
  «abc»
  """
  GITHUB_PAT=«abc»
  web --basic-auth=«me:abc»
`

func TestCoverMasksOnlyCredentials(t *testing.T) {
	plain := objectOf(t, strings.NewReplacer("«", "", "»", "").Replace(markedFields))
	marked := regexp.MustCompile(`(?s)«.*?»`)
	want := mapLeaves(objectOf(t, markedFields).Data, func(leaf any) any {
		if text, isText := leaf.(string); isText {
			return marked.ReplaceAllString(text, Mask)
		}
		return leaf
	})
	if diff := cmp.Diff(want, Uncover(nil, new(Redactor).Cover(plain, nil)).To); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestCoverFindsCopiesOfCredentials(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	var r Redactor
	r.AddCredentials(
		objectOf(t, "{kind: Secret, data: {p: "+encode("open-sesame")+"}, stringData: {host: db.example.com}}"),
		objectOf(t, "{kind: Application, spec: {source: {helm: {values: 'password: let-me-in'}}}}"))
	for text, want := range map[string]string{
		"open-sesame at db.example.com":   "*** at db.example.com",
		"a " + encode("open-sesame"):      "a ***",
		encode("me:open-sesame"):          "***",
		encode("user: a\npassword: b\n"):  "***",
		"login let-me-in":                 "login ***",
		encode("nothing to hide in this"): encode("nothing to hide in this"),
	} {
		content := r.Cover(manifest.Object{Data: map[string]any{"note": text}}, nil)
		if got := Uncover(nil, content["note"]).To; got != want {
			t.Errorf("%s gave %s", text, got)
		}
	}
}

func TestAChangedCredentialShowsAsChanged(t *testing.T) {
	for _, test := range []struct{ from, to, want string }{
		{"a=1 pw=x", "a=2 pw=x", "{a=1 pw=*** a=2 pw=*** false false}"},
		{"a=1 pw=x", "a=2 pw=y", "{a=1 pw=*** a=2 pw=***(new) false false}"},
		{"a pw=x token=y", "a pw=y token=x", "{*** *** true false}"},
	} {
		var r Redactor
		got := Uncover(r.CoverField(manifest.Ref{}, nil, test.from), r.CoverField(manifest.Ref{}, nil, test.to))
		if fmt.Sprint(got) != test.want {
			t.Errorf("%s to %s gave %v", test.from, test.to, got)
		}
	}
}

func TestExplanation(t *testing.T) {
	object := objectOf(t, "{type: LoadBalancer, a: swordfish, b: open-sesame}")
	got := Explanation(`a LoadBalancer takes no "swordfish", open-sesame or let_me_in`, "let_me_in", object)
	if got != `a LoadBalancer takes no "***", *** or ***` {
		t.Error(got)
	}
}

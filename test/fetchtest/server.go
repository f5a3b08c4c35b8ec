// Package fetchtest runs chart repositories, registries, git remotes and proxies on loopback, for tests.
package fetchtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The one login that servers accept.
const (
	Username = "robot"
	Password = "s3cr3t-pa55"
)

// Options say how a server is protected.
type Options struct {
	// TLS serves HTTPS under a CA of the server's own.
	TLS bool
	// Login demands Username and Password.
	Login bool
	// ClientCertificate demands the one in CertFile and KeyFile.
	ClientCertificate bool
}

// Server records its requests and can be told to misbehave. It stops when the test ends.
type Server struct {
	URL string
	// Host has the port.
	Host string
	// CAFile, CertFile and KeyFile are set for a TLS server.
	CAFile, CertFile, KeyFile string

	mu       sync.Mutex
	requests []*http.Request
	faults   map[string]Fault
}

// A Fault answers in place of the real handler.
type Fault func(w http.ResponseWriter, r *http.Request, healthy http.Handler)

// NewServer serves a handler.
func NewServer(t testing.TB, options Options, handler http.Handler) *Server {
	t.Helper()
	s := &Server{faults: map[string]Fault{}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fault := s.record(r)
		switch {
		case options.Login && !loggedIn(r):
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			http.Error(w, "rejected "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		case fault != nil:
			fault(w, r, handler)
		default:
			handler.ServeHTTP(w, r)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if options.TLS {
		server.TLS = s.issue(t, options)
		server.StartTLS()
	} else {
		server.Start()
	}
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL, s.Host = server.URL, server.Listener.Addr().String()
	return s
}

func loggedIn(r *http.Request) bool {
	username, password, _ := r.BasicAuth()
	return username == Username && password == Password
}

func (s *Server) record(r *http.Request) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r.Clone(r.Context()))
	for part, fault := range s.faults {
		if strings.Contains(r.URL.Path, part) {
			return fault
		}
	}
	return nil
}

// Requests returns every request so far.
func (s *Server) Requests() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// SawCredentials reports whether any request had an Authorization header.
func (s *Server) SawCredentials() bool {
	return slices.ContainsFunc(s.Requests(), func(r *http.Request) bool { return r.Header.Get("Authorization") != "" })
}

// Break applies a fault to the paths that contain part. Nil mends them.
func (s *Server) Break(part string, fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[part] = fault
}

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() }

// CutShort announces the whole body, sends half and closes the connection.
func CutShort(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
	sendHalf(w, r, healthy)
	panic(http.ErrAbortHandler)
}

// Stall sends half of the body, and then nothing.
func Stall(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
	sendHalf(w, r, healthy)
	<-r.Context().Done()
}

func sendHalf(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
	whole := httptest.NewRecorder()
	healthy.ServeHTTP(whole, r)
	maps.Copy(w.Header(), whole.Header())
	w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()))
	_, _ = w.Write(whole.Body.Next(whole.Body.Len() / 2))
	w.(http.Flusher).Flush()
}

// Status answers with only a status.
func Status(code int) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(code) }
}

// Body answers with a fixed body.
func Body(body []byte) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = w.Write(body) }
}

// Redirect sends the client to the same path on another server.
func Redirect(to *Server) Fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, to.URL+r.URL.RequestURI(), http.StatusFound)
	}
}

// issue makes a CA, and one certificate that serves both ends.
func (s *Server) issue(t testing.TB, options Options) *tls.Config {
	template := func(name string) *x509.Certificate {
		return &x509.Certificate{
			Subject:   pkix.Name{CommonName: name},
			NotBefore: time.Now().Add(-time.Hour),
			NotAfter:  time.Now().Add(time.Hour),
		}
	}
	caKey := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	ca, leaf := template(fmt.Sprintf("CA %p", s)), template("server")
	ca.IsCA, ca.BasicConstraintsValid, ca.KeyUsage = true, true, x509.KeyUsageCertSign
	leaf.DNSNames, leaf.IPAddresses = []string{"localhost"}, []net.IP{net.IPv4(127, 0, 0, 1), net.IPv4zero}
	ca = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, ca, ca, &caKey.PublicKey, caKey))))

	dir := t.TempDir()
	save := func(name, kind string, der []byte) string {
		return WriteFile(t, filepath.Join(dir, name), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	s.CAFile = save("ca/127.0.0.1", "CERTIFICATE", ca.Raw)
	signed := must(x509.CreateCertificate(rand.Reader, leaf, ca, &key.PublicKey, caKey))
	s.CertFile = save("cert.pem", "CERTIFICATE", signed)
	s.KeyFile = save("key.pem", "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
	config := &tls.Config{Certificates: []tls.Certificate{must(tls.LoadX509KeyPair(s.CertFile, s.KeyFile))}}
	if options.ClientCertificate {
		config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
		config.ClientCAs.AddCert(ca)
	}
	return config
}

// ArgoCA is the variable that makes the server's CA known in the way that Argo CD mounts it.
func (s *Server) ArgoCA() string { return "ARGOCD_TLS_DATA_PATH=" + filepath.Dir(s.CAFile) }

// WriteFile writes an executable file, with its directories, and returns its name.
func WriteFile(t testing.TB, name, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
	return name
}

// must is for calls that work in memory, on fixed input.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

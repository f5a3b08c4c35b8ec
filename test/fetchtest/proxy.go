package fetchtest

import (
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"testing"
)

// NewProxy is an HTTP proxy that demands the login, and leads to one server whatever it is asked for.
func NewProxy(t testing.TB, to *Server) *Server {
	t.Helper()
	forward := &httputil.ReverseProxy{
		Transport: &http.Transport{},
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Host = to.Host },
	}
	return NewServer(t, Options{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !loggedIn(&http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}):
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			tunnel(t, w, to.Host)
		default:
			forward.ServeHTTP(w, r)
		}
	}))
}

func tunnel(t testing.TB, w http.ResponseWriter, host string) {
	server, err := net.Dial("tcp", host)
	if err != nil {
		t.Error(err)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		t.Error(err)
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(server, client) }()
	_, _ = io.Copy(client, server)
}

// ProxiedURL spells the server's URL so that it counts as another machine's, which alone are proxied, yet still means
// this one.
func (s *Server) ProxiedURL() string { return strings.Replace(s.URL, "127.0.0.1", "0.0.0.0", 1) }

// LoginURL is the server's URL with Username and a password in it.
func (s *Server) LoginURL(password string) string {
	return strings.Replace(s.URL, "://", "://"+Username+":"+password+"@", 1)
}

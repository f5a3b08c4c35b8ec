package fetch

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync/atomic"

	"golang.org/x/net/proxy"
)

// gate is a proxy on loopback that git must use for the length of one fetch. Git has no hook for a redirect or a dial,
// and this puts both under the host rules. TLS passes through untouched.
type gate struct {
	client *Client
	within func(endpoint) bool
	url    string
	close  func()
	// failed is the first refusal or failed connection, of which git learns only a status.
	failed atomic.Pointer[error]
}

func (c *Client) openGate(ctx context.Context, within func(endpoint) bool) (*gate, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	g := &gate{client: c, within: within, url: "http://" + listener.Addr().String()}
	server := &http.Server{Handler: g, ErrorLog: silent(), BaseContext: func(net.Listener) context.Context { return ctx }}
	g.close = func() {
		cancel()
		server.Close()
	}
	go server.Serve(listener) //nolint:errcheck // It ends only by Close.
	return g, nil
}

func silent() *log.Logger { return log.New(io.Discard, "", 0) }

func (g *gate) fail(w http.ResponseWriter, request *http.Request, err error) {
	if request.Context().Err() == nil {
		g.failed.CompareAndSwap(nil, &err)
	}
	w.WriteHeader(http.StatusBadGateway)
}

func (g *gate) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	target := endpointOf(request.URL)
	err := g.client.rules.reach(target)
	if err == nil && !g.within(target) {
		err = errLeftSource
	}
	switch {
	case err != nil:
		g.fail(w, request, fmt.Errorf("redirected: %w", err))
	case request.Method == http.MethodConnect:
		g.tunnel(w, request, target)
	default:
		transport, err := g.client.transport(transportKey{})
		if err != nil {
			g.fail(w, request, err)
			return
		}
		forward := httputil.ReverseProxy{
			Rewrite:      func(*httputil.ProxyRequest) {},
			Transport:    transport,
			ErrorHandler: g.fail,
			ErrorLog:     silent(),
		}
		forward.ServeHTTP(w, request)
	}
}

func (g *gate) tunnel(w http.ResponseWriter, request *http.Request, target endpoint) {
	server, err := g.client.connect(request.Context(), target)
	if err != nil {
		g.fail(w, request, err)
		return
	}
	defer server.Close()
	git, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer git.Close()
	defer context.AfterFunc(request.Context(), func() { server.Close() })()
	// Git notices a broken tunnel and says so itself.
	_, _ = io.WriteString(git, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, buffered)
		server.Close()
	}()
	_, _ = io.Copy(git, server)
}

// connect opens a stream to the target, through the operator's proxy if there is one.
func (c *Client) connect(ctx context.Context, target endpoint) (net.Conn, error) {
	dialer := dialer{c}
	via, err := c.proxyFor(ctx, &url.URL{Scheme: "https", Host: target.address()})
	switch {
	case err != nil:
		return nil, err
	case via == nil:
		return dialer.DialContext(ctx, "tcp", target.address())
	case via.Scheme != "http" && via.Scheme != "https":
		socks, err := proxy.FromURL(via, dialer)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", target.address())
	}
	host := endpointOf(via)
	conn, err := dialer.DialContext(ctx, "tcp", host.address())
	if err != nil {
		return nil, fmt.Errorf("proxy: %w", err)
	}
	if via.Scheme == "https" {
		config, _ := c.tlsConfig(host.host, tlsFiles{})
		config = cmp.Or(config, &tls.Config{})
		config.ServerName = host.host
		conn = tls.Client(conn, config)
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := askToConnect(ctx, conn, via, target); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func askToConnect(ctx context.Context, conn net.Conn, via *url.URL, target endpoint) error {
	request := &http.Request{
		Method: http.MethodConnect,
		URL:    &url.URL{Opaque: target.address()},
		Host:   target.address(),
		Header: http.Header{},
	}
	if user := via.User; user != nil {
		password, _ := user.Password()
		login := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		request.Header.Set("Proxy-Authorization", "Basic "+login)
	}
	if err := request.Write(conn); err != nil {
		return fmt.Errorf("proxy %s: %w", endpointOf(via), err)
	}
	// Buffering loses nothing, because a TLS server waits for its client to speak.
	response, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return fmt.Errorf("proxy %s: %w", endpointOf(via), err)
	}
	return checkTunnel(ctx, via, request, response)
}

// Package kubetest runs a real Kubernetes API server for a test.
package kubetest

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

const (
	loopback = "127.0.0.1"
	// patience allows for a busy machine; an idle one needs a few seconds.
	patience = 3 * time.Minute
)

// Start runs etcd and kube-apiserver from the directory named by KUBEBUILDER_ASSETS until the test ends, and
// returns an administrator's credentials. It skips the test where the programs are absent.
//
// Both listen on loopback only. No controller runs, so a deleted namespace stays and no pod is ever made.
// Services get their addresses from 10.0.0.0/16.
func Start(t testing.TB) *rest.Config {
	t.Helper()
	etcd, apiServer := program(t, "etcd"), program(t, "kube-apiserver")

	dir := t.TempDir()
	write := func(name string, content []byte) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	keyFile, token := write("server.key", key), rand.Text()
	ports := freePorts(t, 3)
	clientURL, peerURL := "http://"+loopback+":"+ports[0], "http://"+loopback+":"+ports[1]

	store := run(t, etcd,
		"--data-dir="+filepath.Join(dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+clientURL, "--advertise-client-urls="+clientURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL)
	store.await(t, &http.Client{}, clientURL+"/health")

	server := run(t, apiServer,
		"--etcd-servers="+clientURL,
		"--bind-address="+loopback, "--secure-port="+ports[2],
		// The reconciler refuses to publish a loopback address.
		"--advertise-address="+loopback, "--endpoint-reconciler-type=none",
		"--tls-cert-file="+write("server.crt", certificate), "--tls-private-key-file="+keyFile,
		"--token-auth-file="+write("tokens.csv", []byte(token+",admin,admin,system:masters\n")),
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://"+loopback,
		"--service-account-key-file="+keyFile,
		"--service-account-signing-key-file="+keyFile,
		// Nothing creates the default service account that this plugin waits for.
		"--disable-admission-plugins=ServiceAccount",
		"--service-cluster-ip-range=10.0.0.0/16", "--allow-privileged")
	config := &rest.Config{
		Host:            "https://" + loopback + ":" + ports[2],
		BearerToken:     token,
		TLSClientConfig: rest.TLSClientConfig{CAData: certificate},
		QPS:             -1, // no throttling
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		t.Fatal(err)
	}
	server.await(t, client, config.Host+"/readyz")
	server.await(t, client, config.Host+"/api/v1/namespaces/default")
	return config
}

func program(t testing.TB, name string) string {
	t.Helper()
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	if assets == "" {
		t.Skip("needs etcd and kube-apiserver: set KUBEBUILDER_ASSETS to their directory")
	}
	path := filepath.Join(assets, name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs %s in KUBEBUILDER_ASSETS: %v", name, err)
	}
	return path
}

// freePorts holds each port until it has them all, so that they differ.
func freePorts(t testing.TB, count int) []string {
	t.Helper()
	ports := make([]string, count)
	for i := range ports {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		ports[i] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

type process struct {
	name, log string
	exited    chan struct{}
}

func run(t testing.TB, path string, args ...string) process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	command := exec.Command(path, args...)
	command.Stdout, command.Stderr = log, log
	// etcd takes settings from ETCD_* variables, and both programs take a proxy from the environment.
	command.Env = []string{}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	p := process{name: filepath.Base(path), log: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = command.Wait() // await shows the log, which says more than the status
		close(p.exited)
	}()
	t.Cleanup(func() {
		_ = command.Process.Kill() // fails only if it has exited
		<-p.exited
	})
	return p
}

// await returns once the URL answers 200.
func (p process) await(t testing.TB, client *http.Client, url string) {
	t.Helper()
	probe := *client
	probe.Timeout = 10 * time.Second
	deadline := time.After(patience)
	for {
		response, err := probe.Get(url)
		if err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return
			}
			err = fmt.Errorf("%s answered %s", url, response.Status)
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-p.exited:
		case <-deadline:
		}
		log, _ := os.ReadFile(p.log)
		t.Fatalf("%s did not become ready: %v\n%s", p.name, err, log[max(0, len(log)-4000):])
	}
}

package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
)

// tlsFiles are the TLS settings of one entry in repositories.yaml.
type tlsFiles struct {
	CAFile   string `yaml:"caFile"`
	CertFile string `yaml:"certFile"`
	KeyFile  string `yaml:"keyFile"`
	Insecure bool   `yaml:"insecure_skip_tls_verify"`
}

func (c *Client) tlsConfig(host string, files tlsFiles) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: files.Insecure}
	if files.CertFile != "" || files.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(files.CertFile, files.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("certFile and keyFile for %s: %w", host, err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	if files.CAFile != "" {
		// As in Helm, caFile replaces every other CA.
		pem, err := os.ReadFile(files.CAFile)
		if err != nil {
			return nil, fmt.Errorf("caFile for %s: %w", host, err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("caFile for %s: %s holds no PEM certificate", host, files.CAFile)
		}
	} else if pem := c.privateCAs(host); len(pem) > 0 {
		pool, err := x509.SystemCertPool()
		if err != nil {
			return nil, err
		}
		pool.AppendCertsFromPEM(pem)
		config.RootCAs = pool
	}
	return config, nil
}

// privateCAs returns the PEM text that the operator added for a host. Go heeds SSL_CERT_FILE
// and SSL_CERT_DIR only on some systems, and git only in some builds.
func (c *Client) privateCAs(host string) []byte {
	files := []string{filepath.Join(argoCADir(c.env), filepath.Base(host)), c.env.Get("SSL_CERT_FILE")}
	for _, dir := range filepath.SplitList(c.env.Get("SSL_CERT_DIR")) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return concatenate(files)
}

// concatenate joins those of the files that can be read.
func concatenate(files []string) []byte {
	var all []byte
	for _, file := range files {
		if data, err := os.ReadFile(file); err == nil {
			all = append(append(all, data...), '\n')
		}
	}
	return all
}

func (c *Client) adviseCA(host endpoint) string {
	return fmt.Sprintf("mount its CA as %s, or name it in SSL_CERT_FILE", filepath.Join(argoCADir(c.env), host.host))
}

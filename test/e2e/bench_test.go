package e2e

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkRequest times GenerateManifests, from packing the checkout to the parsed objects, and reports as
// %plugin the share that the plugin's processes take: discovery and generate, from start to exit.
func BenchmarkRequest(b *testing.B) {
	// Packed history does not compress, and Argo CD sends it unless told not to.
	history := make([]byte, 10<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(history)

	for _, app := range []struct{ name, path string }{{"cluster-chart", "cluster-chart"}, {"sync-plugins", "sync-plugins/sites/lab"}} {
		for _, c := range []struct {
			name, config string
			history      []byte
		}{
			{"discovery/tiny-repo", "plugin.yaml", nil},
			{"discovery/10MiB-repo", "plugin.yaml", history},
			{"name-only/tiny-repo", "packaging/plugin-name-only.yaml", nil},
			{"name-only/10MiB-repo", "packaging/plugin-name-only.yaml", history},
		} {
			b.Run(app.name+"/"+c.name, func(b *testing.B) {
				root := examplesRepository(b)
				write(b, filepath.Join(root, ".git/history.pack"), string(c.history))
				log := startSidecar(b, shipped(b, c.config, product(b)), "ARGOCD_CMP_SERVER_LOGLEVEL=debug")
				request := requests(b, example(b, app.path))[0]
				for b.Loop() {
					_, err := generate(b, root, request)
					check(b, err)
				}
				ours := commandTime(b, log)
				b.ReportMetric(float64(ours.Microseconds())/1000/float64(b.N), "plugin-ms/op")
				b.ReportMetric(100*ours.Seconds()/b.Elapsed().Seconds(), "%plugin")
			})
		}
	}
}

// commandTime adds up the durations that argocd-cmp-server logs for the commands it runs.
func commandTime(b *testing.B, logFile string) time.Duration {
	var total time.Duration
	for line := range bytes.Lines(read(b, logFile)) {
		// The server prints its version before it switches to JSON.
		if !bytes.HasPrefix(line, []byte("{")) {
			continue
		}
		var entry struct{ Duration time.Duration }
		check(b, json.Unmarshal(line, &entry))
		total += entry.Duration
	}
	if total == 0 {
		b.Fatal("the sidecar logged no durations")
	}
	return total
}

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

const (
	parallelRenders  = 100
	parallelVersions = 25
)

// parallelStorm is a hundred renders that share a cold cache and the default slots. Each fetches a values file of its
// own, which shows that it has a slot, and then a chart that three others need too.
type parallelStorm struct {
	t       testing.TB
	apps    []remoteApp
	runs    []*remoteRun
	working []chan struct{}
}

func parallelVersion(render int) string {
	return fmt.Sprint("1.0.", render/(parallelRenders/parallelVersions))
}

func parallelNewStorm(t testing.TB) *parallelStorm {
	s := &parallelStorm{t: t}
	var charts []fetchtest.Chart
	for i := range parallelVersions {
		charts = append(charts, fetchtest.Chart{Name: "web", Version: fmt.Sprint("1.0.", i)})
	}
	repository := fetchtest.NewChartRepository(t, fetchtest.Options{TLS: true, Login: true}, charts...)
	for range parallelRenders {
		s.working = append(s.working, make(chan struct{}))
	}
	values := fetchtest.NewServer(t, fetchtest.Options{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i, _ := strconv.Atoi(path.Base(r.URL.Path))
		close(s.working[i])
		fmt.Fprintf(w, "web: {greeting: number %d}\n", i)
	}))
	// The time limit is lifted so that a slow machine does not fail the test.
	shared := []string{"TMPDIR=" + t.TempDir(), "CMP_CACHE_DIR=" + t.TempDir(), "CMP_TIMEOUT=5m", fetchtest.Repositories(t, repository.Entry("private"))}
	for i := range parallelRenders {
		a := remoteNewApp(t, remoteNeeding(remoteDependency("web", parallelVersion(i), repository.URL)), shared...)
		s.apps, s.runs = append(s.apps, a), append(s.runs, a.flags(fmt.Sprintf("--helm-values-files=%s/%d", values.URL, i)).command())
	}
	return s
}

// run kills a fifth of the renders: half of those while they start or wait, and half while they fetch, cache or render.
func (s *parallelStorm) run(started func(pid int)) {
	random := rand.New(rand.NewPCG(5, 100))
	moments := map[int]func(ended <-chan struct{}){}
	for n, i := range random.Perm(parallelRenders)[:parallelRenders/5] {
		s.runs[i].Stdout = parallelFullPipe(s.t)
		early, late := time.Duration(random.Int64N(int64(time.Second))), time.Duration(random.Int64N(int64(40*time.Millisecond)))
		moments[i] = func(ended <-chan struct{}) {
			if n%2 == 0 {
				time.Sleep(early)
				return
			}
			select {
			case <-s.working[i]:
				time.Sleep(late)
			case <-ended:
			}
		}
	}
	var all sync.WaitGroup
	for i, r := range s.runs {
		all.Go(func() {
			if err := r.Start(); err != nil {
				s.t.Error(err)
				return
			}
			started(r.Process.Pid)
			ended := make(chan struct{})
			defer close(ended)
			if moment := moments[i]; moment != nil {
				all.Go(func() {
					moment(ended)
					_ = r.Process.Kill()
				})
			}
			_ = r.Wait()
		})
	}
	all.Wait()
	for i, r := range s.runs {
		if moments[i] == nil {
			r.gave(fmt.Sprintf("web: web %s says number %d", parallelVersion(i), i))
		} else if r.ProcessState.ExitCode() != -1 {
			s.t.Errorf("render %d ended before it was killed: %v: %s", i, r.ProcessState, &r.stderr)
		}
	}
}

// parallelFullPipe is a stdout that takes nothing, so that a render cannot end before it is killed.
func parallelFullPipe(t testing.TB) *os.File {
	reader, writer, err := os.Pipe()
	if err == nil {
		err = writer.SetWriteDeadline(time.Now().Add(50 * time.Millisecond))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		reader.Close()
		writer.Close()
	})
	for err == nil {
		_, err = writer.Write(make([]byte, 1<<20))
	}
	return writer
}

func TestParallelRendersSurviveKills(t *testing.T) {
	s := parallelNewStorm(t)
	s.run(func(int) {})
	// Offline, only a sound entry can serve, and with one slot, only if that is free.
	for i := 0; i < parallelRenders; i += parallelRenders / parallelVersions {
		s.apps[i].with("CMP_OFFLINE=true", "CMP_PARALLELISM=1").renders("web: web " + parallelVersion(i) + " says hello")
	}
}

func TestParallelKilledRenderFreesItsSlot(t *testing.T) {
	t.Parallel()
	// Git and its helpers are running when the render dies, and must not have inherited the slot.
	remote := fetchtest.NewGitRemote(t, fetchtest.Options{})
	holding := make(chan struct{})
	remote.Break("info/refs", func(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
		close(holding)
		fetchtest.Hang(w, r, healthy)
	})
	shared := []string{"TMPDIR=" + t.TempDir(), "CMP_PARALLELISM=1"}
	holder := remoteUsing(t, remote.URL+"/"+remoteLib+"?timeout=300").with(shared...).command()
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- holder.Wait() }()
	select {
	case <-holding:
	case err := <-ended:
		t.Fatal(err, &holder.stderr)
	}

	next := remoteNewApp(t, remoteLocalChart("plain"), shared...)
	next.with("CMP_TIMEOUT=500ms").fails("timed out", "the wait for a render slot (CMP_PARALLELISM)")
	next.with("CMP_PARALLELISM=2").renders("app: plain")
	waiter := next.command()
	if err := waiter.Start(); err != nil {
		t.Fatal(err)
	}
	_ = holder.Process.Kill()
	<-ended
	_ = waiter.Wait()
	waiter.gave("app: plain")
}

// BenchmarkParallelMemory reports the peak of the storm's summed proportional set size.
func BenchmarkParallelMemory(b *testing.B) {
	var peak float64
	for b.Loop() {
		var pids sync.Map
		var done atomic.Bool
		var sampler sync.WaitGroup
		s := parallelNewStorm(b)
		sampler.Go(func() {
			for ; !done.Load(); time.Sleep(20 * time.Millisecond) {
				var sum float64
				for pid := range pids.Range {
					sum += parallelMiB(pid.(int), "Pss")
				}
				peak = max(peak, sum)
			}
		})
		s.run(func(pid int) { pids.Store(pid, true) })
		done.Store(true)
		sampler.Wait()
	}
	b.ReportMetric(peak, "peak-MiB")
}

// BenchmarkParallelWaiting holds every slot, so that all the other renders wait at once, and reports what they cost.
func BenchmarkParallelWaiting(b *testing.B) {
	const slots, settle, watch = 4, 10 * time.Second, 5 * time.Second
	for b.Loop() {
		s := fetchtest.NewChartRepository(b, fetchtest.Options{})
		s.Break("/", fetchtest.Hang)
		a := remoteNewApp(b, remoteNeeding(remoteDependency("web", "1.2.3", s.URL)))
		var runs []*remoteRun
		for range parallelRenders {
			runs = append(runs, a.command())
			if err := runs[len(runs)-1].Start(); err != nil {
				b.Fatal(err)
			}
		}
		sum := func(of func(pid int) float64) (total float64) {
			for _, r := range runs {
				total += of(r.Process.Pid)
			}
			return total
		}
		time.Sleep(settle)
		before := sum(parallelCPUSeconds)
		time.Sleep(watch)
		b.ReportMetric((sum(parallelCPUSeconds)-before)/watch.Seconds(), "cores")
		b.ReportMetric(sum(func(pid int) float64 { return parallelMiB(pid, "Pss") }), "MiB")
		b.ReportMetric(sum(func(pid int) float64 { return parallelMiB(pid, "Private_Dirty") })/parallelRenders, "private-MiB/process")
		if got := len(s.Requests()); got != slots {
			b.Errorf("%d renders had a slot", got)
		}
		for _, r := range runs {
			_ = r.Process.Kill()
			_ = r.Wait()
		}
	}
}

// parallelMiB is zero once the process has ended, and on a system without Linux's /proc.
func parallelMiB(pid int, field string) float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	var kiB float64
	_, rest, _ := strings.Cut(string(text), "\n"+field+":")
	_, _ = fmt.Sscan(rest, &kiB)
	return kiB / 1024
}

func parallelCPUSeconds(pid int) (seconds float64) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var nanoseconds float64
		text, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(text), &nanoseconds)
		seconds += nanoseconds / 1e9
	}
	return seconds
}

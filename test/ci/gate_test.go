package ci

import (
	"regexp"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

// label returns the one that a job asks for.
func (o outcome) label() string {
	o.t.Helper()
	found := regexp.MustCompile("Needs approval.*`(cmp-approve-[0-9a-f]{12})`").FindStringSubmatch(o.summary)
	if found == nil {
		o.t.Fatalf("the job asks for no label:\n%s\n%s", o.log, o.summary)
	}
	return found[1]
}

func TestALabelApprovesJustWhatItNames(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		s.push(files{"shop/orders.yaml": ""})
		label := s.run().fails("delete-data", "orders").label()
		s.labels = []string{"cmp-approve", label + "0", "not " + label}
		s.run().fails("Needs approval")

		s.labels = []string{"bug", label}
		s.push(files{"README.md": "The orders have moved.\n"})
		s.pushToTarget(settings("b"))
		lacks(t, s.run().passes("**Approved** by the label `"+label, "orders").summary, "failed")

		s.push(files{"shop/users.yaml": ""})
		if s.run().fails("users").label() == label {
			t.Error("a further deletion asks for the same label")
		}
		s.push(files{"shop/orders.yaml": claim("orders")})
		s.run().fails("Needs approval")
	})
}

func TestALabelPassesNoFailure(t *testing.T) {
	s := onGitHub(t)
	s.push(files{"shop/orders.yaml": ""})
	s.labels = []string{s.run().fails().label()}
	for _, change := range []files{typo, wrongType, {"shop/settings.yaml": unparsable}} {
		s.push(change)
		s.run().fails("No label approves this")
	}

	s.push(settings("a"))
	s.run().passes("**Approved**")
	s.inputs["label"] = ""
	s.run().fails("No label approves this")
}

func TestALabelPassesNoAppThatWasNotCompared(t *testing.T) {
	s := onGitHub(t)
	other := strings.ReplaceAll(application, "shop", "blog")
	s.startFrom(files{"apps/blog.yaml": other, "blog/posts.yaml": unparsable})
	s.push(files{"shop/orders.yaml": ""})
	s.labels = []string{s.run().fails().label()}
	s.inputs["validation"] = "enforce"
	s.run().passes("**Approved**")
	s.push(files{"blog/posts.yaml": claim("posts")})
	s.run().fails("not compared", "No label approves this")
}

func TestALabelPassesNothingThatOnlyThePlanFinds(t *testing.T) {
	s := onGitHub(t)
	s.startFrom(files{".cmp.yaml": defaults + "check: {ignore: [unknown-field]}\n"})
	s.push(typo, files{"shop/orders.yaml": ""})
	s.labels = []string{s.run().fails().label()}
	s.run().fails("No label approves this")
}

func TestTheRepositorysOwnFailOnHolds(t *testing.T) {
	s := onGitHub(t)
	web := func(tag string) files {
		return files{"shop/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:` + tag + `"}]}
`}
	}
	s.startFrom(web("1"), files{".cmp.yaml": defaults + "fail-on: [restart-pods]\n"})
	s.push(web("2"), files{".cmp.yaml": defaults})
	s.labels = []string{s.run().fails("restart-pods").label()}
	s.run().passes("**Approved**")
	s.push(web("3"))
	s.run().fails("Needs approval")
}

func TestOnlyTheChangeIsJudged(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		s.startFrom(typo)
		s.push(files{"shop/carts.yaml": claim("carts")})
		for range 3 {
			s.push()
			s.pushToTarget(files{"shop/stock.yaml": claim("stock")})
		}
		lacks(t, s.run().passes("carts").summary, "stock")
	})
}

func TestMainNeedNotBeTheDefaultBranch(t *testing.T) {
	onBoth(t, func(_ *testing.T, s *site) {
		s.forBranch("develop")
		s.defaultBranch = "develop"
		s.startFrom(files{"apps/shop.yaml": strings.Replace(application, "HEAD", "main", 1)})
		s.push(files{"shop/orders.yaml": ""})
		s.run().passes("read by no app")
	})
}

func TestACheckoutOfTheTargetIsRed(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		s.push(files{"shop/orders.yaml": ""})
		s.afterCheckout = func(dir string) {
			git(t, dir, "fetch", "--quiet", "--depth", "1", "origin", s.target)
			git(t, dir, "switch", "--quiet", "--detach", "FETCH_HEAD")
		}
		s.run().fails("the checkout does not contain")
	})
}

func TestUsersTextStaysText(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		const branch = `a$(exit)'b";c`
		git(t, s.origin, "branch", branch, s.target)
		s.target, s.labels = branch, []string{`" $(exit 0) '`, "*"}
		s.push(files{"shop/orders.yaml": ""})
		s.inputs["args"] = "--ignore=unused-value:a b $(exit)\n\n  --name\nsh*\n"
		s.inputs["label"] = `$(exit) "ok"`
		s.run().fails("`$(exit) \"ok\"-")
		s.inputs["fail-on"] = "destroy; exit 0"
		s.run().fails("destroy; exit 0", "no plan was made")
	})
}

func TestBothCommitsOfASubmoduleAreFetched(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		module := t.TempDir()
		git(t, module, "init", "--quiet")
		commit(t, module, files{"logs.yaml": claim("logs"), "files.yaml": claim("files")})
		git(t, s.origin, "switch", "--quiet", s.target)
		git(t, s.origin, "submodule", "--quiet", "add", "file://"+module, "shared files")
		rename := strings.NewReplacer("name: shop", "name: shared", "path: shop", "path: shared files")
		s.startFrom(files{"apps/shared.yaml": rename.Replace(application)})
		commit(t, module, files{"logs.yaml": ""})
		git(t, s.origin, "submodule", "--quiet", "update", "--init", "--remote")
		s.push()

		s.run().fails("Needs approval", "logs")
		s.afterCheckout = func(dir string) { git(t, dir, "submodule", "--quiet", "update", "--init", "--depth", "1") }
		s.run().fails("Needs approval", "logs")
		s.afterCheckout, s.inputs["submodules"] = func(string) {}, "none"
		s.run().fails("submodule", "No label approves this")
	})
}

// useRemoteChart has the pull request add an app whose chart is on a server.
func (s *site) useRemoteChart() *fetchtest.Server {
	server := fetchtest.NewChartRepository(s.t, fetchtest.Options{}, fetchtest.Chart{Name: "web", Version: "1.0.0"})
	source := "source: {repoURL: '" + server.URL + "', chart: web, targetRevision: 1.0.0}"
	app := regexp.MustCompile("source: .*").ReplaceAllString(strings.ReplaceAll(application, "shop", "web"), source)
	s.push(files{"apps/web.yaml": app})
	return server
}

func TestChartsAreCachedEvenByARedJob(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		server := s.useRemoteChart()
		s.push(typo)
		s.run().fails("dta")
		before := len(server.Requests())
		s.push(settings("b"))
		s.run().passes("says hello")
		if after := len(server.Requests()); before == 0 || after != before {
			t.Errorf("the first job made %d requests and the second %d, want some and none", before, after-before)
		}
	})
}

func TestThePreCommitHookNeedsNoArguments(t *testing.T) {
	s := newSite(t)
	var hooks []struct{ Entry string }
	decode(t, ".pre-commit-hooks.yaml", &hooks)
	hook := func() outcome {
		log, passed := bash(t, s.origin, []string{"HOME=" + t.TempDir(), "BIN=" + strings.TrimSuffix(binary, "/cmp")},
			`PATH=$BIN:$PATH `+hooks[0].Entry)
		return outcome{t: t, passed: passed, log: log}
	}
	hook().passes("1 app")
	write(t, s.origin+"/shop/settings.yaml", wrongType["shop/settings.yaml"])
	hook().fails("shop/settings.yaml:4")
}

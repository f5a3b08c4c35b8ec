package ci

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func TestOneCommentIsKeptUpToDate(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		s.push(settings("first"))
		result := s.run().passes("**Passed.**", "first")
		if got := s.api.only(t); got != result.summary || !strings.HasPrefix(got, marker) {
			t.Errorf("the comment is not the summary, with the marker first:\n%s", got)
		}
		lacks(t, result.log, token)

		s.push(wrongType)
		s.run().fails()
		contains(t, s.api.only(t), "**Failed.**", s.commitOf("change"))

		s.inputs["args"] = "--no-such-flag"
		s.run().fails("--no-such-flag")
		contains(t, s.api.only(t), "no plan was made")
	})
}

func TestOurCommentIsFoundOnALaterPage(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		others := append(slices.Repeat([]comment{{5, "Looks good."}}, 130),
			comment{5, marker + "A copy of the plan."}, comment{ourUser, "Another tool, which quotes " + marker})
		s.api.add(others...)
		s.push(settings("first"))
		s.run().passes()
		s.push(settings("second"))
		s.run().passes()
		all := s.api.all()
		if !slices.Equal(all[:len(all)-1], others) {
			t.Fatalf("want the others' comments and one more, got %v", all[130:])
		}
		contains(t, all[len(others)].body, "second")
	})
}

func TestAHugePlanFitsAComment(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		var objects strings.Builder
		for i := range 400 {
			fmt.Fprintf(&objects, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}, data: {k%d: %s}}\n",
				i, i, strings.Repeat("é word", 30))
		}
		s.push(files{"shop/many.yaml": objects.String()})
		s.run().passes()
		contains(t, s.api.only(t), "Cut to fit a comment")
	})
}

func TestAForkGetsItsVerdictWithoutAComment(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		s.isFork = true
		s.api.refuseWrites()
		s.push(settings("b"))
		contains(t, s.run().passes().summary, "**Passed.**")
		s.push(files{"shop/orders.yaml": ""})
		s.labels = []string{s.run().fails().label()}
		s.run().passes("**Approved**")
	})
}

func TestACommentThatCannotBeWrittenIsRed(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		s.push(settings("b"))
		// If the list is not known, a new comment could be a second one.
		for _, fault := range []fetchtest.Fault{
			fetchtest.Status(http.StatusNotFound), fetchtest.Body(nil), fetchtest.Body([]byte("{}")),
		} {
			s.api.Break("/7/", func(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
				if r.Method == http.MethodGet {
					fault(w, r, healthy)
				} else {
					healthy.ServeHTTP(w, r)
				}
			})
			s.run().fails("the comment could not be written")
		}
		if all := s.api.all(); len(all) > 0 {
			t.Errorf("want no comment, got %v", all)
		}
	})
}

func TestATokenThatCannotWriteIsRed(t *testing.T) {
	onBoth(t, func(_ *testing.T, s *site) {
		s.push(settings("b"))
		s.api.refuseWrites()
		s.run().fails("403", "the comment could not be written")
	})
}

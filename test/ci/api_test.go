package ci

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

const (
	token   = "job-t0ken"
	ourUser = 41
	marker  = "<!-- cmp plan -->\n"
)

type comment struct {
	user int
	body string
}

// api has the comments of pull request 7, in the manner of both services. A comment's ID is its index plus one.
type api struct {
	*fetchtest.Server
	mu       sync.Mutex
	comments []comment
	readOnly bool
}

func newAPI(t *testing.T) *api {
	a, mux := &api{}, http.NewServeMux()
	const issues, notes = "/repos/team/site/issues/", "/api/v4/projects/3/merge_requests/7/notes"
	mux.HandleFunc("POST /graphql", answer(`{"data": {"viewer": {"databaseId": 41}}}`))
	mux.HandleFunc("GET "+issues+"7/comments", a.list("user"))
	mux.HandleFunc("POST "+issues+"7/comments", a.save)
	mux.HandleFunc("PATCH "+issues+"comments/{id}", a.save)
	mux.HandleFunc("GET /api/v4/user", answer(`{"id": 41}`))
	mux.HandleFunc("GET "+notes, a.list("author"))
	mux.HandleFunc("POST "+notes, a.save)
	mux.HandleFunc("PUT "+notes+"/{id}", a.save)
	guarded := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	})
	a.Server = fetchtest.NewServer(t, fetchtest.Options{}, guarded)
	return a
}

func answer(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(text)) }
}

// list gives pages of 30, whatever size was asked for, as a server with a lower limit does.
func (a *api) list(userKey string) http.HandlerFunc {
	const size = 30
	return func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(r.URL.Query().Get("page"))
		page := []map[string]any{}
		for i, c := range a.comments {
			if i/size+1 == max(number, 1) {
				page = append(page, map[string]any{"id": i + 1, "body": c.body, userKey: map[string]int{"id": c.user}})
			}
		}
		_ = json.NewEncoder(w).Encode(page)
	}
}

func (a *api) save(w http.ResponseWriter, r *http.Request) {
	var sent struct{ Body string }
	err := json.NewDecoder(r.Body).Decode(&sent)
	id, _ := strconv.Atoi(r.PathValue("id"))
	switch {
	case a.readOnly:
		w.WriteHeader(http.StatusForbidden)
	case err != nil || sent.Body == "" || utf8.RuneCountInString(sent.Body) > 65536:
		w.WriteHeader(http.StatusUnprocessableEntity)
	case id == 0:
		a.comments = append(a.comments, comment{ourUser, sent.Body})
	default:
		a.comments[id-1].body = sent.Body
	}
}

func (a *api) add(comments ...comment) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.comments = append(a.comments, comments...)
}

func (a *api) refuseWrites() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.readOnly = true
}

func (a *api) all() []comment {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.comments)
}

// only requires a single comment, and returns its text.
func (a *api) only(t *testing.T) string {
	t.Helper()
	all := a.all()
	if len(all) != 1 {
		t.Fatalf("want one comment, got %v", all)
	}
	return all[0].body
}

package fetch

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"
)

const (
	maxRetries = 2
	// maxRetryWait lets both retries fit in the minute that Argo CD gives a render.
	maxRetryWait = 20 * time.Second
)

// httpClient tries a busy server again, because Argo CD keeps a failed render's error for a while.
func (g guard) httpClient() *http.Client {
	return &http.Client{Transport: &retry.Transport{Base: g, Policy: func() retry.Policy { return whenBusy{} }}}
}

// whenBusy waits as long as a server asks, and gives up at once if that is too long.
type whenBusy struct{}

// Retry implements retry.Policy, to which a negative wait means no further attempt.
func (whenBusy) Retry(attempt int, response *http.Response, _ error) (time.Duration, error) {
	const never = -1
	busy := []int{
		http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}
	if response == nil || attempt >= maxRetries || !slices.Contains(busy, response.StatusCode) {
		return never, nil
	}
	wait := retry.DefaultBackoff(attempt, nil)
	asked := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(asked, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(asked); err == nil {
		wait = max(time.Until(date), 0)
	}
	if wait > maxRetryWait {
		return never, nil
	}
	return wait, nil
}

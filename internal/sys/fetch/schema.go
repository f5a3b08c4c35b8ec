package fetch

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"time"
)

// schemaLife is how long a fetched schema, or the lack of one, is taken on trust.
const schemaLife = time.Hour

// Schema returns the file of schemas at a URL. If the server has none there, the error is fs.ErrNotExist.
// Either answer is cached. An old answer serves when the server cannot be asked, so that its outage stops no sync.
func (c *Client) Schema(ctx context.Context, address string) ([]byte, error) {
	u, err := c.listedURL(c.mirrors.apply(address))
	if err != nil {
		return nil, err
	}
	// No chart has an empty name, so the key is no chart's.
	key := cacheKey(u, "", "schema")
	body, fetched, isCached := c.cachedSchema(key)
	if !isCached || time.Since(fetched).Abs() > schemaLife {
		fresh, err := c.downloadSchema(ctx, u, key)
		if err == nil {
			body = fresh
		} else if !isCached {
			return nil, err
		}
	}
	if len(body) == 0 {
		return nil, fmt.Errorf("fetching %s: %w", display(u), fs.ErrNotExist)
	}
	return body, nil
}

// cachedSchema reads an entry, which is the time of its fetch and then the body.
func (c *Client) cachedSchema(key string) (body []byte, fetched time.Time, found bool) {
	entry, found := c.cached(key)
	seconds, size := binary.Varint(entry)
	if !found || size <= 0 {
		return nil, fetched, false
	}
	return entry[size:], time.Unix(seconds, 0), true
}

// downloadSchema returns nothing where the server answers 404.
func (c *Client) downloadSchema(ctx context.Context, u *url.URL, key string) ([]byte, error) {
	g := c.guard()
	body, err := g.download(ctx, u, http.Header{})
	status, _ := errors.AsType[statusError](err)
	switch start := bytes.TrimSpace(body); {
	case status.Code == http.StatusNotFound:
	case err != nil:
		return nil, err
	case len(start) == 0:
		return nil, fmt.Errorf("fetching %s: the answer is empty", display(u))
	case start[0] == '<':
		return nil, fmt.Errorf("fetching %s: the answer is a web page; give the address of the raw file", display(u))
	}
	entry := append(binary.AppendVarint(nil, time.Now().Unix()), body...)
	c.cache.put(key, cacheEntry{hosts: *g.visited, archive: entry})
	return body, nil
}

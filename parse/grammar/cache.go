package grammar

import "sync"

// cacheEntries is how many results a cache holds before it starts afresh.
const cacheEntries = 1 << 16

// cache remembers the results of a pure function of text. Its zero value is empty, and it is
// safe for concurrent use.
type cache[T any] struct {
	mutex   sync.Mutex
	results map[string]T
}

// get returns the result for a key, computing it if it is new. Failures are not kept.
func (c *cache[T]) get(key string, compute func() (T, error)) (T, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if result, ok := c.results[key]; ok {
		return result, nil
	}
	result, err := compute()
	if err != nil {
		return result, err
	}
	if c.results == nil || len(c.results) == cacheEntries {
		c.results = map[string]T{}
	}
	c.results[key] = result
	return result, nil
}

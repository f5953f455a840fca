package memo

import "slices"

// Distinct drops, in place, each item whose key came before.
func Distinct[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		k := key(item)
		again := seen[k]
		seen[k] = true
		return again
	})
}

// Itself is the key of an item that needs no other.
func Itself[T any](item T) T { return item }

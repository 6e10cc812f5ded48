// Package ordered does work in parallel and keeps its order: [Each] starts
// numbered pieces of work, [Queue] returns values in the order in which they
// were asked for, and [Joiner] makes one stream of several. Below it, shuffle sorts
// more pairs or lines than fit in memory.
//
// It may import account and store.
package ordered

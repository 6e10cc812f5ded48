// Package console writes notices and progress to standard error: a bar on a
// terminal, and an occasional line elsewhere.
//
// It may import account and safetext. Only cmd imports it; the others tell an
// account.Observer.
package console

// Package lend restricts methods that return borrowed memory to this module.
package lend

// Token is the argument of a method whose result is overwritten later. Code
// outside the module cannot name the type.
type Token struct{ _ struct{} }

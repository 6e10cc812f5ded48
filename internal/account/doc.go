// Package account is how every command stays complete or loud. It holds what is
// counted ([Counters]), what is passed over ([Damage]), when to go on and when to
// give up ([Policy], [Failures]), who is told ([Observer]), and errors that name
// an option or are wrong usage.
//
// It is the lowest domain, and imports nothing else of this module.
package account

// Package crawl is a polite, continuous crawler for one machine. It decides what is
// fetched when, and leaves the rest to its parts: frontier (queues and seen set),
// wire (HTTP), session (cookies and secrets), scope, discover (links) and crawldir
// (files). docs/reference/crawling.md states the rules.
//
// It may import input and every domain below that.
package crawl

// Package testkit holds what tests share: the command line as a process (clitest),
// archives (fixture), the reference data and other programs (testenv, labelled),
// damage to stored files (harm), and servers that stand in for Common Crawl
// (mirror), S3 (storetest) and the web (crawltest), and real databases (dbtest).
//
// It may import anything. Only tests, bench and tools import it.
package testkit

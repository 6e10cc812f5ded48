// Package store reads and writes objects on local disks, over HTTP(S) and in S3
// through one small interface. Below it are pacing and retries (polite), temporary
// files and syncing (disk), and a Store that leaves nothing behind (scratch). Only
// this package itself links the AWS SDK.
//
// It may import account and safetext.
package store

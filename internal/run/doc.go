// Package run runs jobs: engine plans and executes tasks, rundir is their stored
// state, options presents a job's options, and fleet spreads a run over machines.
//
// It may import input and every domain below that. Package mapreduce is its typed
// face.
package run

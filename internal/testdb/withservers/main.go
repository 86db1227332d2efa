//go:build unix

// Command withservers runs a command with a database server for every engine.
//
//	go run ./internal/testdb/withservers go test ./...
//
// For each engine whose URL is not in the environment, it finds or installs the
// server and starts a throwaway one on a free loopback port. It runs the command
// with the variables that package testdb reads, removes the servers, and exits
// with the command's status.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// Exit statuses, as a shell gives them.
const (
	statusFailed    = 1
	statusUsage     = 2
	statusNotFound  = 127
	statusSignalled = 128
)

// commandGrace is how long the command has to end after a signal.
const commandGrace = 10 * time.Second

func main() {
	log.SetFlags(0)
	log.SetPrefix("withservers: ")
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	if len(args) == 0 {
		log.Print("usage: withservers COMMAND [ARGUMENT...]")
		return statusUsage
	}
	if _, err := exec.LookPath(args[0]); err != nil {
		log.Print(err)
		return statusNotFound
	}
	ctx, stop := signal.NotifyContext(context.Background(),
		syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	defer stop()

	var servers fleet
	defer servers.stop()
	env, err := servers.start(ctx)
	if err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("stopped while starting: %w", context.Cause(ctx))
		}
		log.Print(err)
		return statusFailed
	}
	defer servers.restartOnSignal()()
	return runCommand(ctx, args, env)
}

func runCommand(ctx context.Context, args, env []string) int {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = commandGrace

	err := cmd.Run()
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		log.Print(err)
		return statusFailed
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return statusSignalled + int(status.Signal())
	}
	return exit.ExitCode()
}

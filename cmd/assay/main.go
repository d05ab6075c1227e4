// Assay answers security questions from cited evidence. See `assay help`.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"assay.example/assay/internal/cli"
)

// Most commands end before their heap reaches this size, and collecting on the
// way there cost up to a third of their time.
const heapFloor = 16 << 20

func main() {
	// The collector counts these bytes as live. They are never touched, so they take no memory.
	ballast := make([]byte, heapFloor)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	code := cli.Run(ctx, os.Args[1:], cli.Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv})
	runtime.KeepAlive(ballast)
	os.Exit(code)
}

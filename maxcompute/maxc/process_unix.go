//go:build unix

package maxc

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the process a group of its own and no terminal. Ctrl-C then
// reaches only the host, which lets a submission finish and cancels its job.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func killTree(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }

// sweep ends the children of a process that has exited, if it left any.
func sweep(p *os.Process) { _ = killTree(p) }

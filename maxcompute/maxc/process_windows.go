package maxc

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// isolate gives the process a group of its own. Ctrl-C then reaches only the
// host, which lets a submission finish and cancels its job.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killTree also ends Python, which pip's launcher runs as a child.
func killTree(p *os.Process) error {
	if exec.Command("taskkill", "/F", "/T", "/PID", strconv.Itoa(p.Pid)).Run() == nil {
		return nil
	}
	return p.Kill()
}

// sweep does nothing, since Windows finds children only through a live parent.
func sweep(*os.Process) {}

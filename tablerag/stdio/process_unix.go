//go:build unix

package stdio

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the child a process group, since a launcher such as uv leaves
// the server itself a grandchild.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	endWithHost(cmd.SysProcAttr)
}

func terminate(p *os.Process, force bool) {
	signal := syscall.SIGTERM
	if force {
		signal = syscall.SIGKILL
		_ = p.Kill() // in case it left its group
	}
	_ = syscall.Kill(-p.Pid, signal) // the group may have ended already
}

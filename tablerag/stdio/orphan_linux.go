package stdio

import "syscall"

// endWithHost covers a host that is killed, and so never closes its child.
func endWithHost(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }

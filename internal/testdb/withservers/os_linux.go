package main

import "syscall"

const postgresLocale = "C.UTF-8"

// dieWithParent keeps a server from outliving a wrapper that was killed outright.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
